"""Press a control, with a wallet that turns every request down, and see what it does."""

import contextlib
from collections import Counter
from dataclasses import replace

from playwright.async_api import Error as PlaywrightError

from web3sentinel.drive.dialogs import close_dialog
from web3sentinel.errors import StepFailed
from web3sentinel.explore.candidates import Picker
from web3sentinel.explore.graph import Effect
from web3sentinel.explore.journey import Journey
from web3sentinel.page import wording
from web3sentinel.page.control import Control
from web3sentinel.page.fields import purpose_of
from web3sentinel.page.forms import dismisses, forms_on, is_named_action
from web3sentinel.page.progress import is_in_a_toast
from web3sentinel.page.routes import page_of, route_pattern
from web3sentinel.page.screen import Screen
from web3sentinel.page.texts import has_letters, shape, without_initials
from web3sentinel.records.numbers import without_numbers
from web3sentinel.records.requests import asks_of, is_ask, writes_of
from web3sentinel.records.steps import Click
from web3sentinel.records.timeline import PageError, WalletRequest
from web3sentinel.records.urls import origin_of
from web3sentinel.trace.attempt import is_the_apps
from web3sentinel.trace.trace import Moment

_REACTION_SECONDS = 1.0
_REFUSALS = 20
_NEAR = 150
_OF_AN_EDITOR = 3
"""How many controls may come in place of a figure: its field, and such as "Max"."""


async def press(journey: Journey, control: Control) -> Effect:
    driver, tab, before = journey.driver, journey.driver.tab, journey.screen
    async with contextlib.AsyncExitStack() as cleanup:
        for wallet in tab.wallets:
            cleanup.push_async_callback(wallet.clear_faults)
            for _ in range(_REFUSALS):
                await wallet.reject_next(when=is_ask)
        await journey.do([Click(target=before.target_for(control))])
        if (effect := _effect_of(driver.moments[-1], journey)) in (Effect.NOTHING, Effect.SWITCHES):
            await driver.look_again(_REACTION_SECONDS)
            effect = _effect_of(driver.moments[-1], journey)
    for stray in tab.page.context.pages[1:]:
        await stray.close()
    return effect


def fresh_controls(before: Screen, screen: Screen) -> list[Control]:
    """Those that are new, or have a new label or have been enabled. A toast is none of these."""
    new, known = (
        screen.new_controls(before),
        {(control.key, control.disabled) for control in before.reachable},
    )
    known |= {(control.key, True) for control in before.reachable}
    return [
        c
        for c in screen.reachable
        if (c in new or (c.key, c.disabled) not in known) and not (dismisses(c) or is_in_a_toast(c, screen))
    ]


async def try_as_picker(journey: Journey, opener: Control, before: Screen) -> Picker | None:
    """After a press that has brought up a list: choose a row, and see whether the opener then shows it."""
    screen = journey.screen
    new = [control for control in screen.new_controls(before) if not dismisses(control) and not control.href]
    rows = _rows_among(new)
    shown = _words(" ".join(control.reads for control in before.reachable if control.role == opener.role))
    untaken = [row for row in rows if not row.disabled and not _words(_option_of(row).split()[0]) & shown]
    # A page may show a wrapped token as what it wraps.
    untaken = [row for row in untaken if _option_of(row).split()[0][1:].casefold() not in shown] or untaken
    if len(rows) < 2 or not untaken or not _is_harmless(row := untaken[-1 if len(rows) < 4 else 0], journey):
        return None
    picker = Picker(
        opener, tuple(dict.fromkeys(map(_option_of, rows))), any(control.is_field for control in new)
    )
    is_declared = opener.role == "combobox"
    if is_declared or any(
        len(set(known.options) & set(picker.options)) > 1 for known in journey.graph.pickers.values()
    ):
        return picker
    await journey.fund()  # while the list is open, it has read the balance of each row
    with contextlib.suppress(StepFailed):
        if await press(journey, row) is Effect.COMMITS:
            return None
        after = journey.screen
        now, left = after.again(opener), after.at(row.ref)
        is_closed = not left or left.disabled or left not in after.reachable  # it may still be fading out
        nearby = " ".join(
            f"{c.reads} {c.value}" for c in after.reachable if c == now or c.distance(opener) < _NEAR
        )
        if is_closed and _words(row.name) & (_words(nearby) - _words(opener.reads)):
            return picker
    return None


async def put_back(journey: Journey, before: Screen, opener: Control) -> None:
    """Close what a press has opened, where there is an obvious way."""
    driver, screen = journey.driver, journey.screen
    is_covered = any(control.covered for control in screen.controls) and not any(
        c.covered for c in before.controls
    )
    if (screen.dialog_controls and not before.dialog_controls) or is_covered:
        await close_dialog(driver.tab)
    elif screen.url == before.url and (way_back := _way_back(before, screen, opener)):
        with contextlib.suppress(PlaywrightError, StepFailed):
            await driver.tab.click(way_back)
    else:
        return
    # As a moment of its own, so that the press keeps the screen that it led to.
    driver.moments.append(replace(driver.moments[-1], after=await driver.tab.settle()))


