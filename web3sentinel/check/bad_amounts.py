"""Whether a form took an amount that it should have turned down."""

import re

from web3sentinel.check.attempt import Attempt, Entered
from web3sentinel.check.rule import Violation
from web3sentinel.page import wording
from web3sentinel.page.forms import is_approval
from web3sentinel.page.screen import Line
from web3sentinel.records.steps import quoted

# What a library or a node says when the form has let the amount through to it.
_RAW_ERROR = re.compile(
    r"revert|[A-Z]{4,}_[A-Z]{4,}|version[=:]|viem@|BigInt|BigNumber|FixedNumber|out-of-bounds|\d+-bit|uint\d*\b"
    r"|ERC20|0x[0-9a-f]{8}|Number `|\wError\b|missing revert|JSON-RPC|invalid decimal"
)
_LONGEST_GENERIC_FAILURE = 6


def taken(attempt: Attempt, entered: Entered, *, kind: str) -> Violation | None:
    if not (attempt.undisturbed and entered.kept and attempt.button):
        return None
    if not (actual := _what_happened(attempt, entered)):
        return None
    return Violation(
        title=f"{quoted(attempt.name)} takes {kind}",
        expected=f"The form turns down {entered.text}, says why, and asks nothing of the wallet.",
        actual=actual,
        control=attempt.name,
        mark=entered.field.ref,
        requests=attempt.evidence,
    )


def _what_happened(attempt: Attempt, entered: Entered) -> str | None:
    if attempt.main:
        return f"It went to the wallet: {attempt.main[0].describe()}"
    first, messages = attempt.moment.presses[0], attempt.messages()
    typing_brought = [
        line for line in first.before.lines_since(entered.moment.before) if line.control is None
    ]
    warned = any(line.announced or wording.COMPLAINT.search(line.text) for line in typing_brought)
    if attempt.approvals and not warned and not is_approval(first.button):
        return f"It went to the wallet: {attempt.approvals[0].describe()}"
    if any(map(_may_be_a_warning, typing_brought)) or any(map(_explains, messages)):
        return None
    if _is_marked_invalid(attempt, entered):
        return None
    if attempt.approvals or (attempt.writes and not attempt.refusals):
        return f"It was sent on: {attempt.evidence[0].describe()}"
    said = [quoted(line.text) for line in messages if not wording.PENDING.search(line.text)]
    return (
        f"It was submitted, and the page only says {said[-1]}"
        if said
        else "It was submitted with no message."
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
    progress = wording.PENDING.search(text) or wording.SUCCESS.search(text) or wording.APPROVE.search(text)
    return line.control is None and not progress


def _is_marked_invalid(attempt: Attempt, entered: Entered) -> bool:
    return any(c.invalid and c.ref == entered.field.ref for c in attempt.moment.after.controls)
