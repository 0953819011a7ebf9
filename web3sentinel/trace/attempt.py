"""One try at an action: what was typed, what was pressed, and what came of it."""

import re
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from typing import Self

from web3sentinel.page import forms, wording
from web3sentinel.page.control import Control
from web3sentinel.page.fields import amount_field, balances_for, purpose_of
from web3sentinel.page.forms import Form, form_of
from web3sentinel.page.screen import Line
from web3sentinel.page.texts import has_letters, shape
from web3sentinel.records import steps
from web3sentinel.records.intent import BalanceChange, TokenAmount
from web3sentinel.records.requests import (
    SENDING,
    asks_of,
    is_approval,
    is_for_a_typed_spender,
    is_preliminary,
    is_sign_in,
    writes_of,
)
from web3sentinel.records.timeline import Entry, FailedRequest, GuardDecision, WalletRequest
from web3sentinel.trace.trace import Moment, Reading, Trace

FORTUNE = Decimal(987_654_321)
"""More than any test wallet holds."""
UNNAMED = "the unnamed button"
_NUMBER_AT_FIRST = re.compile(r"(?!0x)-?\.?\d")
_PLAIN_NUMBER = re.compile(r"-?(\d+([.,]\d+)?|\.\d+)")


@dataclass(frozen=True)
class Entered:
    """An amount in its field."""

    text: str
    field: Control
    form: Form
    moment: Moment

    @property
    def value(self) -> Decimal | None:
        """None if the text is no number."""
        return Decimal(self.text.replace(",", ".")) if _PLAIN_NUMBER.fullmatch(self.text) else None

    @property
    def kept(self) -> bool:
        """Whether the field shows it as typed. One that filters keys has dealt with it already."""
        now = self.moment.after.at(self.field.ref)
        plain = self.value is not None and self.value > 0  # a mask may dress it
        return now is None or now.value == self.text or (plain and _digits(now.value) == _digits(self.text))

    @cached_property
    def balance(self) -> Decimal | None:
        """The most that the page may be allowing for."""
        return max(balances_for(self.field, self.form, self.moment.before), default=None)

    @property
    def exceeds_balance(self) -> bool:
        limit = FORTUNE - 1 if self.balance is None else self.balance
        return self.value is not None and self.value > limit


def entered_before(moments: list[Moment], end: int) -> Entered | None:
    for index, moment in reversed(list(enumerate(moments[:end]))):
        step, field = moment.step, moment.control
        if isinstance(step, steps.Open | steps.Reload | steps.Submit):
            return None
        if isinstance(step, steps.Type) and field and (form := _form_typed_in(moment, field)):
            # Where no field says that it is the amount, it is the last that was given a number.
            is_unread = purpose_of(field, moment.before) == "unknown" and _NUMBER_AT_FIRST.match(
                step.text or "0"
            )
            first = amount_field(form, moment.before)
            if field == (first or (is_unread and field)) or _fills(moment, field, first):
                is_replaced = any(_has_changed(later, field) for later in moments[index + 1 : end])
                return Entered(step.text, field, form, moment) if step.text and not is_replaced else None
    return None


def _form_typed_in(moment: Moment, field: Control) -> Form | None:
    """As it was before, though its button may have come only with the entry."""
    if form := form_of(moment.before, field):
        return form
    if not (now := moment.after.at(field.ref)) or not (later := form_of(moment.after, now)):
        return None
    return replace(later, fields=[moment.before.at(one.ref) or one for one in later.fields])


def _fills(moment: Moment, field: Control, first: Control | None) -> bool:
    """Whether it is a second amount, typed while the first is blank for the page to fill."""
    return bool(first and not first.value.strip("0.,")) and purpose_of(field, moment.before) == "amount"


def _has_changed(moment: Moment, field: Control) -> bool:
    """As a preset does, or a button that swaps the two sides."""
    before, after = moment.before.at(field.ref), moment.after.at(field.ref)
    return isinstance(moment.step, steps.OnControl) and bool(before and after and before.value != after.value)


