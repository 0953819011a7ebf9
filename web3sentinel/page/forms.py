"""Which fields and buttons belong together, whether or not the page uses <form>."""

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import product

from web3sentinel.page import wording
from web3sentinel.page.control import Control
from web3sentinel.page.screen import Line, Screen
from web3sentinel.page.texts import has_letters, without_initials

_CLOSING_ICON = wording.words("x|close|times|xmark|cross|dismiss")
_FLIPS_OR_TRADES = re.compile(r"(?i)\W*swap( tokens| assets)?\W*")
_A_PRICE = re.compile(r"\b1 ?\w+ ?[=≈] ?\W?\d")
A_BALANCE = re.compile(rf"{wording.WALLET_BALANCE.pattern}\W*\d[\d.,]*( \w+)?", re.IGNORECASE)
_SETTINGS, _OFFERS_A_RECIPIENT = wording.listed("settings"), wording.listed("offers_a_recipient")
_WIDE = 200
_BOXES_AROUND = 9
_REACH = 60
"""How many controls may lie between a field and its button."""


@dataclass(frozen=True)
class Form:
    box: int
    """The reference of the element around it."""
    fields: list[Control]
    buttons: list[Control]
    """Those that may act on the fields. Helpers such as "Max" are left out."""

    @property
    def approvals(self) -> list[Control]:
        """The buttons that come first, where there are any beside the action's own."""
        return [button for button in self.buttons if button not in self.actions]

    @property
    def actions(self) -> list[Control]:
        """An approval after an action's button, and is not what that waits for, is an action too."""
        own = [button for button in self.buttons if not is_approval(button)]
        if not own:
            return self.buttons
        is_waiting = all(button.disabled for button in own)
        return own + [
            b for b in self.buttons[self.buttons.index(own[-1]) :] if b not in own and not is_waiting
        ]

    @property
    def commit(self) -> Control:
        """The button that a step presses when it names one of the fields."""
        named = [button for button in self.actions if is_named_action(button)]
        return max(named, key=_submits, default=self.actions[-1])

    @property
    def is_read_only(self) -> bool:
        """Then its buttons may have nothing to do with its fields."""
        return all(field.disabled for field in self.fields)

    def lines(self, screen: Screen) -> list[Line]:
        return [line for line in screen.lines if self.box in line.path]


def forms_on(screen: Screen) -> list[Form]:
    return _forms_among(tuple(screen.reachable))


@lru_cache(maxsize=32)
def _forms_among(controls: tuple[Control, ...]) -> list[Form]:
    by_button: dict[int, Form] = {}
    for index, field in enumerate(controls):
        if field.takes_a_value and (found := _buttons_for(field, list(controls[index + 1 : index + _REACH]))):
            box, buttons = found
            # The first field is the farthest from the button, so its box holds the others.
            by_button.setdefault(buttons[-1].ref, Form(box, [], buttons)).fields.append(field)
    forms = list(by_button.values())
    # A field under a heading of its own, such as a quote, belongs to the form that it stands in.
    sure = [form for form in forms if not _is_symbol(form.commit.reads)]
    strays = [c for c in controls if c.takes_a_value and not any(c in form.fields for form in sure)]
    for field, form in product(strays, sure):
        last, button = controls.index(form.fields[-1]), controls.index(form.buttons[-1])
        if last < controls.index(field) < button and form.box in field.path:
            form.fields.append(field)
    return [
        form for form in forms if not any(form.fields[0] in one.fields for one in sure if one is not form)
    ]


def form_of(screen: Screen, control: Control) -> Form | None:
    return next((form for form in forms_on(screen) if control in form.fields + form.buttons), None)


def is_approval(button: Control) -> bool:
    """ "Approve USDC" is. "Approve and deposit" is the action itself."""
    return bool(wording.APPROVE.search(button.name)) and not wording.ACTION.search(button.name)


