"""What the page told a user who was about to confirm, and how far the result may differ from that."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from decimal import ROUND_DOWN, Decimal
from functools import cached_property
from itertools import combinations, dropwhile, takewhile
from typing import Self

from web3sentinel.check.scene import Scene
from web3sentinel.page import wording
from web3sentinel.page.control import Control
from web3sentinel.page.forms import is_approval, is_named_action
from web3sentinel.page.ownership import is_the_users
from web3sentinel.page.screen import Screen
from web3sentinel.page.settings import setting_of, tolerance_chosen
from web3sentinel.page.terms import Role, Term, terms_on, value_of
from web3sentinel.records import steps
from web3sentinel.records.chain_steps import Deal
from web3sentinel.records.findings import Views
from web3sentinel.records.intent import TokenAmount, is_one_for_another
from web3sentinel.records.numbers import Figure
from web3sentinel.trace.attempt import Attempt
from web3sentinel.trace.trace import Moment

ROUNDING = Decimal("0.001")
TICKING = Decimal("0.03")
"""How far a figure that changes by itself may have moved."""
DECIMALS_APART = (-18, -12, -10, -9, -6, 6, 9, 10, 12, 18)
"""By how many places the point moves when one token's decimals are taken for another's."""
_IN_THE_PAST = wording.words("received")
_NO_TOKEN, _SHARES = wording.listed("no_token"), wording.listed("shares")
_GAS = wording.listed("gas")
_OF_A_POSITION: tuple[Role, ...] = ("share", "other")
_MOST_FEES = 5
_MOST_PLACES = 6


@dataclass(frozen=True)
class Breach:
    """Something that the page said, beside what came of it."""

    subject: str
    said: str
    mark: int | None
    actual: str
    loss: str = ""


@dataclass(frozen=True)
class Promises:
    scene: Scene
    attempt: Attempt

    @classmethod
    def kept_by(cls, scene: Scene) -> Self | None:
        """Those of an action that has just been mined, with no mishap of our making."""
        attempt = scene.attempt
        if not attempt or not attempt.is_fair or not attempt.moment.presses or not attempt.main:
            return None
        return cls(scene, attempt) if all(ask.outcome == "mined" for ask in attempt.main) else None

    @cached_property
    def edits(self) -> list[Moment]:
        """The steps since the page was loaded or the last action ended."""
        ends = steps.Open | steps.Reload | steps.Connect | steps.Submit
        earlier = reversed(self.scene.trace.moments[:-1])
        return list(takewhile(lambda moment: not isinstance(moment.step, ends), earlier))[::-1]

    @property
    def were_read_at_leisure(self) -> bool:
        """A user who presses at once may be ahead of a quote that is still on its way."""
        return bool(self.edits) and isinstance(self.edits[-1].step, steps.Wait)

    @cached_property
    def form(self) -> Screen:
        """As it was last seen, before any review."""
        presses = self.attempt.moment.presses
        return next(p.before for p in reversed(presses) if p.button.dialog == presses[0].button.dialog)

    @cached_property
    def screens(self) -> list[Screen]:
        last = self.attempt.moment.presses[-1].before
        return [self.form] if last is self.form else [self.form, last]

    @cached_property
    def terms(self) -> list[Term]:
        return [self._with_a_unit(term) for screen in self.screens for term in terms_on(screen)]

    @cached_property
    def trade(self) -> tuple[TokenAmount, TokenAmount] | None:
        """What was paid and what was got, if the action has exchanged one token for another."""
        moved = sorted(self.attempt.moved, key=lambda amount: amount.raw)
        return (moved[0], moved[1]) if is_one_for_another(moved) else None

    def _with_a_unit(self, term: Term) -> Term:
        """A bare "Minimum received", or one in "LP tokens", can only be of the one token that was got."""
        sign = {"cost": -1, "most": -1, "gain": 1, "least": 1}.get(term.role, 0)
        moved = self.attempt.moved
        own = [amount for amount in moved if amount.raw * sign > 0]
        if len(own) != 1 or len(moved) < 2 or any(term.is_in(amount.symbol) for amount in moved):
            return term
        is_bare = not term.unit and term.line.text.rstrip().endswith(term.number.text)
        is_of_shares = sign > 0 and term.unit in ("", "LP") and _SHARES.search(term.text)
        if is_of_shares:
            is_sure = bool(own[0].token and self.attempt.has_minted(own[0].token))
        else:
            is_sure = bool(is_bare and self.trade)
        return (
            replace(term, unit=own[0].symbol or "") if is_sure and not _NO_TOKEN.search(term.label) else term
        )

    @cached_property
    def previews(self) -> list[Term]:
        """The terms that the entries have changed, those of a review, and those beside a lone button."""
        edits = [moment for moment in self.edits if isinstance(moment.step, steps.OnControl)]
        # Choosing a token brings up its balance and its position, which are no previews.
        entries = list(dropwhile(lambda moment: isinstance(moment.step, steps.Select), edits))
        before_edits = [moment.before for moment in entries or edits]
        earlier = [
            {term.key: term.number for term in terms_on(screen)}
            for screen in [*before_edits, self.attempt.moment.before]
        ]
        last = {term.key: term for term in self.terms}
        return [
            term
            for term in last.values()
            if term.number.value > 0 and not self._is_of_a_position(term)
            if any(known.get(term.key) != term.number for known in earlier) or self._is_the_buttons(term)
        ]

    def _is_of_a_position(self, term: Term) -> bool:
        """A card such as "Your position" may finish loading while the user types."""
        entered, screen = self.attempt.entered, self.form
        is_outside = entered and entered.form.box not in term.line.path and not term.line.dialog
        is_on_the_form = any(line is term.line for line in screen.lines)
        return bool(is_outside and is_on_the_form and term.role in _OF_A_POSITION) and is_the_users(
            "", term.line, screen
        )

    def _is_the_buttons(self, term: Term) -> bool:
        """With nothing to enter, a figure such as "You will receive" shares a box with no other action."""
        button = self.attempt.button
        if term.role != "gain" or not button or any(isinstance(m.step, steps.OnControl) for m in self.edits):
            return False
        box = [box for box in button.path if box in term.line.path][-1:]
        others = (c for c in self.form.reachable if c.ref != button.ref and set(box) <= set(c.path))
        is_alone = not any(c.takes_a_value or (is_named_action(c) and not is_approval(c)) for c in others)
        return is_alone and not _IN_THE_PAST.search(term.label)

    def was_typed(self, field: Control) -> bool:
        """Whether it holds what the user put there, rather than what the page did."""
        typed = (
            (m.control.ref, m.step.text) for m in self.edits if isinstance(m.step, steps.Type) and m.control
        )
        return (field.ref, field.value) in typed

    def stated(self, role: Role) -> tuple[Decimal, str, int | None] | None:
        """A setting's value, wording and place. What the page makes of a choice cannot loosen it."""
        shown = self._shown(role)
        choices = [
            (moment, moment.control, percent)
            for moment in (self.edits if role == "tolerance" else ())
            if moment.control and (percent := tolerance_chosen(moment.step, moment.control, moment.before))
        ]
        if not choices:
            return shown
        moment, control, chosen = choices[-1]
        # One that has not changed may be waiting to be saved, and a field may have put itself right.
        earlier = (term for edit in self.edits if edit.at <= moment.at for term in terms_on(edit.before))
        old = {term.number.value for term in earlier if term.role == role}
        is_kept = not control.is_field or value_of(moment.after.at(control.ref) or control) == chosen
        is_garbled = shown and shown[0] > chosen and shown[0] not in old and is_kept
        if is_garbled or not (shown or control.is_field):
            return chosen, f"Slippage, as chosen: {chosen}%", shown[2] if shown else control.ref
        return shown

    def _shown(self, role: Role) -> tuple[Decimal, str, int | None] | None:
        """As the user confirmed, or else as they last saw its field."""
        for screen in [*reversed(self.screens), *(moment.after for moment in reversed(self.edits))]:
            fields = [c for c in screen.controls if c.is_field and setting_of(c, screen) == role]
            if len(fields) == 1 and not fields[0].invalid and (value := value_of(fields[0])):
                return value, f"{screen.label_of(fields[0])}: {fields[0].value}", fields[0].ref
            # Where there are several, or it is a button, it is one of the choices on offer.
            terms = [t for t in terms_on(screen) if t.role == role and t.line.control is None]
            if len({term.number for term in terms}) == 1 and not fields and screen in self.screens:
                return terms[0].number.value, terms[0].text, terms[0].mark
        return None

    async def is_on_a_quiet_chain(self) -> bool:
        """Whether the quote still held when it was mined: nobody else has acted since the page loaded."""
        effects = self.attempt.main[-1].effects
        return bool(effects and effects.block and await self.scene.was_quiet(effects.block))

    def fees_explain(self, difference: Decimal, token: TokenAmount, amounts: Iterable[Decimal]) -> bool:
        """Whether the fees shown come to that much. One in percent may be of any of `amounts`."""
        fees = [term for term in {t.key: t for t in self.terms}.values() if term.role == "fee"]
        charged = (term for term in fees if not _GAS.search(term.label))  # gas is no part of what moves
        if any(term.unit in ("$", "") or term.is_in("USD") for term in charged):
            return True  # there is no telling what it is in this token
        own = [term.number for term in fees if term.is_in(token.symbol)][:_MOST_FEES]
        shares = [term.number for term in fees if term.unit == "%"][:_MOST_FEES]
        sums = [*_sums(own)]
        for amount in amounts:
            sums += [(total * amount / 100, total * amount / 2_000) for total, _ in _sums(shares)]
        return any(abs(total - difference) <= slack for total, slack in sums)

    def views(self, screen: str, loss: str = "", *, request: str = "") -> Views:
        return views_of(self.attempt, screen, loss, request=request)


