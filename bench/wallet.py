"""The wallet against its peers."""

from functools import partial

from bench.rows import Row, medians, milliseconds
from bench.stage import PEERS, Ours
from web3sentinel.drive import sentinel as launching
from web3sentinel.process.toolchain import find_browser

_CALLS = [
    ("eth_chainId", "inTurn", 0.1),
    ("eth_accounts", "inTurn", 0.1),
    ("personal_sign", "inTurn", 0.8),
    ("eth_getBalance", "inTurn", 0.8),
    ("personal_sign", "atOnce", 0.5),
    ("eth_getBalance", "atOnce", 0.5),
]
_MANNERS = {"inTurn": "one at a time", "atOnce": "100 at once"}


def calls(stage, rounds):
    with stage.peers() as peers:
        sides = [Ours("ours", partial(stage.sentinel.new_page, stage.browser), stage.app), *peers]
        for side in sides:
            side.open()
            side.evaluate("connect()")
        for method, manner, target in _CALLS:
            times = medians({s.name: partial(s.evaluate, f"{manner}('{method}')") for s in sides}, rounds)
            yield _against_the_faster(f"{method}, {_MANNERS[manner]}", times["ours"], times, target)
        for side in sides:
            side.close()


def contexts(stage, rounds):
    """New context, connect, sign and a mined send."""
    sentinel, browser = stage.sentinel, stage.browser
    ours = [
        Ours("new_page", lambda: sentinel.new_page(browser), stage.app),
        Ours("new_context", lambda: sentinel.new_context(browser).new_page(), stage.app),
    ]
    lean = {
        "executablePath": str(launching._LEAN_CHROMIUM),
        "args": [f"--web3sentinel-browser={find_browser(stage.chromium.executable_path)}"],
    }
    with stage.peers() as peers, stage.peers(**lean) as lean_peers:
        sides = {side.name: partial(_journey, side) for side in [*ours, *peers]}
        times = medians(sides | {peer: partial(_journey, peer) for peer in lean_peers}, rounds)
    for side in ours:
        yield _against_the_faster(f"Context to mined send, by {side.name}", times[side.name], times, 1.2)
    lean_times = {peer.name: times[peer] for peer in lean_peers}
    yield _against_the_faster("  new_page, if peers launch as we do", times["new_page"], lean_times, None)


def _journey(side):
    taken = milliseconds(side.open) + milliseconds(side.evaluate, "journey()")
    side.close()
    return taken


def _against_the_faster(work, ours, times, target):
    faster = min(PEERS, key=times.get)
    return Row(work, ours, times[faster], faster, target)
