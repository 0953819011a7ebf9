"""A control that has nothing to do with the wallet drops the connection."""

from collections.abc import AsyncIterator
from urllib.parse import urlsplit

from web3sentinel.check.rule import Violation, rule
from web3sentinel.check.scene import Scene
from web3sentinel.page import wording
from web3sentinel.page.screen import Screen
from web3sentinel.page.texts import shape
from web3sentinel.records.steps import Click, Select, Submit, quoted
from web3sentinel.records.timeline import WalletRequest

RECONNECT_SECONDS = 3.0
_SWITCHING = ("wallet_switchEthereumChain", "wallet_addEthereumChain")
_ABOUT_THE_WALLET = wording.words(
    wording.LEAVE.pattern,
    r"wallet|account|network|chain|exit|lock|leave|0x\w+",
    r"provider|connector|injected|window\.ethereum|metamask|rabby",
)


@rule("connection-lost", "medium")
async def connection_lost(scene: Scene) -> AsyncIterator[Violation]:
    moment, control = scene.last, scene.last.control
    if not isinstance(moment.step, Click | Select | Submit) or not moment.accounts:
        return
    if not control or not control.name or control.is_field or _ABOUT_THE_WALLET.search(control.name):
        return
    if control.href or (scene.attempt and not scene.attempt.undisturbed):
        return
    if any(request.method in _SWITCHING for request in scene.timeline.of(WalletRequest, since=moment.at)):
        return
    address = moment.accounts[0]

    def is_disconnected(screen: Screen) -> bool:
        return scene.asks_to_connect(screen) and not screen.shows_address(address)

    if (
        scene.asks_to_connect(moment.before)
        or urlsplit(moment.before.url).path != urlsplit(moment.after.url).path
    ):
        return
    # The drop may follow a moment after the click.
    await scene.watch(is_disconnected, 0.3, paced=False)
    if await scene.lasting(is_disconnected, RECONNECT_SECONDS):
        yield Violation(
            title=f"{quoted(control.name)} disconnects the wallet",
            expected="The wallet stays connected.",
            actual="The page asks to connect again.",
            control=control.name,
            mark=control.ref,
            subject=shape(control.name),
            scope="site",
        )
