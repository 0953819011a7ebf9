"""Complete a form or a button, trying other entries as the page and the chain turn the first ones down."""

from dataclasses import dataclass, replace
from decimal import ROUND_DOWN, Context

from web3sentinel.check.rule import Recipe
from web3sentinel.errors import StepFailed
from web3sentinel.explore.choices import open_choices, ticks_for
from web3sentinel.explore.clues import clues_for, evident_amounts, for_a_real_spender, in_a_pools_ratio
from web3sentinel.explore.effects import fresh_controls
from web3sentinel.explore.entries import Entries, Entry, Slot
from web3sentinel.explore.graph import Candidate, Episode, Place, State
from web3sentinel.explore.journey import Journey
from web3sentinel.explore.reasons import feedback_of, reason_for
from web3sentinel.explore.variants import Variant, shows
from web3sentinel.page.fields import balances_for
from web3sentinel.page.forms import Form, form_of, is_named_action
from web3sentinel.page.presets import presets_of
from web3sentinel.page.routes import page_of
from web3sentinel.page.screen import Control, Screen, shape
from web3sentinel.page.terms import value_of
from web3sentinel.records.requests import SENDING, is_approval
from web3sentinel.records.steps import Click, Select, Slide, Step, Submit, Target, Type, Upload, quoted
from web3sentinel.records.timeline import WalletRequest
from web3sentinel.records.urls import is_loopback
from web3sentinel.trace.attempt import Attempt

_NO_SUCH_SERVICE = (404, 405, 501)
"""What a server of plain files answers to a write."""
_GOES_WITH_NO_NEWS = 6
_QUOTE_SECONDS = 1.0
_TWO_DIGITS, _PARTS = Context(prec=2, rounding=ROUND_DOWN), 7


@dataclass(frozen=True)
class Solution:
    state: State
    recipe: Recipe
    attempt: Attempt
    blank: Screen
    approval: Attempt | None
    """The go in which the approval that it needs was asked for."""
    has_a_price: bool


@dataclass(frozen=True)
class Onward:
    """The button leads on: to the next page of a longer form, or to another route."""

    state: State
    known: Screen


def recipe_of(attempt: Attempt, target: Target, fill: list[Step]) -> Recipe:
    if not (entered := attempt.entered):
        return Recipe(target=target, fill=fill)
    amount = next((s for s in reversed(fill) if isinstance(s, Type) and s == entered.moment.step), None)
    balance = max(balances_for(entered.field, entered.form, entered.moment.before), default=None)
    return Recipe(target=target, fill=fill, amount=amount, balance=balance)


def _are_approvals(requests: list[WalletRequest]) -> bool:
    return all(map(is_approval, requests))


