"""Learn what else a completed form offers: presets, a linked field, switches, settings, a recipient."""

import contextlib
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal

from web3sentinel.check.rule import FormControls, Recipe
from web3sentinel.errors import StepFailed, Unresponsive
from web3sentinel.explore.candidates import Action
from web3sentinel.explore.effects import press
from web3sentinel.explore.graph import Effect
from web3sentinel.explore.journey import Journey
from web3sentinel.explore.slots import STRANGER
from web3sentinel.explore.variants import shows, symbol_of
from web3sentinel.page import wording
from web3sentinel.page.control import FIELD_ROLES, Control
from web3sentinel.page.fields import purpose_of
from web3sentinel.page.forms import (
    Form,
    dismisses,
    form_of,
    forms_on,
    is_a_helper,
    is_approval,
    is_named_action,
)
from web3sentinel.page.presets import presets_of, presets_with_no_field, share_of
from web3sentinel.page.routes import page_of
from web3sentinel.page.screen import Screen
from web3sentinel.page.settings import is_in_percent, setting_of, tolerance_offered
from web3sentinel.page.terms import TOLERANCE, terms_on, value_of
from web3sentinel.page.texts import has_letters
from web3sentinel.records.steps import Click, CloseDialog, Select, Slide, Step, Target, Type

_MOST_PRESSES, _MOST_TOKENS, _MOST_CHOICES = 7, 7, 3
_REACH = 350
"""How far from the form's fields and buttons, in pixels, a control may be and still belong to it."""
_QUOTE_SECONDS = 1.5
_SLIDER_PARTS = (0.13, 0.93)
_OTHER_SETTINGS = ({"tolerance": "0.1", "deadline": "7"}, {"tolerance": "4", "deadline": "47"})
"""On either side of the usual defaults. The first is too tight to hide a pool's fee."""
_ELSEWHERE = (Effect.COMMITS, Effect.NAVIGATES, Effect.PICKS, Effect.SETS_UP_THE_WALLET, Effect.EDITS)
_OF_THE_DEAL = ("least", "most", "impact", "gain", "fee", "share")
_SETTINGS, _SAVE = wording.listed("settings"), wording.listed("save")
_RECIPIENT = wording.listed("recipient")
_NEVER = wording.listed("leave", "destructive", "connect", "faucet")


async def controls_of(action: Action, journey: Journey, known: FormControls | None = None) -> FormControls:
    """Nothing is pressed if they are `known` with other tokens. Else the journey is left where that led."""
    if not _form_and_amount(action.recipe, action.filled):
        return FormControls()
    blank = await _fill(action, journey)
    if not (found := _form_and_amount(action.recipe, filled := journey.screen)):
        return FormControls()
    form, field = found
    linked, quote = _linked(field, form, blank, filled)
    presets = _presets(field, blank, filled)
    controls = FormControls(
        presets=tuple(presets.values()), has_a_maximum=1 in presets, linked=linked, quote=quote
    )
    if known:
        return replace(
            controls, presets=controls.presets[:1], settings=known.settings[:1], details=known.details
        )
    controls = replace(
        controls,
        positions=_positions(field, filled),
        choices=tuple(_choices(action, journey))[:_MOST_CHOICES],
        other_tokens=_other_tokens(action, journey),
        settings=_other_settings(filled.reachable, filled),
        recipient=_recipient_among(form.fields, filled),
    )
    for control in _worth_pressing(form, action, journey)[:_MOST_PRESSES]:
        try:
            if _layout(journey.screen) != _layout(filled):
                await _fill(action, journey)
            controls = await _with(controls, journey.screen.counterpart(control) or control, journey)
        except Unresponsive:
            raise
        except StepFailed:
            continue
    return controls


def _form_and_amount(recipe: Recipe, screen: Screen) -> tuple[Form, Control] | None:
    """With what says how much: a field, a slider that the page may have set, or the button below presets."""
    if entry := recipe.amount or recipe.slide:
        field = screen.find(entry.target, fits=lambda control: control.takes_a_value)
        return (form, field) if field and (form := form_of(screen, field)) else None
    if not (control := screen.find(recipe.target)) or recipe.prepares:
        return None
    if form := form_of(screen, control):
        shares = (field for field in form.fields if is_in_percent(field, screen) and not field.disabled)
        if share := next(shares, None):
            return form, share
    button = form.commit if form and control.takes_a_value else control
    return (form or Form(button.ref, [], [button]), button) if presets_with_no_field(button, screen) else None


async def _fill(action: Action, journey: Journey) -> Screen:
    """Returns the form as it was before any typing."""
    await journey.arrive(action.state)
    await journey.do(action.recipe.chosen)
    blank = await journey.driver.look_again(_QUOTE_SECONDS) if action.recipe.chosen else journey.screen
    await journey.do(action.recipe.entries)
    await journey.driver.look_again(_QUOTE_SECONDS)
    return blank


