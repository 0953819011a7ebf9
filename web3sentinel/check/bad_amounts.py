"""Whether a form took an amount that it should have turned down."""

import re
from decimal import Decimal

from web3sentinel.check.request_numbers import numbers_carried, power_of_ten
from web3sentinel.check.rule import Violation
from web3sentinel.check.scene import Scene
from web3sentinel.page import wording
from web3sentinel.page.screen import Line
from web3sentinel.records.steps import Submit, quoted
from web3sentinel.trace.attempt import Attempt, Entered

# What a library or a node says when the form has let the amount through to it.
_RAW_ERROR = re.compile(
    r"revert|[A-Z]{4,}_[A-Z]{4,}|version[=:]|viem@|BigInt|BigNumber|FixedNumber|out-of-bounds|\d+-bit|uint\d*\b"
    r"|ERC20|0x[0-9a-f]{8}|Number `|\wError\b|missing revert|JSON-RPC|invalid decimal"
)
_LONGEST_GENERIC_FAILURE = 6


def taken(scene: Scene, attempt: Attempt, entered: Entered, *, kind: str) -> Violation | None:
    if not (attempt.undisturbed and entered.kept and attempt.button) or attempt.moment.unresponsive:
        return None
    if _is_of_another_form(attempt, entered) or not (actual := _what_happened(attempt, entered)):
        return None
    if not attempt.evidence and _still_objects(scene):
        return None
    is_mild = attempt.approvals and not attempt.main and _warned(attempt, entered)
    return Violation(
        title=f"{quoted(attempt.name)} takes {kind}",
        expected=f"The form turns down {entered.text}, says why, and asks nothing of the wallet.",
        actual=actual,
        control=attempt.name,
        mark=entered.field.ref,
        requests=attempt.evidence,
        severity="low" if is_mild else None,
        only_if_completed=not attempt.evidence,
    )


def _still_objects(scene: Scene) -> bool:
    """The answer to an earlier go has stayed on screen, so the same answer again shows as nothing new."""
    goes = (moment for moment in scene.since_load[:-1] if isinstance(moment.step, Submit))
    answers = {line.text for go in goes for line in go.after.lines_since(go.before)}
    return any(
        line.text in answers and wording.ABOUT_THE_INPUT.search(line.text) and _explains(line)
        for line in scene.screen.lines
    )


def _is_of_another_form(attempt: Attempt, entered: Entered) -> bool:
    """The button has moved an amount that owes nothing to the field, which may only stand near it."""
    text = entered.text.replace(",", ".")
    # A lenient parser takes the number at the start, its whole part, or all the digits.
    readings = [*re.findall(r"\d+\.\d+", text), *re.findall(r"\d+", text)[:1], re.sub(r"\D", "", text)]
    typed = [Decimal(digits) for digits in readings if digits]
    carried = [number.value for request in attempt.main for number in numbers_carried(request)]
    is_used = any(power_of_ten(number, one) is not None for number in carried for one in typed)
    is_used |= any(
        one / 2 < abs(amount.value) < one * 2 for amount in attempt.moved for one in typed
    )  # with a fee
    return bool(attempt.went_through and attempt.moved) and not is_used


def _what_happened(attempt: Attempt, entered: Entered) -> str | None:
    if asked := attempt.main or attempt.approvals:
        despite = "Despite the page's warning, it" if not attempt.main and _warned(attempt, entered) else "It"
        return f"{despite} went to the wallet: {asked[0].describe()}"
    messages, typing_brought = attempt.messages(), _brought_by_typing(attempt, entered)
    if any(map(_may_be_a_warning, typing_brought)) or any(map(_explains, messages)):
        return None
    if _is_marked_invalid(attempt, entered):
        return None
    if attempt.writes and not attempt.refusals:
        return f"It was sent on: {attempt.evidence[0].describe()}"
    said = [quoted(line.text) for line in messages if not wording.PENDING.search(line.text)]
    return (
        f"It was submitted, and the page only says {said[-1]}"
        if said
        else "It was submitted with no message, and nothing reached the wallet."
    )


def _brought_by_typing(attempt: Attempt, entered: Entered) -> list[Line]:
    """A button whose label is the form's status speaks too, but a pressed one has only said its name."""
    first = attempt.moment.presses[0]
    return [
        line for line in first.before.lines_since(entered.moment.before) if line.control != first.button.ref
    ]


def _warned(attempt: Attempt, entered: Entered) -> bool:
    return any(
        line.announced or wording.COMPLAINT.search(line.text) for line in _brought_by_typing(attempt, entered)
    )


def _may_be_a_warning(line: Line) -> bool:
    """In any language, as opposed to a preview: that has a figure, or is a caption of a few words."""
    is_sentence = (len(line.text.split()) > 3 or line.announced) and not any(map(str.isdigit, line.text))
    return bool(is_sentence or wording.ABOUT_THE_INPUT.search(line.text)) and not _RAW_ERROR.search(line.text)


def _explains(line: Line) -> bool:
    text = line.text
    if _RAW_ERROR.search(text) or not any(map(str.isalpha, text)):
        return False
    if wording.ABOUT_THE_INPUT.search(text):
        return True
    if wording.FAILURE.search(text):
        return len(text.split()) > _LONGEST_GENERIC_FAILURE or bool(
            re.search(r"\b(no|not|nothing)\b", text, re.I)
        )
    # "Bought" is a success, and "At least 1 has to be bought" is none.
    is_success = wording.SUCCESS.search(text) and len(text.split()) <= _LONGEST_GENERIC_FAILURE
    progress = wording.PENDING.search(text) or is_success or wording.APPROVE.search(text)
    return line.control is None and not progress


def _is_marked_invalid(attempt: Attempt, entered: Entered) -> bool:
    return any(c.invalid and c.ref == entered.field.ref for c in attempt.moment.after.controls)
