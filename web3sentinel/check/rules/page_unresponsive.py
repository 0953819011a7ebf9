"""A route never loads, or a control freezes the tab."""

from collections.abc import AsyncIterator

from web3sentinel.check.rule import Rule, Violation
from web3sentinel.check.scene import Scene
from web3sentinel.page.routes import route_pattern
from web3sentinel.page.texts import shape
from web3sentinel.records.steps import OnControl, Open, quoted


async def _judge(scene: Scene) -> AsyncIterator[Violation]:
    if not (seen := scene.last.unresponsive):
        return
    match step := scene.last.step:
        case Open():
            title, subject = f"{route_pattern(step.url)} does not respond", route_pattern(step.url)
        case OnControl():
            title, subject = f"{quoted(step.target.name)} freezes the page", shape(step.target.name)
        case _:
            title, subject = "The page freezes", step.do
    yield Violation(title=title, expected="The page responds.", actual=seen, subject=subject, scope="site")


page_unresponsive = Rule("page-unresponsive", "high", _judge, judges_a_dead_page=True)