def is_named_action(button: Control) -> bool:
    """By what it shows. "Select the token to sell" may show "DAI", and "Open swap settings" a cog."""
    if button.face is not None and not has_letters(button.face) and _SETTINGS.search(button.name):
        return False
    if offers_a_recipient(button):
        return False
    return any(verbs.search(button.reads) for verbs in (wording.ACTION, wording.APPROVE, wording.QUERY))


def offers_a_recipient(control: Control) -> bool:
    return bool(_OFFERS_A_RECIPIENT.search(control.reads)) and not control.filled


def dismisses(control: Control) -> bool:
    """ "No" and "Cancel" close a dialog. On the page itself they may be a bet, or cancel an order."""
    if not has_letters(control.name):
        return bool(wording.DISMISS.search(control.name) or _CLOSING_ICON.search(control.icon))
    return control.dialog and bool(wording.DISMISS.search(control.name))


def can_act(control: Control) -> bool:
    """Whether it is a button that may do something, as opposed to choosing, filling in or closing."""
    is_button = control.role == "button" and control.on is None
    return is_button and not any(
        aside(control) for aside in (is_a_helper, _is_a_figure, dismisses, offers_a_recipient)
    )


def _is_a_figure(button: Control) -> bool:
    """A price that a press turns over, or a balance that a press enters."""
    return bool(_A_PRICE.search(button.reads) or A_BALANCE.match(button.reads))


def is_a_helper(button: Control) -> bool:
    """An icon named "Swap tokens" turns the pair round. With those words spelt out, it makes the trade."""
    if found := _FLIPS_OR_TRADES.fullmatch(button.name):
        is_an_icon = button.face is not None and not has_letters(button.face)
        return button.width <= button.height * 2 and bool(is_an_icon or found[1])
    return bool(wording.FIELD_HELPER.match(button.name))


def prominence(button: Control) -> int:
    """How much it looks like the one that commits. Words count for most, but it takes none."""
    signs = {
        4: is_named_action(button),
        2: button.width >= _WIDE,
        1: button.filled or button.disabled,
        -1: not has_letters(button.name),
        -3: button.opens or _is_symbol(button.reads) or button.landmark,
    }
    return (
        sum(weight for weight, holds in signs.items() if holds)
        + _submits(button)
        + button.style.startswith("button")
    )


def _submits(button: Control) -> bool:
    return button.type == "submit" and button.form is not None


def _buttons_for(field: Control, later: list[Control]) -> tuple[int, list[Control]] | None:
    """Climb from the field. A button farther out must look more like the commit than those nearer."""
    later = [control for control in later if field.ref not in control.path]
    if unlocking := _approval_in_the_row_of(field, later):
        found = _buttons_for(field, later[2:])
        if found and found[1][-1].disabled and is_named_action(found[1][-1]):
            return found[0], [unlocking, *found[1]]
    buttons = [c for c in later if can_act(c) and c.form in (None, field.form) and not c.point]
    buttons = [one for index, one in enumerate(buttons) if not _only_collects(one, buttons[:index])]
    if field.form and (own := [button for button in buttons if button.form == field.form]):
        return field.form, _with_peers(max(reversed(own), key=prominence), own, later)
    best: tuple[int, int, list[Control]] | None = None
    boxes = [box for box in reversed(field.path[:-1]) if any(box in c.path for c in later)]
    for box in _each_wider(boxes, later)[:_BOXES_AROUND]:
        inside = [b for b in buttons if box in b.path and (b.section == field.section or not best)]
        if inside:
            scores = [prominence(button) - _claims_on(button, box, field, later) for button in inside]
            if best is None or max(scores) > best[0]:
                best = max(scores), box, _with_peers(inside[scores.index(max(scores))], inside, later)
        if best and is_named_action(best[2][0]) and not best[2][0].opens and best[2][0].style[:2] != "a ":
            break
        if best and any(box in c.path and c.section != field.section for c in later):
            break
    if best is None:
        return None
    is_own = best[2][0].section == field.section or _is_alone(best[2][0], best[1], field, later)
    if is_own and not _is_symbol(best[2][0].reads):
        return best[1], best[2]
    # Under the headings "From" and "To", the nearest button is a choice of token.
    rest = [control for control in later if not can_act(control) or _may_commit(control)]
    farther = _buttons_for(field, rest) if len(rest) < len(later) else None
    return farther or ((best[1], best[2]) if is_own else None)


