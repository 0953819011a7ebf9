"""A form as one user has it open: come to it, set its pickers, fill it and submit it."""

from dataclasses import replace
from decimal import Decimal

from web3sentinel.errors import StepFailed
from web3sentinel.explore.candidates import Place
from web3sentinel.explore.choices import ticks_for
from web3sentinel.explore.entries import Entry
from web3sentinel.explore.journey import Journey
from web3sentinel.explore.slots import Slot
from web3sentinel.explore.variants import Variant, shows
from web3sentinel.page.control import Control
from web3sentinel.page.forms import Form, form_of
from web3sentinel.page.presets import presets_of
from web3sentinel.page.screen import Screen
from web3sentinel.page.terms import value_of
from web3sentinel.records.steps import Click, Select, Slide, Step, Submit, Target, Type, Upload, quoted
from web3sentinel.trace.attempt import Attempt

_QUOTE_SECONDS, _LOADING_SECONDS = 1.0, 4.0


async def set_pickers(place: Place, variant: Variant, journey: Journey) -> None:
    for picker, option in zip(place.pickers, variant.choices, strict=False):
        now = journey.screen.in_place_of(picker.control)
        if option and now and not shows(now.reads, option):
            await journey.do([Select(target=journey.screen.target_for(now), option=option)])


class OpenForm:
    form: Form
    button: Control
    raw: Screen
    """With its pickers set, and nothing typed."""
    blank: Screen
    """The same, with each control described by what it has been seen to do."""

    def __init__(self, journey: Journey, place: Place, variant: Variant, *, is_there: bool) -> None:
        """With `is_there`, the journey is at the place already, and loads it again only if it has to."""
        self._journey, self._place, self._variant, self._is_there = journey, place, variant, is_there
        state = place.state.parent if place.opener and place.state.parent else place.state
        self.state = replace(state, history=place.state.history)
        self.choices: list[Click] = []
        """Further ones that it has turned out to wait for."""
        self.linked: set[int] = set()
        """The slots that the page fills from another."""
        self.overrides_the_page = False
        """Whether to type even in those."""
        self._typed: Entry = {}
        self._chosen: list[Step] = []

    async def set_up(self) -> None:
        """Come to the blank form, and set its pickers."""
        journey, place = self._journey, self._place
        anchor = place.opener or (place.fields[0] if place.fields else place.button)
        await self._come_to(anchor)
        await set_pickers(place, self._variant, journey)
        if journey.here:
            await journey.driver.look_again(_QUOTE_SECONDS)
        self._chosen, self._typed = list(journey.here), {}
        self.raw, self.blank = journey.screen, self._learned
        if (found := self.blank.counterpart(anchor)) is None:
            raise StepFailed("It is not there for this user.")
        form = form_of(self.blank, found) if place.fields else None
        self.button = self._button_of(form) if place.fields else found
        fields = form.fields if form else list(filter(None, map(self.blank.counterpart, place.fields)))
        self.form = Form(form.box if form else self.button.ref, fields, [self.button])

    async def submit(self, slots: list[Slot], entry: Entry, *, ticks_all: bool) -> tuple[Target, list[Step]]:
        """Returns what was submitted, and the steps that fill a blank form in that way."""
        journey = self._journey
        ticks = [*ticks_for(self.form, self.raw, every_box=ticks_all), *self.choices]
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
            if text is None or await self._is_filled_by_the_page(index, slots):
                continue
            fill.append(step := self._step(slot, text))
            now = self._now(slot)
            # An amount that has stayed is typed again, or this go would seem to have none.
            is_due = now and now.is_field and (not now.value or slot.purpose == "amount")
            if self._typed.get(index) != text or is_due:
                await journey.do([step])
                self._typed[index] = text
        target = await self._submit_target(slots)
        journey.here = list(fill)
        await journey.do([Submit(target=target, optional=True)])
        return target, fill

    async def maximum(self, slots: list[Slot]) -> tuple[int, Decimal] | None:
        """The amount's slot, and what "Max" enters there. A page may not show the balance that it knows."""
        journey = self._journey
        amounts = (i for i, slot in enumerate(slots) if slot.purpose == "amount" and slot.field.is_field)
        if (index := next(amounts, None)) is None or not (field := self._now(slots[index])):
            return None
        presets = presets_of(field, journey.screen)
        if not presets or (largest := presets[max(presets)]).disabled:
            return None
        await journey.do([Click(target=journey.screen.target_for(largest), optional=True)])
        self._typed.pop(index, None)
        most = value_of(now) if (now := journey.screen.again(field)) else None
        return None if most is None else (index, most)

    async def is_spoilt_by(self, attempt: Attempt) -> bool:
        """Whether that go has left it unfit for another."""
        screen, fields = self._learned, self.form.fields
        anchor, button = screen.again(fields[0] if fields else self.button), screen.again(self.button)
        is_stuck = attempt.moment.presses and button and (button.disabled or button.busy)
        is_off = any((now := screen.again(one)) and now.disabled and not one.disabled for one in fields)
        is_hidden = anchor not in screen.reachable or is_off
        return bool(fields) and bool(await self._journey.restore_wallet() or is_stuck or is_hidden)

    async def _come_to(self, anchor: Control) -> None:
        journey, funds = self._journey, self._journey.exploration.funds
        for token in funds.choices:
            if token.symbol in self._variant.choices:
                funds.want(token.address)
        may_stay = self._is_there and not await journey.restore_wallet()
        now = self._learned.counterpart(anchor) if may_stay else None
        is_as_it_was = now and (now.key, now.disabled) == (anchor.key, anchor.disabled)
        if is_as_it_was and now in self._learned.reachable:
            journey.state, journey.here, self._is_there = self.state, [], False
        else:
            await journey.fund()
            await journey.arrive(self.state)
        if not self._learned.counterpart(anchor):
            await journey.driver.tab.until(
                lambda screen: journey.graph.as_learned(screen).counterpart(anchor),
                _LOADING_SECONDS,
                paced=True,
            )
            await journey.driver.look_again(0)

    def _button_of(self, form: Form | None) -> Control:
        """The label of a form's only button may be its status, and it may come only with the entries."""
        place = self._place
        if form and place.is_commit and len(form.actions) == 1 and not place.comes_late:
            return form.commit
        if button := place.button if place.comes_late else self.blank.counterpart(place.button):
            return button
        raise StepFailed("Its button is not there for this user.")

    @property
    def _learned(self) -> Screen:
        return self._journey.graph.as_learned(self._journey.screen)

    def _as_loaded(self, slot: Slot) -> Control | None:
        """The slot's field on the blank form, which may have been loaded again since."""
        field = self.blank.counterpart(slot.field)
        return field and self.raw.at(field.ref)

    def _now(self, slot: Slot) -> Control | None:
        field = self.blank.counterpart(slot.field)
        return field and self._learned.again(field)

    async def _is_filled_by_the_page(self, index: int, slots: list[Slot]) -> bool:
        """As what a swap gives is, once what it takes is typed."""
        slot = slots[index]
        follows_an_amount = any(slots[i].purpose == "amount" for i in self._typed if i < index)
        is_ours = self.overrides_the_page or index in self._typed or slot.is_optional
        if slot.purpose != "amount" or not follows_an_amount or is_ours:
            return False
        if index not in self.linked:
            await self._journey.driver.look_again(_QUOTE_SECONDS)
            now = self._now(slot)
            if now is None or now.disabled or now.value.strip("0.,") != slot.field.value.strip("0.,"):
                self.linked.add(index)
        return index in self.linked

    def _step(self, slot: Slot, text: str) -> Step:
        if (field := self._as_loaded(slot)) is None:
            raise StepFailed(f"Its field {quoted(slot.label)} is no longer there.")
        target = self.raw.target_for(field) if field.takes_a_value else self.raw.target_for_a_figure(field)
        if field.role == "slider":
            return Slide(target=target, value=float(text), optional=True)
        if field.role == "file":
            return Upload(target=target, file=text, sample=text.startswith("sample."), optional=True)
        return Type(target=target, text=text, optional=True)

    async def _submit_target(self, slots: list[Slot]) -> Target:
        """A field, where that leads to the same button: a label may change with what is typed."""
        journey, place = self._journey, self._place
        amounts = [slot for slot in slots if slot.purpose == "amount"]
        for slot in (amounts or slots)[:1] if place.is_commit else ():
            field = self._as_loaded(slot)
            form = field and field.takes_a_value and form_of(self.raw, field)
            leads_there = place.comes_late or (form and form.commit.ref == self.button.ref)
            if field and leads_there and journey.screen.again(field):
                return self.raw.target_for(field)
        if slots:
            await journey.driver.tab.until(
                lambda screen: (now := screen.again(self.button)) and not now.disabled, _QUOTE_SECONDS
            )
            await journey.driver.look_again(0)
        now = journey.screen.again(self.button)
        return journey.screen.target_for(now) if now else Target(name=self.button.name)
