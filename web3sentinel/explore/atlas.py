"""What is known of the app so far: its routes, its actions, and how to get to them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from web3sentinel.check.rule import Recipe
from web3sentinel.config.schema import ExploreConfig
from web3sentinel.page import wording
from web3sentinel.page.screen import Control, route_pattern, shape
from web3sentinel.records.findings import finding_id
from web3sentinel.records.report import ActionCoverage, RouteVisit
from web3sentinel.records.steps import Connect, Open, Step, Submit, Target
from web3sentinel.records.timeline import WalletOutcome

ROUTES_OF_A_PATTERN = 2
ControlKey = tuple[str, str, str]


def key_of(control: Control) -> ControlKey:
    return control.role, shape(control.section), shape(control.name)


@dataclass(eq=False, kw_only=True)
class Action:
    """A form, or a button that asks something of the wallet or a server."""

    key: tuple[str, ...]
    """The same in every run."""
    name: str
    route: str
    reach: Sequence[Step] = ()
    """The clicks that bring it on screen."""
    target: Target
    needs: Sequence["Action"] = ()
    """What is done before it."""
    recipe: Recipe | None = None
    """Known once it has got as far as a request."""
    done: bool = False
    outcome: WalletOutcome | None = None
    hangs: bool = False
    is_faucet: bool = False
    signs_in: bool = False
    tried_after: list[Sequence["Action"]] = field(default_factory=list)
    probed: bool = False
    obstacle: str | None = "Exploring ended before its turn."

    @property
    def steps(self) -> list[Step]:
        """From its route to its completion."""
        if self.signs_in:  # arriving does it
            return []
        return [*self.reach, *(self.recipe.fill if self.recipe else ()), Submit(target=self.target)]

    @property
    def provides(self) -> bool:
        """Whether it may leave something for other actions to work on."""
        return self.is_faucet or (self.done and not wording.UNDOING.search(self.name))


def in_order(actions: Iterable[Action]) -> list[Action]:
    """Each once, and each after what it needs."""
    return list(dict.fromkeys(one for action in actions for one in (*action.needs, action)))


@dataclass
class Atlas:
    config: ExploreConfig
    routes: dict[str, RouteVisit] = field(default_factory=dict)
    left_out: set[str] = field(default_factory=set)
    """Routes past the limit."""
    looked_at: set[str] = field(default_factory=set)
    """Routes whose first forms have been noted."""
    actions: dict[tuple[str, ...], Action] = field(default_factory=dict)
    faucets: list[Action] = field(default_factory=list)
    """What every new user does first, since it only gives."""
    connectable: list[str] = field(default_factory=list)
    """The routes on which the wallet can be connected."""
    sign_ins: dict[str, Target] = field(default_factory=dict)
    forgets_connection: bool = False
    forgets_sign_in: bool = False
    everywhere: set[ControlKey] = field(default_factory=set)
    """Controls of the header and the footer."""
    reveals: dict[tuple[str, ...], bool] = field(default_factory=dict)
    """For each control that has been pressed: whether it brings up others."""
    disabled: dict[tuple[str, ...], ActionCoverage] = field(default_factory=dict)

    def add_route(self, route: str) -> bool:
        """Whether it is new, and to be visited."""
        alike = sum(route_pattern(known) == route_pattern(route) for known in self.routes)
        if route in self.routes or alike >= ROUTES_OF_A_PATTERN or self.avoids(route):
            return False
        if len(self.routes) >= self.config.max_routes:
            self.left_out.add(route)
            return False
        self.routes[route] = RouteVisit(route=route, error="Exploring ended before its turn.")
        return True

    def avoids(self, name: str) -> bool:
        return any(fnmatchcase(name.casefold(), glob.casefold()) for glob in self.config.avoid)

    def coverage(self) -> list[ActionCoverage]:
        never_enabled = [entry for key, entry in self.disabled.items() if key not in self.reveals]
        return [self._coverage_of(action) for action in self.actions.values()] + never_enabled

    def _coverage_of(self, action: Action) -> ActionCoverage:
        tested = action.done and (action.probed or action.signs_in)
        return ActionCoverage(
            id=finding_id("action", *action.key),
            route=action.route,
            control=action.name,
            status="tested" if tested else "partly tested" if action.done else "untested",
            reason=None if tested else action.obstacle,
            steps=Way(self).through([*action.needs, action]) if action.done else [],
            outcome=action.outcome,
        )


@dataclass
class Way:
    """The steps that take one user from route to route, connected and signed in."""

    atlas: Atlas
    connected: bool = False
    signed_in: bool = False

    def to(self, route: str) -> list[Step]:
        atlas = self.atlas
        steps: list[Step] = [Open(url=route)]
        if atlas.connectable and not self.connected and route not in atlas.connectable:
            steps = [Open(url=atlas.connectable[0]), Connect(), *steps]
        elif route in atlas.connectable and (not self.connected or atlas.forgets_connection):
            steps.append(Connect())
        self.connected = bool(atlas.connectable)
        if route in atlas.sign_ins and (not self.signed_in or atlas.forgets_sign_in):
            steps.append(Submit(target=atlas.sign_ins[route], optional=True))
            self.signed_in = True
        return steps

    def through(self, actions: Sequence[Action]) -> list[Step]:
        return [step for action in actions for step in (*self.to(action.route), *action.steps)]
