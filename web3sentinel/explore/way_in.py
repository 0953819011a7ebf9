"""Find a route on which the wallet can be connected."""

from collections import deque
from collections.abc import Iterable

from web3sentinel.confirm.shrinking import Plot
from web3sentinel.drive.not_connected import NoConnectButton
from web3sentinel.errors import AppUnreachable, NotConnected, StepFailed
from web3sentinel.explore.journey import Exploration
from web3sentinel.explore.links import links_on
from web3sentinel.page.routes import page_of, route_of
from web3sentinel.records.steps import Connect, Open

_ROUTES_TRIED = 6


async def find_way_in(exploration: Exploration, routes: Iterable[str]) -> None:
    """Sets the graph's `entry`, unless the app has no wallet."""
    graph, findings = exploration.graph, exploration.findings
    waiting = deque(route for route in routes if not graph.avoids(route))
    tried: list[str] = []
    refusal: Exception | None = None
    async with exploration.journey("connect") as journey:
        driver = journey.driver
        while waiting and len(tried) < _ROUTES_TRIED:
            if (route := waiting.popleft()) in tried:
                continue
            tried.append(route)
            try:
                await journey.open(route)
                await findings.judge(driver, Plot.of([Open(url=route)]))
                if not driver.tab.wallets:
                    return
                linked = (route_of(link.href) for link in links_on(journey.screen))
                waiting += [other for other in linked if not graph.avoids(other)]
                await driver.perform(Connect())
            except (StepFailed, NotConnected) as error:
                if refusal is None or not isinstance(error, NoConnectButton | StepFailed):
                    refusal = error
                if isinstance(error, NoConnectButton):
                    graph.unconnectable.add(page_of(route))
            else:
                graph.entry, graph.connect_labels = route, set(driver.tab.user.connect_labels)
                await journey.fund()
                await journey.save(())
                return
    if not isinstance(refusal, NotConnected):
        raise AppUnreachable(f"No page was reached. {refusal or 'All are to be avoided.'}")
    raise NotConnected(f"{refusal} If the app has no wallet, set `wallet = false` in the config.")
