"""The forms and buttons that may be actions, and the actions that they have turned out to be."""

from dataclasses import dataclass, field
from typing import Any

from web3sentinel.check.rule import Recipe
from web3sentinel.explore.states import Episode, History, State
from web3sentinel.page.control import Control
from web3sentinel.page.screen import Screen
from web3sentinel.records.intent import TokenAmount
from web3sentinel.records.timeline import WalletOutcome

NOT_REACHED = "Exploring ended before its turn."


@dataclass(frozen=True)
class Picker:
    control: Control
    options: tuple[str, ...]
    searches: bool


@dataclass(frozen=True, eq=False)
class Place:
    """A button and the fields that it acts on, in a state that shows them."""

    state: State
    button: Control
    fields: tuple[Control, ...] = ()
    beside: tuple[Control, ...] = ()
    """The other controls of its card, some of which may turn out to be pickers."""
    page: str = ""
    pickers: tuple[Picker, ...] = ()
    is_commit: bool = True
    """It is the form's main button, whatever its label turns into."""
    comes_late: bool = False
    """The button is there only once the form is filled."""
    opener: Control | None = None
    """For the button of a review step: the control that brings that up, and stands for the action."""


@dataclass(eq=False)
class Candidate:
    """A form or a button that may turn out to be an action, or several."""

    key: tuple[str, ...]
    """The same in every run."""
    name: str
    places: list[Place]
    seems_an_action: bool
    """If not, it is tried, and left out of the report if nothing comes of it."""
    actions: list["Action"] = field(default_factory=list)
    is_ruled_out: bool = False
    """It has turned out to lead somewhere, or only to read."""
    reason: str = NOT_REACHED
    has_been_tried: bool = False
    has_reached_the_chain: bool = False
    is_beyond_the_wallet: bool = False
    """The wallet itself turns its request down, as malformed or unsupported, so no other action can help."""
    failed_calls: list[dict[str, Any]] = field(default_factory=list)
    """The transactions of its first try that reverted."""
    heard: set[str] = field(default_factory=set)
    """What the page and the chain said to its first try."""
    tries_in_vain: int = 0
    """How many of its second tries have got no other answer than the first."""
    tries_after: int = 0
    """After how many other actions it has been given a second try."""
    asked_for: set[tuple[str, ...]] = field(default_factory=set)
    """The functions of its requests that did not go through."""

    @property
    def is_open(self) -> bool:
        return not self.actions and not self.is_ruled_out


@dataclass(eq=False, kw_only=True)
class Action:
    """One function that a form or a button has called."""

    name: str
    function: tuple[str, ...]
    """The contract's code and the selector; or what stands for them in a signature or a write."""
    label: str
    """The function as a person would name it."""
    to: str | None
    selector: str | None
    outcome: WalletOutcome | None
    candidate: Candidate
    state: State
    recipe: Recipe
    episode: Episode
    filled: Screen
    """Its form with valid entries."""
    flows: frozenset[tuple[str | None, bool]] = frozenset()
    """Each token that it has moved, and whether the wallet gained it."""
    shares: tuple[TokenAmount, ...] = ()
    """Those that were minted for the wallet, in return for a payment."""
    approves_apart: bool = False
    """The approval takes a press of its own."""
    unprobed: str | None = "Exploring ended before it was probed."
    is_being_probed: bool = False
    shares_probes_with: "Action | None" = None

    @property
    def history(self) -> History:
        """Of a user who has just done it."""
        return (*self.state.history, self.episode)
