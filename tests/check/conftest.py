import os

import pytest


@pytest.fixture
def objections(request):
    """What a case's rule says of its recorded trace. A case that has none is played in a browser."""

    def judge(case, *, live=False):
        if case.file.exists() and not live:
            return case.objections(case.recorded())
        trace = case.played(request.getfixturevalue("chromium"))
        if os.environ.get("RECORD_TRACES"):
            case.keep(trace)
        return case.objections(trace)

    return judge
