"""A button, a field or a link, as one reading of a page has it."""

from dataclasses import dataclass, fields
from functools import cached_property
from operator import attrgetter

from web3sentinel.page.texts import has_letters, label_shape, shape
from web3sentinel.records.numbers import numbers_in

FIELD_ROLES = frozenset({"textbox", "spinbutton", "searchbox"})
ControlKey = tuple[str, str, str]


@dataclass(frozen=True, kw_only=True)
class Control:
    ref: int
    path: list[int]
    after_lines: int
    """How many of the screen's lines come before it."""
    role: str
    name: str
    section: str
    value: str
    type: str
    hints: str
    """Placeholder, input mode, name and id."""
    description: str
    href: str
    options: list[str]
    form: int | None
    dialog: bool
    disabled: bool
    busy: bool
    invalid: bool
    on: bool | None
    opens: bool
    """It says that it opens a menu, a dialog or a disclosure."""
    navigates: bool
    """It is in a navigation bar, or is marked as the current one of a set."""
    wired: bool
    """The app's code is behind it: it is hydrated."""
    least: str
    most: str
    """The limits of a slider or a number, as the page states them."""
    step: str = ""
    """Of which its number must be a multiple."""
    accept: str
    """The kinds of file that it takes."""
    box: list[int]
    """Left, top, width and height."""
    point: list[float] | None
    """Where to press it, if it holds other controls."""
    filled: bool
    """It is painted in a colour."""
    style: str
    """Its tag and classes. The rows of a list share them, and a chosen tab changes them."""
    icon: str
    shown: str
    """The text of a button that is made of plain elements, whatever its name is."""
    face: str | None = None
    """What it shows, if a label for screen readers has given it its name, or if it is a list's field."""
    covered: bool
    """A dialog or its backdrop lies over it."""
    landmark: bool
    """It is in the header, the footer or a navigation bar, or floats over the page."""

    def __eq__(self, other: object) -> bool:
        # Lists of controls are searched all the time, and nearly all differ in their reference.
        return isinstance(other, Control) and self.ref == other.ref and _FIELDS(self) == _FIELDS(other)

    def __hash__(self) -> int:
        return self.ref

    @property
    def reads(self) -> str:
        """What a user who sees it goes by: a list's choice, or a button's own words if it has any."""
        return (
            self.value if self.options else self.face if self.face and has_letters(self.face) else self.name
        )

    @property
    def is_field(self) -> bool:
        """Whether one types into it."""
        return self.role in FIELD_ROLES

    @property
    def takes_a_value(self) -> bool:
        return self.is_field or self.role in ("slider", "file")

    @property
    def may_be_a_figure(self) -> bool:
        """One that turns into a field when it is pressed. A button that is named like a field is none."""
        return self.role == "button" and bool(
            numbers_in(self.shown) or (self.shown and not has_letters(self.shown))
        )

    @cached_property
    def key(self) -> ControlKey:
        """What stays the same from one visit to the next."""
        # "25%" and "50%" are different controls, and an icon is known by its name in the code.
        return self.role, shape(self.section), label_shape(self.name) or self.icon

    @property
    def width(self) -> int:
        return self.box[2]

    @property
    def height(self) -> int:
        return self.box[3]

    def distance(self, other: "Control") -> int:
        return abs(self.box[0] - other.box[0]) + abs(self.box[1] - other.box[1])

    def overlap(self, other: "Control") -> float:
        """The share of the larger one's area that both cover."""
        spans = (
            min(self.box[axis] + self.box[axis + 2], other.box[axis] + other.box[axis + 2])
            - max(self.box[axis], other.box[axis])
            for axis in (0, 1)
        )
        wide, high = (max(span, 0) for span in spans)
        return wide * high / max(self.width * self.height, other.width * other.height, 1)


_FIELDS = attrgetter(*(field.name for field in fields(Control)))
