"""Whether two linked fields agree: given what the first made of the second, the second gives the first."""

from decimal import Decimal

from web3sentinel.check.promises import ROUNDING, TICKING, Breach, shows
from web3sentinel.check.scene import Scene
from web3sentinel.page.control import Control
from web3sentinel.page.screen import Screen
from web3sentinel.page.terms import terms_on, value_of
from web3sentinel.records.numbers import numbers_in
from web3sentinel.records.steps import Type, Wait

_DRIFT = Decimal("0.15")
"""The quote that is typed back was read earlier, and the price may have moved since."""
_QUOTE_SECONDS = 2.0


async def no_way_back(scene: Scene) -> Breach | None:
    moments = scene.trace.moments[-5:]
    if [type(moment.step) for moment in moments] != [Type, Wait, Type, Type, Wait]:
        return None
    there, quoted, _, back, _ = moments
    if not there.control or not back.control or there.control.ref == back.control.ref:
        return None
    refs = there.control.ref, back.control.ref
    first, second = (quoted.after.at(ref) for ref in refs)
    retyped = scene.screen.at(refs[1])
    if not (first and second and retyped and (typed := value_of(first)) and (quote := value_of(second))):
        return None
    if not (again := value_of(retyped)) or abs(again - quote) > quote * _DRIFT:
        return None
    expected, terms = typed * again / quote, terms_on(scene.screen)
    slack = ROUNDING * 2 + numbers_in(second.value)[0].precision / quote + abs(1 - again / quote) * _DRIFT * 2
    slack += TICKING * any(term.line.live and term.unit for term in terms)
    # The first field may then hold the most that the trade can take.
    tolerance = sum((term.number.value / 100 for term in terms if term.role == "tolerance"), Decimal(0))

    def differing(screen: Screen) -> Control | None:
        now = screen.at(refs[0])
        value = now and value_of(now)
        allowed = slack + tolerance * bool(value and value > expected)
        return now if now and value and not shows(numbers_in(now.value)[0], expected, allowed) else None

    if not (field := await scene.lasting(differing, _QUOTE_SECONDS)) or not await scene.was_quiet():
        return None
    said = f"{first.value} in the first field gives {second.value} in the second."
    return Breach(
        "linked fields", said, field.ref, f"{retyped.value} in the second gives {field.value} in the first."
    )