def _only_collects(button: Control, earlier: list[Control]) -> bool:
    """A "Claim" below the button of a form for staking takes no amount."""
    return bool(wording.COLLECTING.search(button.name)) and any(
        other.width >= _WIDE and other.box[1] < button.box[1] and not is_approval(other) for other in earlier
    )


def _may_commit(button: Control) -> bool:
    """One that says why it is off, such as "Enter an amount", is no action by its name."""
    return is_named_action(button) or (button.disabled and button.width >= _WIDE)


def _approval_in_the_row_of(field: Control, later: list[Control]) -> Control | None:
    """Between the field and its choice of token, it is for the form that waits for it, and no form itself."""
    row = [c for c in later[:2] if c.role == "button" and abs(c.box[1] - field.box[1]) < field.height / 2]
    return row[0] if len(row) == 2 and is_approval(row[0]) and not is_named_action(row[1]) else None


def _each_wider(boxes: list[int], controls: list[Control]) -> list[int]:
    """Without the wrappers that hold nothing more than the box inside them."""
    sizes = [sum(box in control.path for control in controls) for box in boxes]
    return [box for box, size, inner in zip(boxes, sizes, [0, *sizes], strict=False) if size > inner]


def _claims_on(button: Control, box: int, field: Control, later: list[Control]) -> int:
    """Against a button that lies past another field, and more so if the two share a box of their own."""
    between = [c for c in later[: later.index(button)] if c.takes_a_value]
    inner = set(button.path[button.path.index(box) + 1 :]) - set(field.path)
    return bool(between) + any(inner & set(other.path) for other in between)


def _is_alone(button: Control, box: int, field: Control, later: list[Control]) -> bool:
    """Whether it is the one button of a long form with headings, rather than another form's."""
    before = later[: later.index(button)]
    is_first = not any(can_act(c) and prominence(c) >= prominence(button) for c in before)
    has_own_fields = any(c.takes_a_value for c in before)
    left, right = button.box[0], button.box[0] + button.width
    spans_the_field = button.width >= _WIDE and left <= field.box[0] and field.box[0] + field.width <= right
    is_its_own = (
        has_own_fields or button.dialog or button.disabled or (spans_the_field and not field.landmark)
    )
    return is_first and bool(is_its_own) and box in button.path


def _with_peers(best: Control, buttons: list[Control], later: list[Control]) -> list[Control]:
    """It and those that stand with it, as "Approve" does with "Deposit", or "Yes" with "No"."""

    def is_peer(other: Control) -> bool:
        start, end = sorted([later.index(best), later.index(other)])
        if other.opens or any(control.takes_a_value for control in later[start:end]):
            return False
        if wording.DISMISS.search(other.name) and len(other.name) > len("no"):
            return False
        is_twin = other.path[:-1] == best.path[:-1] and abs(other.height - best.height) <= 4
        is_native = other.style.partition(" ")[0] == best.style.partition(" ")[0]
        return is_native and (
            is_named_action(other) or (is_twin and has_letters(other.name) and not _is_symbol(other.name))
        )

    return [button for button in buttons if button == best or is_peer(button)]


def _is_symbol(name: str) -> bool:
    name = without_initials(name)
    is_ticker = name.isupper() and len(name.split()[0]) <= 5 and sum(c.isalpha() for c in name) <= 5
    return is_ticker and not wording.ACTION.search(name) and not wording.CONFIRM.search(name)
