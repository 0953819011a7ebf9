"""What the guard costs a page, and what it spares a node."""

import statistics
from functools import partial

from bench.rows import Row, medians, milliseconds
from web3sentinel import RemoteChain, Sentinel


def modules(stage, rounds):
    """Both sides use the same browser, so only the guard, the wallet and the timeline differ."""
    openers = {"ours": partial(stage.sentinel.new_page, stage.browser), "plain": stage.browser.new_page}
    warm = {name: [] for name in openers}

    def load(page):
        taken = milliseconds(page.goto, f"{stage.app}/modules/", timeout=120_000)
        assert page.evaluate("loaded") == 500
        return taken

    def cold_then_warm(name):
        page = openers[name]()
        page.goto(stage.app)  # so that starting the renderer is not counted
        cold = load(page)
        page.goto(stage.app)
        warm[name].append(load(page))
        page.context.close()
        return cold

    cold = medians({name: partial(cold_then_warm, name) for name in openers}, rounds)
    yield Row("500 modules, cold", cold["ours"], cold["plain"], "no guard", 1.25)
    ours, plain = (statistics.median(times[1:]) for times in warm.values())
    yield Row("500 modules, warm", ours, plain, "no guard", 1.25)


def reads(stage, rounds):
    with Sentinel(RemoteChain(f"{stage.app}/node")) as sentinel:
        page = sentinel.new_page(stage.browser)
        page.goto(stage.app)
        counts = medians(
            {by: partial(page.evaluate, f"reaching('{by}')") for by in ("wallet", "fetch")}, rounds
        )
        page.context.close()
    for by, count in counts.items():
        yield Row(f"200 identical reads at once, by {by}", count, 1, "one reaching the node", 1, "calls")
