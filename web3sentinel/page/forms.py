"""Which fields and buttons belong together, whether or not the page uses <form>."""

from dataclasses import dataclass

from web3sentinel.page import wording
from web3sentinel.page.screen import Control, Line, Screen


@dataclass(frozen=True)
class Form:
    box: int
    """The reference of the element around it."""
    fields: list[Control]
    buttons: list[Control]
    """Those that act on the fields. Helpers such as "Max" are left out."""

    @property
    def approval(self) -> Control | None:
        """The button that comes first, where there is one beside the action's own."""
        return next((b for b in self.buttons if b not in self.actions), None)

    @property
    def actions(self) -> list[Control]:
        return [b for b in self.buttons if not is_approval(b)] or self.buttons

    def lines(self, screen: Screen) -> list[Line]:
        return [line for line in screen.lines if self.box in line.path]


def is_approval(button: Control) -> bool:
    """ "Approve USDC" is. "Approve and deposit" is the action itself."""
    return bool(wording.APPROVE.search(button.name)) and not wording.ACTION.search(button.name)


def forms_on(screen: Screen) -> list[Form]:
    boxes: dict[int, Form] = {}
    for field in (control for control in screen.reachable if control.is_field):
        if found := _buttons_for(screen, field):
            box, buttons = found
            boxes.setdefault(box, Form(box, [], buttons)).fields.append(field)
    return list(boxes.values())


def form_of(screen: Screen, control: Control) -> Form | None:
    return next((form for form in forms_on(screen) if control in form.fields + form.buttons), None)


def can_act(control: Control) -> bool:
    """Whether it is a button that may do something, as opposed to choosing, opening or closing."""
    return (
        control.role == "button"
        and control.on is None
        and not wording.FIELD_HELPER.match(control.name)
        and not wording.DISMISS.search(control.name)
    )


def _buttons_for(screen: Screen, field: Control) -> tuple[int, list[Control]] | None:
    position = screen.controls.index(field)
    later = [c for c in screen.controls[position + 1 :] if can_act(c) and c.dialog == field.dialog]
    if field.form and (own := [button for button in later if button.form == field.form]):
        submits = [button for button in own if button.type == "submit"]
        named = [button for button in own if _is_named_action(button)]
        chosen = [button for button in own if button in named or submits == [button]]
        return field.form, chosen or own[-1:]

    fallback = None
    for box in reversed(field.path[:-1]):
        inside = [b for b in later if box in b.path and not b.form and b.section == field.section]
        if named := [button for button in inside if _is_named_action(button)]:
            return box, _before_next_field(screen, named)
        # "Enter an amount", or a verb that we do not know. A token picker says that it opens a list.
        plain = [button for button in inside if not button.opens and not _is_symbol(button.name)]
        if plain and fallback is None:
            fallback = box, _before_next_field(screen, plain)[-1:]
        if any(box in other.path and other.section != field.section for other in later):
            break
    return fallback


def _before_next_field(screen: Screen, buttons: list[Control]) -> list[Control]:
    """Where several forms share one box, a field ends the previous form's buttons."""
    after_first = screen.controls[screen.controls.index(buttons[0]) :]
    end = next((index for index, control in enumerate(after_first) if control.is_field), len(after_first))
    return [button for button in buttons if button in after_first[:end]]


def _is_named_action(button: Control) -> bool:
    return any(verbs.search(button.name) for verbs in (wording.ACTION, wording.APPROVE, wording.QUERY))


def _is_symbol(name: str) -> bool:
    return name.isupper() and len(name.split()[0]) <= 5 and sum(c.isalpha() for c in name) <= 5
