"""Turn violations into findings: one for each bug, however often it is seen."""

from collections.abc import Hashable, Sequence

from web3sentinel.check.rule import Rule, Violation
from web3sentinel.check.rulebook import Rulebook, judged
from web3sentinel.check.scene import Scene
from web3sentinel.drive.driver import Driver
from web3sentinel.drive.environment import Environment
from web3sentinel.page.screen import route_pattern, shape
from web3sentinel.records.findings import Finding, finding_id
from web3sentinel.records.steps import Step
from web3sentinel.records.timeline import Timeline


class Findings:
    def __init__(self, environment: Environment, rulebook: Rulebook, *, visual: bool = False) -> None:
        self.environment, self.rulebook = environment, rulebook
        self.rules = [rule for rule in rulebook if rule.visual == visual]
        self.findings: dict[str, Finding] = {}
        self.histories: dict[str, list[Step]] = {}
        """By finding: all that its context had done, in case the few steps are not enough."""
        self._seen: set[Hashable] = set()
        self._judged_until: dict[Timeline, float] = {}

    async def judge(self, driver: Driver, steps: Sequence[Step], *, place: Sequence[str] = ()) -> set[str]:
        """Put the scene before every rule, and return the names of those that object.

        `steps` lead a new user to this scene. `place` names the form or button in hand.
        """
        timeline = driver.tab.timeline
        scene = Scene(driver, since=self._judged_until.get(timeline, 0.0), seen=self._seen)
        self.skip_to_now(driver)
        objecting = set()
        for rule in self.rules:
            for violation in await judged(scene, rule):
                objecting.add(rule.name)
                await self._note(scene, rule, violation, steps, place)
        return objecting

    def skip_to_now(self, driver: Driver) -> None:
        """What is on the timeline so far is not to be judged again."""
        self._judged_until[driver.tab.timeline] = driver.tab.timeline.now()

    async def _note(
        self, scene: Scene, rule: Rule, violation: Violation, steps: Sequence[Step], place: Sequence[str]
    ) -> None:
        route = (scene.last.before if scene.attempt else scene.screen).route
        where = {
            "site": [],
            "route": [route_pattern(route)],
            "action": list(place) or [route_pattern(route), shape(violation.control or "")],
        }
        identity = finding_id(rule.name, *where[violation.scope], violation.subject)
        known = self.findings.get(identity)
        if known and (len(known.steps), known.route) <= (len(steps), route):
            known.count += 1
            return
        finding = self.findings[identity] = Finding(
            id=identity,
            rule=rule.name,
            severity=self.rulebook.severity_of(rule, violation),
            route=route,
            title=violation.title,
            steps=list(steps),
            subject=violation.subject,
            count=known.count + 1 if known else 1,
        )
        self.histories[identity] = scene.driver.history
        await describe(finding, violation, self.environment, scene.driver)


async def describe(finding: Finding, violation: Violation, environment: Environment, driver: Driver) -> None:
    """Give the finding this sighting's words and evidence."""
    finding.title, finding.control = violation.title, violation.control
    finding.expected, finding.actual = violation.expected, violation.actual
    finding.requests = [driver.tab.timeline.export(request) for request in violation.requests]
    finding.screenshot = await environment.screenshot(driver, mark=violation.mark)