def views_of(attempt: Attempt, screen: str, loss: str = "", *, request: str = "") -> Views:
    asked = [ask.intent.summary if ask.intent else ask.method for ask in attempt.main or attempt.asks]
    changes = ", ".join(f"{'+' * (amount.raw > 0)}{amount}" for amount in attempt.moved)
    outcome = changes or ("No balance changed." if attempt.went_through else "It did not go through.")
    return Views(screen=screen, request=request or "; ".join(asked) or "None.", chain=outcome, loss=loss)


def size_of(amount: TokenAmount) -> TokenAmount:
    return replace(amount, raw=abs(amount.raw))


def dealing(value: Decimal, token: TokenAmount) -> Deal:
    """With as many of its digits as the token has places for."""
    places = Decimal(1).scaleb(-min(token.decimals or 0, _MOST_PLACES))
    return Deal(token=token.token or "native", amount=f"{value.quantize(places, ROUND_DOWN):f}")


def written(value: Decimal, token: TokenAmount) -> str:
    return f"{Decimal(f'{value:.6g}').normalize():f} {token.symbol}"


def shows(figure: Figure, value: Decimal, share: Decimal = Decimal(0), *, digits: int = 4) -> bool:
    """Whether it is `value`, give or take a share. Pages round to so many `digits`, as in 13,120."""
    zeros = len(whole := str(int(figure.value))) - max(len(whole.rstrip("0")), digits)
    rounding = Decimal(10) ** zeros if zeros > 0 and figure.precision == 1 else 0
    # Those zeros say nothing of a reading with a decimal comma.
    is_rounded = replace(figure, readings=figure.readings[:1]).matches(value, value * share + rounding)
    return is_rounded or figure.matches(value, value * share)


def is_near(value: Decimal, other: Decimal, tolerance: Decimal = Decimal("1e-6")) -> bool:
    return abs(value - other) <= other * tolerance


def _sums(figures: list[Figure]) -> Iterator[tuple[Decimal, Decimal]]:
    """Of each choice of them, with how far rounding may have moved it."""
    for count in range(1, len(figures) + 1):
        for chosen in combinations(figures, count):
            slack = (one.value if one.below else min(one.precision, one.value) for one in chosen)
            yield sum((one.value for one in chosen), Decimal(0)), sum(slack, Decimal(0))
