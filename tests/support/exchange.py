"""Pages on Uniswap's contracts and on a few of our own, with bugs that real dApps have had."""

from contextlib import contextmanager

from tests.support.contracts import DEPLOYER
from tests.support.deployment import SUPPLY, Deployment
from tests.support.npm import ROOT

PAGES = ROOT / "tests/apps/exchange"
_FOREVER = 2**40


@contextmanager
def exchange_app(page, chain, *bugs, named=False):
    """Deploy on a started Anvil, serve one page with those bugs, and yield its URL.

    With `named`, steps can give its tokens by their symbols.
    """
    on = Deployment(chain)
    usdt, oak = on.listed(on.deploy("StrictToken", DEPLOYER, SUPPLY * 10**6)), on.token("OAK")
    factory = on.deploy("@uniswap/v2-core/build/UniswapV2Factory", DEPLOYER)
    router = on.contract("router", "@uniswap/v2-periphery/build/UniswapV2Router02", factory.address, DEPLOYER)
    reserves = {usdt: 40_000 * 10**6, oak: 16_000 * 10**18}
    for token, amount in reserves.items():
        on.send(token.functions.approve(router.address, amount))
    pair = usdt.address, oak.address
    on.send(router.functions.addLiquidity(*pair, *reserves.values(), 0, 0, DEPLOYER, _FOREVER))
    oracle = on.contract("oracle", "PriceOracle", 2_500 * 10**8)
    pawnshop = on.contract("pawnshop", "Pawnshop", usdt.address, oracle.address)
    on.send(usdt.functions.transfer(pawnshop.address, 10**12))
    if page == "broker":
        broker = on.contract("broker", "Broker")
        on.token("ASH")
        for symbol in ("ELM", "FIR"):
            on.stock(on.token(symbol), broker)
    if page == "wrap":
        on.contract("weth", "@uniswap/v2-periphery/build/WETH9")
    on.contract("safekeeping", "Safekeeping")
    on.contract("oak_savings", "Savings", oak.address)
    on.contract("savings", "Savings", usdt.address)
    on.exports["contracts"]["pair"] = factory.functions.getPair(*pair).call()
    on.exports["bugs"] = bugs
    for symbol, token in on.exports["tokens"].items() if named else ():
        chain.decoder.directory.learn(symbol, token["address"])
    with on.serve({"/": PAGES / f"{page}.html", "/exchange.js": PAGES / "exchange.js"}) as url:
        yield url
