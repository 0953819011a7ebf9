"""The first walk through the app: follow its links, and learn how one connects and signs in."""

import re
from collections import deque
from collections.abc import Iterable
from urllib.parse import urlsplit

from web3sentinel.drive.connecting import NoConnectButton, connect_buttons
from web3sentinel.errors import NotConnected, StepFailed
from web3sentinel.explore.atlas import Action, ControlKey, key_of
from web3sentinel.explore.visitor import Visitor
from web3sentinel.page import wording
from web3sentinel.page.forms import can_act, form_of
from web3sentinel.page.screen import Control, Screen, route_of
from web3sentinel.records.steps import Connect, Open, Submit
from web3sentinel.records.urls import origin_of

_A_FILE = re.compile(r"\.(?!html?$|php$)[a-z][a-z0-9]{1,4}$")


class Crawl:
    def __init__(self, visitor: Visitor) -> None:
        self._visitor, self._driver, self._atlas = visitor, visitor.driver, visitor.atlas
        self._wallets = visitor.driver.tab.user.wallets
        self._sightings: list[set[ControlKey]] = []
        self.refusal: NotConnected | None = None
        """Why the wallet is not connected, if it is not."""

    async def walk(self, first: Iterable[str]) -> None:
        atlas = self._atlas
        queue = deque(filter(atlas.add_route, first))
        while queue:
            visit = atlas.routes[route := queue.popleft()]
            try:
                await self._visit(route)
            except StepFailed as error:
                visit.error = str(error)
                continue
            screen = self._driver.screen
            visit.error, visit.title = None, screen.title
            visit.screenshot = await self._visitor.notebook.environment.screenshot(self._driver)
            self._sightings.append({key_of(control) for control in screen.controls})
            queue.extend(filter(atlas.add_route, linked_routes(screen, self._driver.base_url)))
        reached = [route for route, visit in atlas.routes.items() if not visit.error]
        furnished = [controls for controls in self._sightings if controls]  # a bare error page has no header
        atlas.everywhere = set.intersection(*furnished) if len(furnished) > 1 else set()
        await self._learn_the_way_in(reached)

    async def _visit(self, route: str) -> None:
        visitor, atlas = self._visitor, self._atlas
        await self._driver.perform(Open(url=route))
        if origin_of(self._driver.screen.url) != origin_of(self._driver.base_url):
            raise StepFailed(f"It leads to another site: {origin_of(self._driver.screen.url)}")
        visitor.route = route
        if not atlas.connectable:
            await visitor.notebook.judge(self._driver, [Open(url=route)])
            await self._connect(route)
        elif await self._still_asks_to_connect():
            atlas.forgets_connection = True
            await self._connect(route)
        elif self._driver.screen.shows_address(self._wallets[0].address) or self._has_the_same_header():
            atlas.connectable.append(route)
        await self._sign_in(route)
        await visitor.judge()

    async def _connect(self, route: str) -> None:
        # Only the first route gets guesses such as "Launch app".
        if not self._wallets or not (connect_buttons(self._driver.screen) or self.refusal is None):
            return
        try:
            await self._driver.perform(Connect())
        except NotConnected as error:
            if self.refusal is None or not isinstance(error, NoConnectButton):
                self.refusal = error
        else:
            self._atlas.connectable.append(route)
            self.refusal = None

    async def _still_asks_to_connect(self) -> bool:
        asks = bool(connect_buttons(self._driver.screen))
        return asks and (self._atlas.forgets_connection or not await self._driver.reconnects())

    def _has_the_same_header(self) -> bool:
        """Then it has the connect button too, for a user who starts there."""
        connected = next(m for m in self._driver.moments if isinstance(m.step, Connect))
        brought = {key_of(c) for c in connected.after.controls} - {
            key_of(c) for c in connected.before.controls
        }
        return bool(brought) and brought <= {key_of(control) for control in self._driver.screen.controls}

    async def _sign_in(self, route: str) -> None:
        screen, atlas = self._driver.screen, self._atlas
        if not atlas.connectable or not (button := _sign_in_button(screen)):
            return
        await self._driver.perform(Submit(target=(target := screen.target_for(button)), optional=True))
        if (attempt := self._visitor.attempt) and attempt.asks:
            atlas.forgets_sign_in = bool(atlas.sign_ins)
            atlas.sign_ins[route] = target

    async def _learn_the_way_in(self, reached: list[str]) -> None:
        atlas = self._atlas
        if len(reached) == 1 and atlas.connectable:  # no second route has shown what a reload forgets
            await self._visit(reached[0])
        if not atlas.sign_ins:
            return
        route, target = next(iter(atlas.sign_ins.items()))
        if route == atlas.connectable[0]:  # part of the way in, wherever one starts
            atlas.sign_ins = dict.fromkeys(atlas.connectable, target) | atlas.sign_ins
        else:
            action = Action(key=("sign in",), name=target.name, route=route, target=target, signs_in=True)
            atlas.actions[action.key] = action


def linked_routes(screen: Screen, base_url: str) -> list[str]:
    links = [c for c in screen.controls if c.href.startswith("http") and not _is_unsafe(c)]
    own = [c.href for c in links if origin_of(c.href) == origin_of(base_url)]
    # "#section" is a place on a page, which the survey clicks. "#/path" is a route.
    return [
        route_of(href) for href in own if not _A_FILE.search(urlsplit(href).path) and not _is_anchor(href)
    ]


def _is_anchor(href: str) -> bool:
    fragment = urlsplit(href).fragment
    return bool(fragment) and not fragment.startswith(("/", "!"))


def _is_unsafe(link: Control) -> bool:
    text = f"{link.name} {urlsplit(link.href).path}"
    return bool(wording.LEAVE.search(text) or wording.DESTRUCTIVE.search(text))


def _sign_in_button(screen: Screen) -> Control | None:
    named = (c for c in screen.reachable if can_act(c) and not c.disabled and wording.SIGN_IN.search(c.name))
    return next((button for button in named if not form_of(screen, button)), None)
