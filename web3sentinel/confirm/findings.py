"""Turn violations into findings: one for each bug, however often it is seen."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace

from web3sentinel.check.rule import Rule, Violation
from web3sentinel.check.rulebook import Rulebook, judged
from web3sentinel.check.scene import Scene
from web3sentinel.confirm.gate import Baseline
from web3sentinel.confirm.shrinking import Plot
from web3sentinel.drive.driver import Driver
from web3sentinel.drive.environment import Environment
from web3sentinel.drive.witness import LivePage
from web3sentinel.errors import RuleFailed
from web3sentinel.page.routes import route_pattern
from web3sentinel.page.texts import shape
from web3sentinel.records.findings import Finding, finding_id, rank
from web3sentinel.records.steps import Step
from web3sentinel.records.timeline import Timeline

_OTHER_WAYS = 2

Place = tuple[str, ...]
"""Names a form or a button, in the same way in every run."""


@dataclass
class _Sighting:
    finding: Finding
    plot: Plot
    place: Place
    violation: Violation
    is_a_guess: bool
    ways: list[list[Step]]
    """The first few by which it was seen."""


class Findings:
    def __init__(self, environment: Environment, rulebook: Rulebook, *, visual: bool = False) -> None:
        self.environment, self.rulebook = environment, rulebook
        self.rules = [rule for rule in rulebook if rule.visual == visual]
        self.plots: dict[str, Plot] = {}
        """By finding, once they are `merged`."""
        self.guesses: set[str] = set()
        """The merged findings that other users' trades on a shared chain may explain."""
        self.promises: dict[Hashable, bool] = {}
        """Each figure that a page gave about a deal, and whether a rule has held it against the chain."""
        self._sightings: dict[Hashable, _Sighting] = {}
        self._failure: RuleFailed | None = None
        self._seen: set[Hashable] = set()
        self._judged_until: dict[Timeline, float] = {}

    def __len__(self) -> int:
        return len({(one.finding.rule, one.place, one.finding.subject) for one in self._sightings.values()})

    async def judge(
        self, driver: Driver, plot: Plot, *, place: Place = (), witness: type[LivePage] = LivePage
    ) -> None:
        """Put the driver's trace before every rule. `plot` leads a new user to where the driver is."""
        since = self._judged_until.get(driver.tab.timeline, 0.0)
        scene = Scene(
            driver.trace,
            witness=witness(driver),
            since=since,
            seen=self._seen,
            promises=self.promises,
            presumes_quiet=driver.is_on_a_shared_chain,
        )
        self.skip_to_now(driver)
        for rule in self.rules:
            scene.has_presumed = False
            try:
                for violation in await judged(scene, rule):
                    await self._note(scene, driver, rule, violation, plot, place)
            except RuleFailed as error:
                self._failure = self._failure or error

    def raise_for_a_failed_rule(self) -> None:
        """At the end, so that one rule's fault stops neither the others nor the exploring."""
        if self._failure:
            raise self._failure

    def skip_to_now(self, driver: Driver) -> None:
        """What is on the timeline so far is not to be judged again."""
        self._judged_until[driver.tab.timeline] = driver.tab.timeline.now()

    def merged(
        self,
        baseline: Baseline,
        *,
        same_place: Callable[[Place], Place] = lambda place: place,
        is_completed: Callable[[Place], bool] = lambda _: False,
    ) -> list[Finding]:
        """Each stands for its sightings by the worst and shortest that the baseline does not accept."""
        groups: defaultdict[str, list[_Sighting]] = defaultdict(list)
        for one in self._sightings.values():
            done = is_completed(one.place)
            if not (one.violation.unless_completed if done else one.violation.only_if_completed):
                groups[finding_id(one.finding.rule, *same_place(one.place), one.finding.subject)].append(one)
        findings = []
        for identity, group in groups.items():
            if not (sure := [one for one in group if not one.is_a_guess]):
                self.guesses.add(identity)
            each = [(one.finding.model_copy(update={"id": identity}), one.plot) for one in sure or group]
            finding, plot = min(each, key=lambda pair: _precedence(pair[0], baseline))
            others = [steps for one in sure or group for steps in one.ways if steps != plot.steps]
            self.plots[identity] = replace(plot, others=tuple(others[:_OTHER_WAYS]))
            finding.count = sum(one.finding.count for one in group)
            finding.sightings = sorted({name for one in group for name in one.finding.sightings})
            findings.append(finding)
        return findings

    async def _note(
        self, scene: Scene, driver: Driver, rule: Rule, violation: Violation, plot: Plot, place: Place
    ) -> None:
        route = (scene.last.before if scene.attempt else scene.screen).route
        place = {
            "site": (),
            "route": (route_pattern(route),),
            "action": place or (route_pattern(route), shape(violation.control or "")),
        }[violation.scope]
        name = "\n".join(filter(None, [shape(violation.title), violation.instance]))
        finding = Finding(
            id="",
            rule=rule.name,
            severity=self.rulebook.severity_of(rule, violation),
            route=route,
            title=violation.title,
            steps=plot.steps,
            subject=violation.subject,
            sightings=[name],
        )
        key = (rule.name, place, violation.subject, name, finding.severity, scene.has_presumed)
        if known := self._sightings.get(key):
            known.finding.count = finding.count = known.finding.count + 1
        ways = known.ways if known else []
        if plot.steps not in ways and len(ways) <= _OTHER_WAYS:
            ways.append(plot.steps)
        if not known or _length(finding) < _length(known.finding):
            self._sightings[key] = _Sighting(finding, plot, place, violation, scene.has_presumed, ways)
            await describe(finding, violation, self.environment, driver)


def _precedence(finding: Finding, baseline: Baseline) -> tuple[bool, int, int, str, str]:
    return baseline.accepts(finding), -rank(finding.severity), *_length(finding), finding.title


def _length(finding: Finding) -> tuple[int, str]:
    return len(finding.steps), finding.route


async def describe(finding: Finding, violation: Violation, environment: Environment, driver: Driver) -> None:
    """Give the finding this sighting's words and evidence."""
    finding.title, finding.control = violation.title, violation.control
    finding.expected, finding.actual, finding.views = violation.expected, violation.actual, violation.views
    finding.requests = [
        driver.tab.timeline.export(request, with_stack=True) for request in violation.requests
    ]
    said = violation.views.screen if violation.views else ""
    finding.screenshot = await environment.screenshot(driver, mark=violation.mark, said=said)