@dataclass(frozen=True)
class Attempt:
    step: steps.Submit
    moment: Moment
    entered: Entered | None
    asks: list[WalletRequest]
    """Every transaction and signature that the page asked for."""
    writes: list[GuardDecision]
    """What the page sent to a server."""
    refusals: list[FailedRequest]
    """The writes that their server turned down."""
    screens: list[Reading]
    off_chain: bool
    """The wallet was on a chain that the app does not use."""
    accounts_hidden: bool

    @classmethod
    def of(cls, trace: Trace) -> Self:
        """The trace's last step, which submitted something."""
        moment, timeline, known = trace.moments[-1], trace.timeline, trace.chain_ids
        assert isinstance(moment.step, steps.Submit)
        asks = asks_of(timeline, moment.at)
        used = [ask.chain_id for ask in asks] + ([moment.chain_id] if moment.chain_id else [])
        return cls(
            step=moment.step,
            moment=moment,
            entered=entered_before(trace.moments, len(trace.moments) - 1),
            asks=asks,
            writes=[write for write in writes_of(timeline, moment.at) if is_the_apps(write)],
            refusals=[
                f for f in timeline.of(FailedRequest, since=moment.at) if f.method != "GET" and f.status
            ],
            screens=[(at, screen) for at, screen in trace.readings if at >= moment.at],
            off_chain=bool(known) and any(chain_id not in known for chain_id in used),
            accounts_hidden=timeline.accounts_hidden,
        )

    @property
    def main(self) -> list[WalletRequest]:
        """The action's own requests, without the approvals before it."""
        own = [request for request in self.asks if not is_preliminary(request)]
        return own or (self.asks if self.step.first_request or self._is_only_for_preparing else [])

    @cached_property
    def _is_only_for_preparing(self) -> bool:
        """Whether an approval or a sign-in is what the form or the button is for."""
        if not self.asks or not (presses := self.moment.presses):
            return False
        button, screen = presses[0].button, presses[0].before
        typed = [control.value for control in screen.controls]
        if any(is_for_a_typed_spender(ask, typed) for ask in self.asks) or all(map(is_sign_in, self.asks)):
            return True
        if wording.REVOKING.search(button.name):
            return True
        if self.moment.failed_estimate:  # the page meant to go on, and the chain would not have it
            return False
        if len(presses) > 1:  # a second press asked for no more than the first
            return len(self.asks) > 1 and all(press.button.name == button.name for press in presses)
        form = form_of(screen, button)
        is_one_of_two = form and len(form.buttons) > 1 and self.moment.control != button
        blank = self.entered and self.entered.moment.before.again(button)
        is_a_status = blank and shape(blank.name) != shape(button.name)
        return not (is_one_of_two or is_a_status or wording.ACTION.search(button.name))

    @property
    def approvals(self) -> list[WalletRequest]:
        return list(filter(is_approval, self.asks))

    @property
    def evidence(self) -> list[Entry]:
        return [*self.asks, *self.writes]

    @property
    def button(self) -> Control | None:
        """The last one pressed on the page itself. In a review dialog it is just "Confirm"."""
        pressed = [press.button for press in self.moment.presses]
        return next((b for b in reversed(pressed) if b.dialog == pressed[0].dialog), None)

    @property
    def name(self) -> str:
        """Of the action, even if it got no further than the "Approve" beside its button."""
        if self.step.first_request and self.moment.presses:
            return self.moment.presses[-1].button.name
        form = self.entered and self.entered.form
        if form and form.approvals and len(form.actions) == 1 and self.moment.control not in form.approvals:
            last = self.moment.presses[-1].before if self.moment.presses else self.moment.after
            return (last.at(form.actions[0].ref) or form.actions[0]).name
        has_gone_on = not all(map(is_preliminary, self.asks))  # one press on "Approve" may act too
        if (button := self.button) and has_gone_on and forms.is_approval(button):
            return button.section if wording.ACTION.search(button.section) else button.name
        return (button.name if button else self.step.target.name) or UNNAMED

    @property
    def mark(self) -> int | None:
        return self.button.ref if self.button else None

    @property
    def went_through(self) -> bool:
        """It was mined, would have been on a node that takes sends, or a server accepted it."""
        if self.refusals:
            return False
        if self.main:
            return all(map(_succeeded, self.main))
        last_ask = self.asks[-1].at if self.asks else 0.0
        # An app may tell its server of an approval, which is not the action yet.
        is_unfinished = self.approvals and self.entered and all(ask.method in SENDING for ask in self.asks)
        return not is_unfinished and any(not w.went_nowhere and w.at >= last_ask for w in self.writes)

    @property
    def went_as_far_as_it_can(self) -> bool:
        """It reached the wallet, on a chain that takes no sends."""
        return not self.off_chain and any(
            ask.outcome == "blocked" and ask.method in SENDING for ask in self.asks
        )

    @property
    def undisturbed(self) -> bool:
        return self.step.mishap is None and not self.off_chain

    @property
    def is_fair(self) -> bool:
        """Whether a user could expect it to work: a sound amount, and no mishap of our making."""
        if (entered := self.entered) is None:
            return self.undisturbed
        sound = entered.value is not None and entered.value > 0 and entered.kept
        return self.undisturbed and sound and (self.went_through or not entered.exceeds_balance)

    @property
    def is_a_dry_faucet(self) -> bool:
        """A faucet that pays from the node's own accounts, which the guard keeps from it."""
        words = f"{self.button.name} {self.button.section}" if self.button else ""
        from_the_node = [write for write in self.writes if write.rpc_method == "eth_sendTransaction"]
        is_starved = from_the_node or (self.accounts_hidden and not self.writes)
        is_an_icon = from_the_node and self.button and not has_letters(self.button.name)
        return bool(is_starved and not self.asks and (wording.FAUCET.search(words) or is_an_icon))

    @property
    def moved(self) -> list[TokenAmount]:
        """What the account gained and lost by it."""
        effects = [(request.effects, request.account) for request in self.main]
        return [
            change for done, account in effects if done and account for change in done.changes_of(account)
        ]

    @property
    def is_at_par(self) -> bool:
        """It has given as much of one token as it took of another, as wrapping does."""
        return len(self.moved) == 2 and self.moved[0].value == -self.moved[1].value

    @property
    def changes(self) -> list[BalanceChange]:
        """What anyone gained and lost by it."""
        return [change for ask in self.main if ask.effects for change in ask.effects.balance_changes]

    @property
    def minted(self) -> list[TokenAmount]:
        """What the account gained that was made for it."""
        return [one for one in self.moved if one.raw > 0 and one.token and self.has_minted(one.token)]

    def is_a_share(self, amount: TokenAmount) -> bool:
        """Whether its token was minted or burnt on the way, as a pool's or a vault's is."""
        return bool(amount.token and (self.has_minted(amount.token) or self.has_burnt(amount.token)))

    def has_minted(self, token: str) -> bool:
        return self._has_a_transfer_of(token, with_nobody_as="from")

    def has_burnt(self, token: str) -> bool:
        return self._has_a_transfer_of(token, with_nobody_as="to")

    def _has_a_transfer_of(self, token: str, *, with_nobody_as: str) -> bool:
        events = (event for request in self.main if request.effects for event in request.effects.events)
        ends = (
            e.arguments.get(with_nobody_as) for e in events if e.name == "Transfer" and e.address == token
        )
        return any(end and not int(end, 16) for end in ends)

    @property
    def complaints(self) -> list[Line]:
        """What the page said against the amount, or the action, from the typing on."""
        start = self.entered.moment.before if self.entered else self.moment.before
        typing = self.moment.presses[0].before if self.moment.presses else self.moment.after
        return [
            line
            for line in [*typing.lines_since(start), *self.messages()]
            if wording.COMPLAINT.search(line.text)
        ]

    def messages(self, *, since: float = 0.0) -> list[Line]:
        """The lines that have appeared since the first press, or since a later time, however briefly."""
        earlier = [self.moment.before, *(screen for at, screen in self.screens if at < since)]
        known = {shape(line.text) for screen in earlier for line in screen.lines}
        lines = {line.text: line for at, screen in self.screens if at >= since for line in screen.lines}
        return [line for line in lines.values() if shape(line.text) not in known]


def _succeeded(request: WalletRequest) -> bool:
    if request.outcome == "blocked":
        return request.effects is None or request.effects.succeeded
    return request.outcome in ("mined", "signed", "answered")


def is_the_apps(write: GuardDecision) -> bool:
    """Analytics that the guard stopped are not what a button was pressed for."""
    return not write.went_nowhere or write.intent is not None or write.rpc_method is not None


def _digits(text: str) -> str:
    return "".join(filter(str.isdigit, text)).strip("0")