class Solver:
    def __init__(
        self,
        journey: Journey,
        candidate: Candidate,
        place: Place,
        variant: Variant,
        *,
        is_there: bool = False,
    ) -> None:
        """With `is_there`, the journey is at the place already, and loads it again only if it has to."""
        self._is_there = is_there
        self._journey, self._candidate, self._place, self._variant = journey, candidate, place, variant
        self._state = place.state.parent if place.opener and place.state.parent else place.state
        self._state = replace(self._state, history=place.state.history)
        self._typed: Entry = {}
        self._asked_for: list[Click] = []
        self._types_all = False
        self._approval: Attempt | None = None
        self.last_request: WalletRequest | None = None
        self.has_heard_news = False
        self.has_written = False
        """The app's server has turned a go down."""

    async def solve(self, goes: int) -> Solution | Onward | None:
        journey = self._journey
        await self._set_up()
        clues = await clues_for(journey, self._state, self._form, self._candidate, self._variant)
        entries = Entries(self._form, self._blank, clues)
        quiet, self._linked = 0, entries.linked
        in_ratio: list[Entry] = []
        for go in range(goes):
            if (
                self._candidate.is_ruled_out
                or (entry := entries.next()) is None
                or quiet >= _GOES_WITH_NO_NEWS
            ):
                break
            recipe = await self._go(entries.slots, entry, ticks_all=go > 0)
            attempt = journey.attempt
            is_first_approval = bool(attempt.approvals) and not self._approval
            self._approval = attempt if attempt.approvals else self._approval
            for index in evident_amounts(entries.slots, entry, attempt, journey.driver.tab.timeline):
                entries.know_to_be_an_amount(index)
            if attempt.went_as_far_as_it_can or (attempt.went_through and not self._only_approved(attempt)):
                if better := await for_a_real_spender(entry, attempt, journey):
                    entries.again(better)
                    await self._set_up()
                    continue
                purposes = {slot.purpose for slot in entries.slots}
                recipe = recipe if "amount" in purposes else replace(recipe, amount=None)
                recipe = replace(recipe, keeps_a_ratio=entry in in_ratio)
                return Solution(
                    self._state, recipe, attempt, self._blank, self._approval, "price" in purposes
                )
            if onward := self._onward(attempt, recipe):
                return onward
            await journey.judge(self._candidate.key)
            if not self._only_approved(attempt):
                self.last_request = attempt.main[-1] if attempt.main else self.last_request
                self._note_failure(attempt, is_first=not go)
            self.has_written |= any(
                is_loopback(refusal.url) and bool(attempt.asks or refusal.status not in _NO_SUCH_SERVICE)
                for refusal in attempt.refusals
            )
            # A transaction costs more than a go that the page stops, and the chain's word is the surer.
            is_news = entries.hear(entry, feedback := feedback_of(attempt, self._blank))
            if not in_ratio:
                in_ratio = await in_a_pools_ratio(entries.slots, entry, attempt, journey)
                for suggested in reversed(in_ratio):
                    entries.again(suggested)
                is_news |= bool(in_ratio)
                if in_ratio:  # even over what the page has filled in
                    entries.linked.clear()
                    self._types_all = True
            if not self._asked_for and not attempt.evidence:
                self._asked_for = open_choices(self._form, self._raw, journey.graph, feedback)
                if self._asked_for:
                    entries.again(entry)
            is_costly = (attempt.moment.presses and not attempt.complaints) or attempt.asks
            is_news &= self._is_new_to_the_candidate(feedback)
            quiet = 0 if is_news else quiet + (2 if is_costly else 1)
            # A page may take in a new balance or allowance only when it is loaded.
            needs_a_reload = is_first_approval and _are_approvals(attempt.main)
            if (
                needs_a_reload
                and attempt.approvals[-1].outcome == "mined"
                and not attempt.moment.failed_estimate
            ):
                await self._take_as_a_prerequisite(recipe)
            if has_changed := await journey.fund() or needs_a_reload:
                entries.again(entry)
            if go + 1 < goes and (has_changed or await self._is_spoilt(attempt)):
                await self._set_up()
            if not go and goes > 1 and not in_ratio and (offered := await self._by_a_preset(entries.slots)):
                entries.again(entry | offered)
        return None

    async def _by_a_preset(self, slots: list[Slot]) -> Entry:
        """A part of what "Max" enters, since the page may know of a balance that it does not show."""
        journey = self._journey
        amounts = [
            index for index, slot in enumerate(slots) if slot.purpose == "amount" and slot.field.is_field
        ]
        field = self._now(slots[amounts[0]]) if amounts else None
        presets = (
            {share: one for share, one in presets_of(field, journey.screen).items() if not one.disabled}
            if field
            else {}
        )
        if not field or not presets:
            return {}
        await journey.do([Click(target=journey.screen.target_for(presets[max(presets)]), optional=True)])
        self._typed.pop(amounts[0], None)
        now = journey.screen.again(field)
        whole = now and now.value != field.value and value_of(now)
        return {amounts[0]: f"{_TWO_DIGITS.divide(whole, _PARTS):f}"} if whole else {}

    async def _take_as_a_prerequisite(self, approving: Recipe) -> None:
        """Or the action's own steps would take another user no further than the approval."""
        state, journey = self._state, self._journey
        steps = (*state.reach, *approving.fill, Submit(target=approving.target, first_request=True))
        approval = Episode("its approval", state.route, steps, frozenset(journey.needed_tokens))
        self._state = state.after((*state.history, approval))
        await journey.save(self._state.history)

    def _only_approved(self, attempt: Attempt) -> bool:
        """Where the same button has asked the chain for something else, that is what it is for."""
        has_asked_for_more = self.last_request and not is_approval(self.last_request)
        return bool(has_asked_for_more and attempt.main and _are_approvals(attempt.main))

    def _is_new_to_the_candidate(self, feedback: list[str]) -> bool:
        candidate, heard = self._candidate, set(map(shape, feedback))
        if not candidate.has_been_tried:
            candidate.heard |= heard
        is_new = not candidate.has_been_tried or not heard <= candidate.heard
        self.has_heard_news |= is_new
        return is_new

    async def _set_up(self) -> None:
        """Come to the blank form, and set its pickers."""
        journey, place, funds = self._journey, self._place, self._journey.exploration.funds
        for token in funds.choices:
            if token.symbol in self._variant.choices:
                funds.want(token.address)
        anchor = place.opener or (place.fields[0] if place.fields else place.button)
        now = (
            self._learned.counterpart(anchor)
            if self._is_there and not await journey.restore_wallet()
            else None
        )
        if (
            now in self._learned.reachable
            and now
            and (now.key, now.disabled) == (anchor.key, anchor.disabled)
        ):
            journey.state, journey.here, self._is_there = self._state, [], False
        else:
            await journey.fund()
            await journey.arrive(self._state)
        if not self._learned.counterpart(anchor):
            await journey.driver.tab.until(
                lambda s: journey.graph.as_learned(s).counterpart(anchor), 4, paced=True
            )
            await journey.driver.look_again(0)
        for picker, option in zip(place.pickers, self._variant.choices, strict=False):
            now = journey.screen.in_place_of(picker.control)
            if option and now and not shows(now.reads, option):
                await journey.do([Select(target=journey.screen.target_for(now), option=option)])
        if journey.here:
            await journey.driver.look_again(_QUOTE_SECONDS)
        self._chosen, self._typed, self._raw, self._blank = (
            list(journey.here),
            {},
            journey.screen,
            self._learned,
        )
        if (found := self._blank.counterpart(anchor)) is None:
            raise StepFailed("It is not there for this user.")
        form = form_of(self._blank, found) if place.fields else None
        # The label of a form's only button may be its status.
        main = form.commit if form and place.is_commit and len(form.actions) == 1 else None
        button = main or self._blank.counterpart(place.button) if place.fields else found
        button = button or (
            place.button if place.is_commit and not form else None
        )  # it may come with the entries
        if button is None:
            raise StepFailed("Its button is not there for this user.")
        fields = form.fields if form else list(filter(None, map(self._blank.counterpart, place.fields)))
        self._form, self._button = Form(form.box if form else button.ref, fields, [button]), button

    @property
    def _learned(self) -> Screen:
        return self._journey.graph.as_learned(self._journey.screen)

    def _as_loaded(self, slot: Slot) -> Control | None:
        """The slot's field on the blank form, which may have been loaded again since."""
        field = self._blank.counterpart(slot.field)
        return field and self._raw.at(field.ref)

    def _now(self, slot: Slot) -> Control | None:
        field = self._blank.counterpart(slot.field)
        return field and self._learned.again(field)

    async def _go(self, slots: list[Slot], entry: Entry, *, ticks_all: bool) -> Recipe:
        journey = self._journey
        ticks = [*ticks_for(self._form, self._raw, every_box=ticks_all), *self._asked_for]
        for tick in ticks:
            if not (box := journey.screen.find(tick.target)) or not box.on:
                await journey.do([tick])
        # Amounts last, and of those the first first, since it often fills the others.
        order = sorted(range(len(slots)), key=lambda i: (slots[i].purpose in ("amount", "unknown"), i))
        fill: list[Step] = [*self._chosen, *ticks]
        for index in order:
            slot, text = slots[index], entry.get(index)
            if text is None and index in self._typed and slot.field.is_field:
                await journey.do([self._step(slot, slot.field.value)])
                del self._typed[index]
            if text is None or (not self._types_all and await self._is_filled_by_the_page(index, slots)):
                continue
            fill.append(step := self._step(slot, text))
            now = self._now(slot)
            if self._typed.get(index) != text or (now and now.is_field and not now.value):
                await journey.do([step])
                self._typed[index] = text
        target = await self._submit_target(slots)
        journey.here = list(fill)
        await journey.do([Submit(target=target, optional=True)])
        return recipe_of(journey.attempt, target, fill)

    async def _is_filled_by_the_page(self, index: int, slots: list[Slot]) -> bool:
        """As what a swap gives is, once what it takes is typed."""
        slot = slots[index]
        follows_an_amount = any(slots[i].purpose == "amount" for i in self._typed if i < index)
        if (
            slot.purpose == "amount"
            and follows_an_amount
            and index not in self._typed
            and not slot.is_optional
        ):
            if index not in self._linked:
                await self._journey.driver.look_again(_QUOTE_SECONDS)
                now = self._now(slot)
                if now is None or now.disabled or now.value.strip("0.,") != slot.field.value.strip("0.,"):
                    self._linked.add(index)
            return index in self._linked
        return False

    def _step(self, slot: Slot, text: str) -> Step:
        if (field := self._as_loaded(slot)) is None:
            raise StepFailed(f"Its field {quoted(slot.label)} is no longer there.")
        target = self._raw.target_for(field) if field.takes_a_value else self._raw.target_for_a_figure(field)
        if field.role == "slider":
            return Slide(target=target, value=float(text), optional=True)
        if field.role == "file":
            return Upload(target=target, file=text, sample=text.startswith("sample."), optional=True)
        return Type(target=target, text=text, optional=True)

    async def _submit_target(self, slots: list[Slot]) -> Target:
        """A field, where that leads to the same button: a label may change with what is typed."""
        journey = self._journey
        amounts = [slot for slot in slots if slot.purpose == "amount"]
        for slot in (amounts or slots)[:1] if self._place.is_commit else ():
            field = self._as_loaded(slot)
            form = field and field.takes_a_value and form_of(self._raw, field)
            leads_there = not self._raw.counterpart(self._button) or (
                form and form.commit.ref == self._button.ref
            )
            if field and leads_there and journey.screen.again(field):
                return self._raw.target_for(field)
        if slots:
            await journey.driver.tab.until(
                lambda s: (now := s.again(self._button)) and not now.disabled, _QUOTE_SECONDS
            )
            await journey.driver.look_again(0)
        now = journey.screen.again(self._button)
        return journey.screen.target_for(now) if now else Target(name=self._button.name)

    def _onward(self, attempt: Attempt, recipe: Recipe) -> Onward | None:
        presses, screen = attempt.moment.presses, self._journey.screen
        if not presses or attempt.evidence or attempt.moment.failed_estimate:
            return None
        before, fresh = presses[0].before, fresh_controls(presses[0].before, screen)
        has_gone = screen.again(presses[0].button) not in screen.reachable
        is_a_step = any(c.takes_a_value for c in fresh) or (has_gone and fresh)
        if attempt.complaints and not any(control.takes_a_value for control in fresh):
            return None
        if len(presses) > 1 or not (is_a_step or page_of(screen.route) != page_of(before.route)):
            return None
        step = Click(target=before.target_for(presses[0].button))
        if step in self._state.reach and not has_gone:  # it adds another row, as it did the last time
            self._candidate.is_ruled_out = True
            return None
        return Onward(self._state.then(str(step), *recipe.fill, step), before)

    def _note_failure(self, attempt: Attempt, *, is_first: bool) -> None:
        candidate, moment = self._candidate, attempt.moment
        has_tried = bool(attempt.evidence or moment.failed_estimate)
        candidate.seems_an_action |= has_tried
        candidate.is_ruled_out |= attempt.is_a_dry_faucet or self._only_reads(attempt)
        if has_tried or (is_first and not candidate.has_reached_the_chain):
            candidate.reason = self._journey.driver.tab.timeline.redact(reason_for(attempt, self._button))
        candidate.has_reached_the_chain |= has_tried
        candidate.is_beyond_the_wallet = (
            bool(attempt.asks)
            and not self._form.fields
            and all(ask.outcome == "rejected" for ask in attempt.asks)
        )
        if not candidate.has_been_tried:
            reverted = [
                ask.params[0]
                for ask in attempt.asks
                if ask.outcome == "reverted" and ask.method == SENDING[0]
            ]
            candidate.failed_calls += reverted or [moment.estimated] * bool(moment.estimated)

    def _only_reads(self, attempt: Attempt) -> bool:
        """It looked something up, closed its dialog or set up the wallet, and gave no sign of more."""
        presses, timeline = attempt.moment.presses, self._journey.driver.tab.timeline
        if not presses or attempt.evidence or attempt.moment.failed_estimate or attempt.complaints:
            return False
        if any(request.outcome == "answered" for request in timeline.of(WalletRequest, since=presses[0].at)):
            return True  # a change of network, or a token to watch
        press, after = presses[0], attempt.moment.after
        has_closed = press.button.dialog and not after.dialog_controls
        has_looked_up = press.reacted and timeline.reads(since=press.at) and not is_named_action(press.button)
        return bool(has_closed or has_looked_up) and not self._candidate.has_reached_the_chain

    async def _is_spoilt(self, attempt: Attempt) -> bool:
        """Whether the go has left the form unfit for another."""
        screen = self._learned
        anchor = screen.again(self._form.fields[0] if self._form.fields else self._button)
        button = screen.again(self._button)
        is_stuck = attempt.moment.presses and button and (button.disabled or button.busy)
        is_off = any(
            (now := screen.again(field)) and now.disabled and not field.disabled
            for field in self._form.fields
        )
        is_hidden = anchor not in screen.reachable or is_off
        return bool(self._form.fields) and bool(await self._journey.restore_wallet() or is_stuck or is_hidden)