async def _with(controls: FormControls, control: Control, journey: Journey) -> FormControls:
    """Press it, and press it again."""
    before = journey.screen
    click = Click(target=before.target_for(control), optional=True)
    if await press(journey, control) in _ELSEWHERE or page_of(journey.screen.route) != page_of(before.route):
        return controls
    screen, new = journey.screen, journey.screen.new_controls(before)
    is_a_dialog, now = any(one.dialog for one in new) and not control.dialog, screen.again(control)
    saving = [one for one in new if one.role == "button" and _SAVE.search(one.name)]
    removing = [one for one in new if one.role == "button" and wording.UNDOING.search(one.name)]
    closer = next(iter(saving), None if is_a_dialog else now or next(iter(removing), None))
    back = Click(target=screen.target_for(closer), optional=True) if closer else CloseDialog()
    with contextlib.suppress(StepFailed):
        await journey.do([back])
    # What unfolds in the form stays open, for the figures that it shows to be read.
    has_unfolded = not is_a_dialog and not saving and _has_unfolded(control, before, screen)
    if has_unfolded and any(
        term.role in _OF_THE_DEAL for term in terms_on(screen) if term.line not in before.lines
    ):
        controls = replace(controls, details=controls.details or [click])
    if settings := _other_settings(new, screen):
        ways = [(click, *typing, *[back] * (not has_unfolded)) for typing in settings]
        return replace(controls, settings=controls.settings or ways)
    if _layout(journey.screen) != _layout(before) or is_a_dialog:
        return controls
    if recipient := _recipient_among(new, screen):
        return replace(controls, recipient=(click, recipient[0], back))
    has_changed = screen.text != before.text or _layout(screen) != _layout(before)
    return controls if not has_changed else replace(controls, detours=(*controls.detours, click, back))


def _recipient_among(controls: list[Control], screen: Screen) -> tuple[Type, ...]:
    """The steps that fill a blank field for an address, and empty it."""
    for field in (one for one in controls if one.is_field and not (one.value or one.disabled)):
        if purpose_of(field, screen) == "address":
            target = screen.target_for(field)
            return tuple(Type(target=target, text=text, optional=True) for text in (STRANGER, ""))
    return ()


def _has_unfolded(opener: Control, before: Screen, after: Screen) -> bool:
    """Under the form's button, or pushing it down. A menu lies over the form, and moves nothing."""
    for form in forms_on(before):
        field, button = after.at(form.fields[0].ref), after.at(form.commit.ref)
        if opener.box[1] > form.commit.box[1]:
            return True
        if field and button and button.box[1] - field.box[1] > form.commit.box[1] - form.fields[0].box[1]:
            return True
    return False


def _worth_pressing(form: Form, action: Action, journey: Journey) -> list[Control]:
    """Those that speak of settings or a recipient first, and then the nearest."""
    screen, own = journey.screen, [*form.fields, *form.buttons]
    ranked = []
    for control in screen.reachable:
        effect = journey.graph.effect_of(page_of(screen.route), control)
        is_pressable = control.role in ("button", "checkbox", "switch") and not control.disabled
        is_off_limits = (
            _NEVER.search(control.name) or journey.graph.avoids(control.name) or dismisses(control)
        )
        is_a_picker = any(shows(control.reads, step.option) for step in action.recipe.chosen)
        is_known = control == form.commit or is_a_picker or effect in _ELSEWHERE or control.navigates
        if not is_pressable or is_off_limits or is_known:
            continue
        distance = min(map(control.distance, own))
        is_near = distance < _REACH and control.box[1] < form.commit.box[1] + form.commit.height * 2
        is_named = is_named_action(control) and not is_a_helper(control)
        acts = control in own or (control.on is None and (is_named or is_approval(control)))
        is_a_choice = share_of(control, screen) or (control.on is not None and control.role == "button")
        is_a_menu = effect in (Effect.OPENS, None) and not has_letters(control.name)
        behind = journey.graph.behind.get((page_of(screen.route), control.key), [[]])[0]
        opens_fields = sum(role in FIELD_ROLES for role, *_ in behind) > len(form.fields)
        is_for_settings = _SETTINGS.search(f"{control.name} {control.icon} {control.hints}")
        if is_for_settings or TOLERANCE.search(control.name) or _RECIPIENT.search(control.name):
            ranked.append((0, distance, control))
        elif not (acts or is_a_choice) and (form.box in control.path or is_near or is_a_menu):
            ranked.append((1 if opens_fields else 2, distance, control))
    return [control for *_, control in sorted(ranked, key=lambda entry: entry[:2])]


