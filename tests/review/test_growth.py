"""Ten times the tests take about ten times the work."""

import pytest

from tests.support.work import calls_made
from web3sentinel.review.audit import audit_diff

TEST = "def test_{name}_{n}():\n    {check}\n\n"
EQUAL = "assert parse('{n}') == {n}"
EDITS = {
    "renamed": (EQUAL, EQUAL, "low"),
    "renamed with their subject": (EQUAL, EQUAL.replace("parse", "read"), "low"),
    "renamed and loosened": (EQUAL, "assert parse('{n}')", "high"),
    "replaced": (EQUAL, "assert total_{n}() > limit.of('x{n}')", "high"),
    "all alike": ("assert parse(text) == 1", "assert read(text) == 1", "low"),
    "with no checks": ("parse('{n}')", "other.thing({n}, '{n}x').run()", "high"),
}


def rewritten(count, before, after):
    old, new = (
        "".join(TEST.format(name=name, n=n, check=check.format(n=n)) for n in range(count)).splitlines()
        for name, check in (("old", before), ("new", after))
    )
    lines = [*(f"-{line}" for line in old), *(f"+{line}" for line in new)]
    return f"--- a/test_a.py\n+++ b/test_a.py\n@@ -1,{len(old)} +1,{len(new)} @@\n" + "\n".join(lines)


@pytest.mark.parametrize("edit", EDITS)
def test_work_grows_in_step_with_the_tests(edit):
    before, after, risk = EDITS[edit]
    few, many = (rewritten(count, before, after) for count in (30, 300))
    assert audit_diff(few).risk == audit_diff(many).risk == risk
    assert calls_made(audit_diff, many) < 13 * calls_made(audit_diff, few)
