"""Show the timeline beside a failure."""

from collections.abc import Generator

import pytest

from web3sentinel.pytest_plugin.fixtures import SENTINEL

_MAX_LINES = 200


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    if report.failed and (sentinel := item.config.stash.get(SENTINEL, None)):
        for number, timeline in enumerate(sentinel.timelines, 1):
            title = "web3sentinel timeline" + (f" of context {number}" if number > 1 else "")
            report.sections.append((title, _tail(str(timeline)) or "The page asked nothing of the wallet."))
    return report


def _tail(text: str) -> str:
    lines = text.splitlines()
    left_out = [f"({len(lines) - _MAX_LINES} earlier lines left out)"] if len(lines) > _MAX_LINES else []
    return "\n".join([*left_out, *lines[-_MAX_LINES:]])