def _presets(field: Control, blank: Screen, filled: Screen) -> dict[Decimal, Click]:
    """By their shares: the largest of the field's own, and one other."""
    presets_on = presets_of if field.takes_a_value else presets_with_no_field
    found = {
        share: Click(target=screen.target_for(preset), optional=True)
        for screen in (filled, blank)
        for share, preset in presets_on(field, screen).items()
    }
    shares = sorted(found, reverse=True)
    return {share: found[share] for share in shares[:1] + shares[1:][-1:]}


def _positions(control: Control, screen: Screen) -> tuple[Slide | Type, ...]:
    """One near each end, since a page may treat the two differently. A field has had a small one."""
    target = screen.target_for(control)
    if control.role != "slider":
        most = Type(target=target, text=f"{_SLIDER_PARTS[-1] * 100:.0f}", optional=True)
        return (most,) if control.is_field and is_in_percent(control, screen) else ()
    least, top = float(control.least or 0), float(control.most or 100)
    values = (round(least + (top - least) * part) for part in _SLIDER_PARTS)
    return tuple(Slide(target=target, value=value, optional=True) for value in values)


def _linked(field: Control, form: Form, blank: Screen, filled: Screen) -> tuple[Type | None, str]:
    """An entry for a field that the page fills from the amount, and what the page has put there."""
    for other in form.fields:
        old, value = blank.again(other), value_of(other)
        is_open = other != field and other.is_field and not other.disabled
        if is_open and old and value and not value_of(old) and purpose_of(other, filled) == "amount":
            half = f"{Decimal(f'{value / 2:.2g}'):f}"
            return Type(target=blank.target_for(old), text=half, optional=True), f"{value:f}"
    return None, ""


def _choices(action: Action, journey: Journey) -> Iterator[tuple[Select, Select]]:
    """For each picker that has been set: a step to another option, and the step back."""
    pickers = journey.graph.with_pickers(action.candidate.places[0]).pickers
    taken = {step.option for step in action.recipe.chosen}
    for picker in pickers:
        if not (now := journey.screen.in_place_of(picker.control)):
            continue
        words = set(now.reads.split())
        shown = [option for option in picker.options if option.split()[0] in words]
        others = [one for one in picker.options if one not in shown and not any(shows(one, t) for t in taken)]
        tokens = {token.symbol for token in journey.exploration.funds.choices}
        on_screen = set(journey.screen.text.split())
        others.sort(key=lambda option: (option.split()[0] in on_screen, option.split()[0] not in tokens))
        # Two for the last, since one may happen to have the same price.
        for other in others[: 2 if picker is pickers[-1] else 1] if shown else ():
            here = journey.screen.target_for(now)
            there = here if now.options or now.face else Target(name=other.split()[0], role=now.role)
            yield (
                Select(target=here, option=other, optional=True),
                Select(target=there, option=shown[0], optional=True),
            )


def _other_tokens(action: Action, journey: Journey) -> list[Select]:
    """What a trade gives takes no funds, and each may have its own address, decimals and route."""
    pickers = journey.graph.with_pickers(action.candidate.places[0]).pickers
    is_to_be_tried = action.recipe.is_a_trade and not any(
        other.recipe.controls.other_tokens for other in action.candidate.actions
    )
    if not (is_to_be_tried and pickers and (now := journey.screen.in_place_of(pickers[-1].control))):
        return []
    shown = [journey.screen.in_place_of(picker.control) for picker in pickers]
    chosen = " ".join(one.reads for one in shown if one)
    symbols = (symbol_of(option) for option in pickers[-1].options)
    others = [symbol for symbol in symbols if symbol and not shows(chosen, symbol)]
    known = {token.symbol for token in journey.exploration.funds.choices if token.transfers}
    others.sort(key=lambda symbol: symbol not in known)
    target = journey.screen.target_for(now)
    return [Select(target=target, option=symbol, optional=True) for symbol in others[:_MOST_TOKENS]]


def _other_settings(controls: list[Control], screen: Screen) -> list[list[Step]]:
    """Two sets of entries, and the tightest of the tolerances on offer."""
    fields = (control for control in controls if control.is_field and not control.disabled)
    roles = {field: role for field in fields if (role := setting_of(field, screen))}
    settings: list[list[Step]] = [
        [
            Type(target=screen.target_for(field), text=values[role], optional=True)
            for field, role in roles.items()
        ]
        for values in (_OTHER_SETTINGS if roles else ())
    ]
    offered = {percent: c for c in controls if not c.on and (percent := tolerance_offered(c, screen))}
    presets = [offered[percent] for percent in sorted(offered)[: 1 if roles else 2]]
    return settings + [[Click(target=screen.target_for(preset), optional=True)] for preset in presets]


def _layout(screen: Screen) -> list[object]:
    return [(control.role, control.value, control.on) for control in screen.reachable if not control.landmark]