def _way_back(before: Screen, screen: Screen, opener: Control) -> Control | None:
    """The tab that was chosen before, or else the control that has opened a menu or a section."""
    chosen = [
        now
        for control in before.reachable
        if control.on and control.role != "checkbox" and (now := screen.at(control.ref)) and not now.on
    ]
    has_only_added = screen.new_controls(before) and all(screen.at(c.ref) for c in before.reachable)
    is_a_toggle = has_only_added and (opener.opens or not is_named_action(opener))
    return next(iter(chosen), screen.at(opener.ref) if is_a_toggle else None)


def _effect_of(moment: Moment, journey: Journey) -> Effect:
    timeline, before, after, control = (
        journey.driver.tab.timeline,
        moment.before,
        moment.after,
        moment.control,
    )
    assert control
    if asks_of(timeline, moment.at) or any(map(is_the_apps, writes_of(timeline, moment.at))):
        return Effect.COMMITS
    if timeline.of(WalletRequest, since=moment.at):
        return Effect.SETS_UP_THE_WALLET
    if moment.tabs > 1 or origin_of(after.url) != origin_of(before.url):
        return Effect.NAVIGATES
    if _has_moved(before, after) and not _shows_the_same(before, after):
        return Effect.NAVIGATES
    if moment.failed_estimate:
        return Effect.IS_REFUSED
    fresh = [other for other in fresh_controls(before, after) if other.ref != control.ref]
    if (
        after.at(control.ref) is None
        and len(fresh) <= _OF_AN_EDITOR
        and any(_replaces(f, control) and purpose_of(f, after) != "address" for f in fresh)
    ):
        return Effect.EDITS
    if _has_filled(before, after) and not any(other.takes_a_value for other in fresh):
        return Effect.FILLS
    now = after.at(control.ref)
    if now and now.key == control.key and _has_added_a_row(control, before, after):
        return Effect.EXTENDS
    has_switched = now and (now.on != control.on or _has_restyled_a_set(control, before, after))
    if fresh and not (has_switched and not after.new_controls(before)):
        return Effect.OPENS
    if has_switched:
        return Effect.SWITCHES
    complains = any(
        wording.COMPLAINT.search(line.text) and not line.live for line in after.lines_since(before)
    )
    return Effect.IS_REFUSED if complains or timeline.of(PageError, since=moment.at) else Effect.NOTHING


def _has_moved(before: Screen, after: Screen) -> bool:
    def place(screen: Screen) -> tuple[str, str]:
        return page_of(screen.route), route_pattern(screen.route.partition("?")[0])

    return place(before) != place(after)


def _shows_the_same(before: Screen, after: Screen) -> bool:
    """As /add does when a token is chosen, and it becomes /add/DAI."""
    fields = [[control.key for control in screen.controls if control.is_field] for screen in (before, after)]
    return page_of(before.route) == page_of(after.route) and bool(fields[0]) and fields[0] == fields[1]


def _replaces(field: Control, figure: Control) -> bool:
    return (
        field.is_field
        and field.dialog == figure.dialog
        and abs(field.box[1] - figure.box[1]) < figure.height + 40
    )


def _has_added_a_row(button: Control, before: Screen, after: Screen) -> bool:
    new = after.new_controls(before)
    has_kept_all = all(after.at(control.ref) in after.reachable for control in before.reachable)
    has_own_commit = any(
        is_named_action(c) and not wording.UNDOING.search(c.name) for c in new if c.role == "button"
    )
    is_in_a_form = any(button in form.buttons for form in forms_on(before))
    return is_in_a_form and has_kept_all and any(c.is_field for c in new) and not has_own_commit


def _has_filled(before: Screen, after: Screen) -> bool:
    pairs = [(field, after.at(field.ref)) for field in before.controls if field.takes_a_value]
    return any(now and now.value and now.value != field.value for field, now in pairs)


def _has_restyled_a_set(control: Control, before: Screen, after: Screen) -> bool:
    """A tab with no ARIA state: it and a neighbour have changed their looks."""
    neighbours = [other for other in before.controls if other.path[:-2] == control.path[:-2]]
    changed = [one for one in neighbours if (now := after.at(one.ref)) and now.style != one.style]
    return control in changed and len(changed) > 1


def _rows_among(controls: list[Control]) -> list[Control]:
    def kind(row: Control) -> tuple[str, int, int]:
        return row.role, len(row.path), round(row.height / 8)

    named = [
        control
        for control in controls
        if not control.takes_a_value and control.name and control.role != "tab"
    ]
    commonest = Counter(map(kind, named)).most_common(1)
    return [row for row in named if kind(row) == commonest[0][0]]


def _option_of(row: Control) -> str:
    """Its name without the balance at its end."""
    words = without_initials(row.name).split()
    while len(words) > 1 and not has_letters(without_numbers(words[-1])):
        words.pop()
    return " ".join(words)


def _is_harmless(row: Control, journey: Journey) -> bool:
    is_risky = any(words.search(row.name) for words in (wording.LEAVE, wording.DESTRUCTIVE, wording.CONNECT))
    return not is_risky and not journey.graph.avoids(row.name)


def _words(text: str) -> set[str]:
    return set((shape(text) if has_letters(text) else text).replace("#", " ").split())
