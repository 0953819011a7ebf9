"""Contracts that we did not write: Uniswap V2, deployed on one anvil and traded on a fork of it."""

from types import SimpleNamespace

import pytest

from tests.support.contracts import DEPLOYER, artifact, deploy, logged_node
from web3sentinel import Anvil, RemoteChain, Sentinel, Wallet, expect_wallet
from web3sentinel.chain.policy import is_send

pytestmark = pytest.mark.slow

ETHER = 10**18
TOKEN_RESERVE, ETHER_RESERVE = 200_000 * ETHER, 100 * ETHER
FOREVER = 2**40

PAGE = """<title>Swap</title>
<button onclick="send(window.transaction)">Send</button>
<script>
  async function send(transaction) {
    const [from] = await ethereum.request({method: "eth_requestAccounts"});
    await ethereum.request({method: "eth_sendTransaction", params: [{from, ...transaction}]}).catch(() => {});
  }
</script>"""


def amount_out(paid, reserve_in, reserve_out):
    return paid * 997 * reserve_out // (reserve_in * 1000 + paid * 997)


@pytest.fixture(scope="module")
def uniswap():
    with Anvil() as first:
        weth = deploy(first, "@uniswap/v2-periphery/build/WETH9")
        token = deploy(first, "@uniswap/v2-periphery/build/ERC20", TOKEN_RESERVE)
        factory = deploy(first, "@uniswap/v2-core/build/UniswapV2Factory", DEPLOYER)
        router = deploy(first, "@uniswap/v2-periphery/build/UniswapV2Router02", factory, weth)
        first.transact(token, "approve", router, TOKEN_RESERVE, sender=DEPLOYER)
        liquidity = (token, TOKEN_RESERVE, 0, 0, DEPLOYER, FOREVER)
        first.transact(router, "addLiquidityETH", *liquidity, sender=DEPLOYER, value=ETHER_RESERVE)
        abi = artifact("@uniswap/v2-periphery/build/UniswapV2Router02")["abi"]
        encode = first.web3.eth.contract(abi=abi).encode_abi
        yield SimpleNamespace(node=first, weth=weth, token=token, router=router, encode=encode)


@pytest.fixture
def open_page(chromium, site, cleanup):
    def start(chain, wallet):
        sentinel = cleanup.enter_context(Sentinel(chain, wallet=wallet))
        page = cleanup.enter_context(sentinel.new_context(chromium)).new_page()
        page.goto(site(PAGE))

        def send(to, data, value=0):
            page.evaluate("sent => window.transaction = sent", {"to": to, "data": data, "value": hex(value)})
            page.get_by_role("button").click()

        return send

    return start


def test_swaps_on_a_fork_read_right_and_never_reach_the_first_node(uniswap, open_page, cleanup):
    url, methods = cleanup.enter_context(logged_node(uniswap.node.url))
    height = uniswap.node.rpc("eth_blockNumber")
    fork, wallet = Anvil(fork_url=url, fund={uniswap.token: "2000"}), Wallet()
    send = open_page(fork, wallet)
    to_wallet = (wallet.address, FOREVER)
    sell = [2000 * ETHER, 98 * ETHER // 100, [uniswap.token, uniswap.weth], *to_wallet]

    send(uniswap.token, f"0x095ea7b3{int(uniswap.router, 16):064x}{2**256 - 1:064x}")
    expect_wallet(wallet).to_have_last_request("approve unlimited TT to 0x", outcome="mined")

    send(uniswap.router, uniswap.encode("swapExactTokensForETH", sell))
    proceeds = amount_out(2000 * ETHER, TOKEN_RESERVE, ETHER_RESERVE)
    expect_wallet(wallet).to_have_last_request("swap 2000 TT for at least 0.98 ETH", outcome="mined")
    expect_wallet(wallet).to_have_balance_changes({"TT": "-2000", "ETH": proceeds})
    expect_wallet(wallet).to_have_emitted("Swap", {"to": uniswap.router})

    buy = [ETHER, [uniswap.weth, uniswap.token], *to_wallet]
    send(uniswap.router, uniswap.encode("swapETHForExactTokens", buy), value=ETHER)
    expect_wallet(wallet).to_have_last_request("swap at most 1 ETH for 1 TT", outcome="mined")
    cost = (ETHER_RESERVE - proceeds) * ETHER * 1000 // ((TOKEN_RESERVE + 1999 * ETHER) * 997) + 1
    expect_wallet(wallet).to_have_balance_changes({"TT": "1", "ETH": -cost})  # the rest was refunded

    assert "eth_getStorageAt" in methods
    assert not any(map(is_send, methods))
    assert uniswap.node.rpc("eth_blockNumber") == height
    assert uniswap.node.balance(wallet.address, uniswap.token) == 0


def test_a_blocked_swap_says_what_it_would_have_done(uniswap, open_page):
    wallet = Wallet()
    send = open_page(RemoteChain(uniswap.node.url), wallet)

    def buy(at_least):
        terms = [at_least, [uniswap.weth, uniswap.token], wallet.address, FOREVER]
        send(uniswap.router, uniswap.encode("swapExactETHForTokens", terms), value=ETHER)

    buy(1)
    expect_wallet(wallet).to_have_last_request(action="swapExactETHForTokens", outcome="blocked")
    bought = amount_out(ETHER, ETHER_RESERVE, TOKEN_RESERVE)
    expect_wallet(wallet).to_have_balance_changes({"ETH": "-1", "TT": bought}, simulated=True)
    with pytest.raises(AssertionError, match="only simulated"):
        expect_wallet(wallet).to_have_balance_changes({"ETH": "-1", "TT": bought}, timeout=0)

    buy(bought + 1)
    expect_wallet(wallet).to_have_last_request(outcome="blocked", revert_reason="INSUFFICIENT_OUTPUT_AMOUNT")


def test_a_watch_only_wallet_acts_as_its_address_on_a_fork(uniswap, open_page):
    whale = "0x" + "77" * 20
    fork, wallet = Anvil(fork_url=uniswap.node.url), Wallet(watch=whale)
    send = open_page(fork, wallet)
    send(uniswap.weth, "0xd0e30db0", value=ETHER)
    expect_wallet(wallet).to_have_balance_changes({"ETH": "-1", "WETH": "1"})
    assert fork.balance(whale, uniswap.weth) == ETHER
