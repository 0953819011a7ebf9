"""Hold a model's claim against the evidence, and its steps against what is safe to do."""

from collections.abc import Iterator

from web3sentinel.audit.claims import Case, Observation
from web3sentinel.audit.evidence import Evidence, Sight, steady
from web3sentinel.explore.graph import AppGraph
from web3sentinel.page import wording
from web3sentinel.page.measurements import inks_saying, primary_controls
from web3sentinel.page.texts import shape
from web3sentinel.records import steps
from web3sentinel.records.steps import Check, Target, quoted

_SAFE_IN_THE_WALLET = ("lock", "unlock", "disconnect", "reject_next", "fail_next", "revert_next")


def objection_to(claim: Observation | Case, evidence: Evidence) -> str | None:
    """Why the evidence does not bear the claim out."""
    for citation in claim.evidence:
        if not (fact := evidence.facts.get(citation.fact)):
            return f"it cites {quoted(citation.fact)}, which is not in the evidence"
        # The quotation marks in a fact are ours, and models drop them.
        said, quote = (steady(text.replace('"', "")) for text in (str(fact), citation.quote))
        if quote not in said and not fact.id.startswith("picture"):
            return f"{fact.id} does not say {quoted(citation.quote)}"
    if isinstance(claim, Observation) and claim.check:
        return next(_contradictions(claim.check, evidence.sights[claim.view]), None)
    return None


def _contradictions(check: Check, sight: Sight) -> Iterator[str]:
    """A check that proves a fault has to fail on the screen that was recorded, and for the reason claimed."""
    screen = sight.screen
    if check.text and screen.shows(check.text):
        yield f"{quoted(check.text)} is on the screen"
    if check.no_text and steady(check.no_text) not in steady(screen.text):
        yield f"{quoted(check.no_text)} is not on the screen"
    if check.fits and not sight.layout.scrolls_sideways:
        yield "the page was measured, and fits the screen"
    if check.readable:
        inks = inks_saying(check.readable, sight.inks)
        if not inks:
            yield f"{quoted(check.readable)} is not on the screen"
        elif all(ink.ratio and not ink.is_faint for ink in inks):
            yield f"{inks[0]}, which is enough"
    if check.reachable:
        control = screen.find(Target(name=check.reachable))
        if control in primary_controls(screen) and control not in [
            found.control for found in sight.obstacles
        ]:
            yield f"{quoted(check.reachable)} was measured, and can be pressed"
    if check.url or check.wallet:
        yield "its check is not about what the screen shows"


def why_unchecked(
    claim: Observation | Case, evidence: Evidence, graph: AppGraph, *, wallet: bool
) -> str | None:
    """Why the claim is not to be replayed."""
    sight = evidence.sights[claim.view]
    if isinstance(claim, Case):
        names = {shape(control.name) for control in sight.screen.controls}
        hazards = ((step, _hazard(step, names, graph, wallet)) for step in claim.steps)
        return next((f"It is not safe to {step}: {hazard}." for step, hazard in hazards if hazard), None)
    if not claim.check:
        return "No check can decide it."
    if claim.check.readable and not any(ink.ratio for ink in inks_saying(claim.check.readable, sight.inks)):
        return "Contrast cannot be worked out over a picture, a gradient or a shadow."
    return None


def _hazard(step: steps.Step, names: set[str], graph: AppGraph, wallet: bool) -> str | None:
    match step:
        case steps.Type(text=None):
            return "it would read the environment"
        case steps.Upload(content=None, sample=False):
            return "it would read a file from disk"
        case steps.Press(key=key) if key != "Escape":
            return "a key can press any control"
        case steps.WalletAction(action=action) if not wallet or action not in _SAFE_IN_THE_WALLET:
            return "a model may not do that to the wallet"
        case steps.OnControl(target=Target(name=name)):
            # A part of a name also finds a control, and "account" would find "Delete account".
            if shape(name) not in names:
                return "the screen has no control of just that name"
            chosen = [name, step.option] if isinstance(step, steps.Select) else [name]
            if any(wording.DESTRUCTIVE.search(one) or graph.avoids(one) for one in chosen):
                return "it is destructive, or the config avoids it"
    return None
