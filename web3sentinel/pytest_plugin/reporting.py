"""Show the timeline beside a failure, and our fixtures' errors as one line."""

from collections.abc import Generator

import pytest

from web3sentinel.errors import SentinelError
from web3sentinel.pytest_plugin import browsers, fixtures

_MAX_LINES = 200
_OUR_FIXTURES = {"_web3sentinel_options", "_web3sentinel_worker"}


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(
    item: pytest.Item, call: pytest.CallInfo[None]
) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    if report.failed and call.excinfo and _is_from_our_fixtures(call.excinfo):
        # A traceback would print each frame's arguments, and keys are among them.
        report.longrepr = f"{call.excinfo.typename}: {call.excinfo.value}"
    if report.failed:
        timelines = (one for user in item.config.stash.get(fixtures.SENTINELS, []) for one in user.timelines)
        for number, timeline in enumerate(timelines, 1):
            title = "web3sentinel timeline" + (f" of context {number}" if number > 1 else "")
            report.sections.append((title, tail(str(timeline)) or "The page asked nothing of the wallet."))
    if _OUR_FIXTURES.intersection(getattr(item, "fixturenames", ())):
        _make_fit_for_a_log(report)
    return report


def _make_fit_for_a_log(report: pytest.TestReport) -> None:
    """A failure quotes the page, and pytest prints it as it is."""
    from web3sentinel.records.log_text import fit_for_a_log

    if report.failed:
        crash = getattr(report.longrepr, "reprcrash", None)
        whole = f"{crash.message}\n\n{report.longrepr}" if crash else str(report.longrepr)
        if (fit := fit_for_a_log(whole)) != whole:
            report.longrepr = fit
    if hasattr(report, "wasxfail"):
        report.wasxfail = fit_for_a_log(report.wasxfail)
    report.sections = [
        (title, fit_for_a_log(text) if "timeline" in title else text) for title, text in report.sections
    ]


def _is_from_our_fixtures(raised: pytest.ExceptionInfo[BaseException]) -> bool:
    files = {str(entry.path) for entry in raised.traceback}
    is_in_a_test = any(entry.name == "pytest_pyfunc_call" for entry in raised.traceback)
    is_ours = bool(files & {fixtures.__file__, browsers.__file__}) and not is_in_a_test
    return isinstance(raised.value, SentinelError) and is_ours


def tail(text: str) -> str:
    lines = text.splitlines()
    left_out = [f"({len(lines) - _MAX_LINES} earlier lines left out)"] if len(lines) > _MAX_LINES else []
    return "\n".join([*left_out, *lines[-_MAX_LINES:]])
