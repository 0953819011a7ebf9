"""The page claims success after a revert or a wallet error."""

from collections.abc import AsyncIterator, Iterator
from dataclasses import replace

from web3sentinel.check.rule import Recipe, Violation, rule
from web3sentinel.check.scene import Scene
from web3sentinel.page import wording
from web3sentinel.page.screen import Line
from web3sentinel.page.texts import has_letters
from web3sentinel.records.steps import Step, quoted

RECEIPT_SECONDS = 5.0
_A_LIMIT = wording.listed("least", "most")
"""As in a review's "Minimum received"."""
_ONLY_SENT = wording.words(
    r"(transaction|tx|request) ?\S* (was |has been )?(sent|submitted|created)|once|when|until"
)


def _going_wrong(recipe: Recipe) -> Iterator[list[Step]]:
    if not recipe.prepares:
        yield recipe.submitting(mishap="fail")
        yield recipe.submitting(mishap="revert")


@rule("false-success", "high", probes=_going_wrong)
async def false_success(scene: Scene) -> AsyncIterator[Violation]:
    attempt = scene.attempt
    if (
        not attempt
        or not attempt.main
        or any(r.outcome not in ("rejected", "reverted") for r in attempt.main)
    ):
        return
    request = attempt.main[-1]

    def messages() -> list[Line]:
        seen = [glimpse for glimpse in scene.trace.readings if glimpse[0] >= attempt.moment.at]
        return replace(attempt, screens=seen).messages(since=request.at)

    if request.outcome == "reverted":  # the page learns of it only with the receipt
        await scene.watch(lambda _: any(map(_tells_the_outcome, messages())), RECEIPT_SECONDS)
    claims = list(filter(claims_success, messages()))
    if any(wording.FAILURE.search(line.text) for line in messages()):
        # "Sent" and then "failed" is an honest account, and so is "Confirmed" of the approval before it.
        claims = [] if attempt.approvals else [c for c in claims if wording.PLAIN_SUCCESS.search(c.text)]
    claims.sort(key=lambda line: not has_letters(line.text))
    if claims:
        how = "reverted" if request.outcome == "reverted" else "failed in the wallet"
        # A page that never reads a receipt has another fault than one that takes a no for a yes.
        was_refused = attempt.step.mishap == "reject"
        fate = "was rejected" if was_refused else "failed"
        yield Violation(
            title=f"{quoted(attempt.name)} claims success for a request that {fate}",
            subject="rejected" * was_refused,
            expected=f"The page says that the request {fate if was_refused else how}.",
            actual=saying(claims[0]),
            control=attempt.name,
            mark=claims[0].path[-1] if claims[0].path else None,
            requests=[request],
        )


def _tells_the_outcome(line: Line) -> bool:
    return claims_success(line) or bool(wording.FAILURE.search(line.text))


def claims_success(line: Line) -> bool:
    text = line.text
    hedged = any(
        words.search(text)
        for words in (wording.FAILURE, wording.PENDING, wording.APPROVE, _ONLY_SENT, _A_LIMIT)
    )
    is_button = line.control is not None and not line.announced and len(text.split()) == 1
    return bool(wording.SUCCESS.search(text) or line.ticked) and not hedged and not is_button


def saying(line: Line) -> str:
    return f"It says {quoted(line.text)}{', beside a green icon' * line.ticked}."
