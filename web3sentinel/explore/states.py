"""Where a user stands: a route, what they have done before, and the steps since."""

from dataclasses import dataclass, replace
from decimal import Decimal

from web3sentinel.page.routes import page_of
from web3sentinel.records.findings import finding_id
from web3sentinel.records.steps import Step, Submit

MAX_HISTORY = 8


@dataclass(frozen=True, eq=False)
class Episode:
    """Something that a user has done earlier: an action, a wait or a configured flow."""

    name: str
    route: str | None
    """Where its steps start. None if they need no page, or open their own."""
    steps: tuple[Step, ...]
    tokens: frozenset[str] = frozenset()
    """The dealt ones that it needs."""
    amounts: tuple[Decimal, ...] = ()
    """What it has moved into or out of the wallet."""
    is_a_flow: bool = False


History = tuple[Episode, ...]


@dataclass(frozen=True, eq=False)
class State:
    """What a user with that history sees on a route, after some steps."""

    route: str
    history: History = ()
    reach: tuple[Step, ...] = ()
    parent: "State | None" = None
    via: str = ""

    @property
    def id(self) -> str:
        return finding_id("state", self.parent.id if self.parent else "", self.route, self.via)

    @property
    def page(self) -> str:
        return page_of(self.route)

    @property
    def lives_in_the_page(self) -> bool:
        """An action has brought it up, and a reload does not."""
        return any(isinstance(step, Submit) for step in self.reach)

    def then(self, via: str, *steps: Step) -> "State":
        return replace(self, reach=(*self.reach, *steps), parent=self, via=via)

    def after(self, history: History) -> "State":
        """The same way, taken by a user who has done more."""
        if history == self.history:
            return self
        return replace(self, history=history, parent=self, via=f"after {history[-1].name}")
