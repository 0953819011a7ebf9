"""The tools that only a coding agent gets, with which it goes from a finding to a fix and a test."""

from pydantic import Field

from web3sentinel.agent.tools import Call
from web3sentinel.records.findings import Finding


class Start(Call):
    """Begin a flow as a new user, with a fresh browser context and wallet. The first call boots the app."""

    name: str
    """What the flow is to be called in the report, such as "Deposit and withdraw"."""


class Screenshot(Call):
    """A picture of the page."""

    only_reads = True


class Explore(Call):
    """Let the built-in explorer complete the app's actions, probe them and verify what it finds.
    It takes minutes. With only, a glob of a route or of an action's name, the others are not probed."""

    only: str | None = None
    seconds: float = Field(180, gt=0, le=3600)


class ReadFinding(Call):
    """A finding, with its steps and its line of source: of this session, or of the last `web3sentinel run`.
    With no id, a list of them all."""

    only_reads = True
    id: str | None = None


class Replay(Call):
    """Take a finding's steps again, such as after an edit, and say whether the bug is still there."""

    id: str


class Promote(Call):
    """Write a finding into the tests folder, as a test that fails until the bug is fixed."""

    id: str
    typescript: bool = False


TOOLS: dict[str, type[Call]] = {
    "start": Start,
    "screenshot": Screenshot,
    "explore": Explore,
    "read_finding": ReadFinding,
    "replay": Replay,
    "promote": Promote,
}


def in_a_line(finding: Finding) -> str:
    return f"{finding.id} is {finding.status}: {finding.title}. {finding.note or finding.actual}"


def in_full(finding: Finding) -> str:
    facts = {
        finding.id: f"{finding.status}, {finding.severity}, on {finding.route}",
        "Title": finding.title,
        "Expected": finding.expected,
        "Actual": finding.actual,
        **(finding.views.by_name if finding.views else {}),
        "Source": finding.location,
        "Note": finding.note,
    }
    steps = (f"{place}. {step}" for place, step in enumerate(finding.steps, 1))
    return "\n".join([*(f"{name}: {fact}" for name, fact in facts.items() if fact), *steps])
