import re
import tomllib
from decimal import Decimal

import pytest

from tests.support.contracts import DEPLOYER, artifact, deploy
from web3sentinel import (
    Anvil,
    RemoteChain,
    Sentinel,
    expect_chain,
    expect_download,
    expect_figure,
    expect_wallet,
)
from web3sentinel.core import finish
from web3sentinel.drive.driver import Driver
from web3sentinel.errors import UsageError
from web3sentinel.records.steps import Flow

pytestmark = pytest.mark.slow

BOB = "0x" + "b0" * 20
PAGE = """<meta charset="utf-8"><title>Figures</title>
<p id="figure">$2,000.00</p>
<dl><dt>Price impact</dt><dd>0.3%</dd><dt>Price</dt><dd>$2,000.00</dd><dt>Empty</dt><dd>—</dd></dl>
<p>Mark: 2.000,00 USD</p>
<p><b>Index</b> 2K</p>
<table><thead><tr><th>Size<th>Entry</thead><tr><td>5<td>$2,000</table>
<a download="trades-2031.csv" href="data:text/csv,%EF%BB%BFside,size%0D%0Along,5%0D%0A">Export</a>"""


@pytest.fixture(scope="module")
def deployed():
    with Anvil(fund={"USDC": "100"}) as chain:
        chain.decoder.learn_address("usdc", deploy(chain, "TestUSDC", 0))
        chain.decoder.learn_address("oracle", deploy(chain, "PriceOracle", 2000 * 10**8))
        chain.decoder.learn_address("owner", DEPLOYER)
        chain.decoder.learn_abi(artifact("PriceOracle")["abi"])
        yield chain


@pytest.fixture
def sentinel(deployed):
    with deployed.snapshot(), Sentinel(deployed) as sentinel:
        yield sentinel


@pytest.fixture
def tab(sentinel, chromium, site):
    with sentinel.new_context(chromium) as context:
        page = context.new_page()
        page.goto(site({"/": PAGE, "/api": '{"rows": [{"price": 2000.004, "name": "x"}]}'}))
        yield page


def fails(*lines):
    return pytest.raises(AssertionError, match="(?s)" + ".*".join(map(re.escape, lines)))


def pay_later(page, sentinel, raw):
    data = f"0xa9059cbb{int(BOB, 16):064x}{raw:064x}"
    page.evaluate(
        """sent => void setTimeout(async () => {
          const [from] = await ethereum.request({method: "eth_requestAccounts"});
          await ethereum.request({method: "eth_sendTransaction", params: [{from, ...sent}]});
        }, 200)""",
        {"to": sentinel.chain.address("usdc"), "data": data},
    )


def test_wallet_and_chain_assertions_wait_and_show_both_sides(tab, sentinel):
    wallet, chain = expect_wallet(sentinel.wallet), expect_chain(sentinel.chain)
    with fails("Actual:   there has been none"):
        wallet.to_have_balance_changes({}, timeout=0)
    pay_later(tab, sentinel, 2_500_000)

    wallet.to_have_balance_changes({"USDC": "-2.5"})
    wallet.to_have_balance_changes({"usdc": "-2.4", "ETH": 0}, tolerance="0.1")
    wallet.to_have_last_request(re.compile("^transfer 2.5 USDC"), arguments={"to": BOB}, outcome="mined")
    wallet.to_have_emitted("Transfer", {"to": BOB, "value": 2_500_000})
    chain.to_have_emitted("Transfer", {"to": BOB}, contract="usdc")
    chain.to_have_balance(BOB, "2.5", "USDC")

    with fails("Expected: -2.500001 USDC\n  Actual:   -2.5 USDC"):
        wallet.to_have_balance_changes({"USDC": "-2.500001"}, timeout=0)
    with fails("Expected: no change\n  Actual:   -2.5 USDC"):
        wallet.to_have_balance_changes({}, timeout=0)
    with fails("No DAI was moved"):
        wallet.to_have_balance_changes({"DAI": "-2.5"}, timeout=0)
    with fails("Expected: {'action': 'approve'}\n  Actual:   {'action': 'transfer'}"):
        wallet.to_have_last_request(action="approve", timeout=0)
    with fails("Expected: Transfer(value=1)\n  Actual:   Transfer(from=0x", "value=2500000)"):
        wallet.to_have_emitted("Transfer", {"value": 1}, timeout=0)
    with fails("Actual:   none"):
        chain.to_have_emitted("Transfer", contract="oracle", timeout=0)
    with fails("Expected: 3 USDC\n  Actual:   2.5 USDC"):
        chain.to_have_balance(BOB, "3", "USDC", timeout=0)
    with pytest.raises(UsageError):
        wallet.to_have_last_request()


def test_a_figure_against_a_call_an_api_and_a_function(tab, sentinel):
    figure = expect_figure(tab.locator("#figure"))
    figure.to_match_call("oracle", "price", decimals=8)
    figure.to_match_api("/api", "rows.0.price")
    figure.to_equal(lambda: 2 * 10**9, decimals="USDC")
    figure.to_equal("2001", tolerance="0.1%")

    with fails("Expected: 2000.01\n  Actual:   '$2,000.00'"):
        figure.to_equal(Decimal("2000.01"), timeout=0)
    with fails("Expected: 2003 ± 0.1%"):
        figure.to_equal(2003, tolerance="0.1%", timeout=0)
    with fails('there is no "cost". It has price, name'):
        figure.to_match_api("/api", "rows.0.cost", timeout=0)
    with fails("'x' is not a number"):
        figure.to_match_api("/api", "rows.0.name", timeout=0)
    with fails("HTTP 404"):
        figure.to_match_api("/gone", "price", timeout=0)
    with fails("holds 2 numbers: choose one with nth="):
        expect_figure(tab.locator("table")).to_equal(2000, timeout=0)
    expect_figure(tab.locator("table"), nth=1).to_equal(2000)
    with fails("no elements match"):
        expect_figure(tab.locator("#missing")).to_equal(0, timeout=0)

    sentinel.chain.override("oracle", "price", returns="1234.5e8")
    tab.evaluate("void setTimeout(() => figure.textContent = '1.234,50 €', 200)")
    figure.to_match_call("oracle", "price", decimals=8)


def test_a_download(tab):
    with tab.expect_download() as started:
        tab.get_by_text("Export").click()
    download = expect_download(started.value)
    download.to_be("trades-*.csv", holding=re.compile("^side,size\nlong,5$"))
    download.to_be("trades-2031.csv", holding=b"\r\n")
    with fails("Expected: *.pdf\n  Actual:   trades-2031.csv"):
        download.to_be("*.pdf")
    with fails("Expected: 'short'\n  Actual:   'side,size"):
        download.to_be("*.csv", holding="short")


def perform(page, steps, *, patience=10):
    driver = Driver(page, page.url)
    driver.patience = patience
    finish(driver.perform_all(Flow(name="test", **tomllib.loads(f"steps = [{steps}]")).steps))


def test_chain_steps_in_a_flow(tab, sentinel):
    chain, address = sentinel.chain, sentinel.wallet.address
    before = tab.evaluate("Date.now()")
    perform(
        tab,
        """
        {do = "fund", amount = 1},
        {do = "deal", token = "USDC", amount = 50},
        {do = "allowance", token = "USDC", spender = "owner", amount = "7.5"},
        {do = "keeper", on = "PriceUpdated", contract = "usdc", function = "approve", arguments = [
            "$wallet", "$price"], sender = "oracle"},
        {do = "pause_mining"},
        {do = "transact", contract = "oracle", function = "setPrice", arguments = ["3e6"], sender = "owner"},
        {do = "check_call", contract = "oracle", function = "price", returns = "2000e8"},
        {do = "mine"},
        {do = "resume_mining"},
        {do = "check_call", contract = "usdc", function = "allowance", arguments = [
            "oracle", "$wallet"], returns = "3 USDC"},
        {do = "move_time", seconds = 86400, page_clock = true},
        {do = "override", contract = "oracle", function = "price", returns = "2000e8"},
        {do = "check_figure", label = "Price", contract = "oracle", function = "price", decimals = 8},
        {do = "clear_overrides", contract = "oracle"},
        """,
    )
    assert (chain.balance(address), chain.balance(address, "usdc")) == (101 * 10**18, 50 * 10**6)
    assert chain.call("usdc", "allowance", address, "owner") == 7_500_000
    assert chain.call("oracle", "price") == 3 * 10**6
    assert chain.web3.eth.get_block("latest").timestamp == pytest.approx(before / 1000 + 86_400, abs=120)
    tab.reload()
    moved = tab.evaluate("Date.now()")
    assert moved == pytest.approx(before + 86_400_000, abs=120_000)
    tab.wait_for_function("moved => Date.now() > moved", arg=moved)  # and it still runs


def test_a_figure_is_found_by_its_label(tab):
    check = (
        '{{do = "check_figure", label = "{}", contract = "oracle", function = "price", decimals = 8}},'.format
    )
    perform(tab, "".join(map(check, ["price", "Mark", "Index", "Entry"])))
    for label, actual in {
        "Size": "'5'",
        "Empty": "'—'",
        "Price impact": "'0.3%'",
        "Fee": "no elements",
    }.items():
        with fails(f'Could not check that "{label}" agrees with oracle.price()', f"Actual:   {actual}"):
            perform(tab, check(label), patience=0)


def test_a_chain_step_that_fails_says_why(tab):
    with fails("Could not send oracle.setPrice(1) as the wallet: setPrice reverted: NotOwner"):
        perform(tab, '{do = "transact", contract = "oracle", function = "setPrice", arguments = [1]}')
    with fails("it answers 200000000000"):
        perform(tab, '{do = "check_call", contract = "oracle", function = "price", returns = 1}', patience=0)


def test_a_read_only_chain_refuses_to_be_changed(deployed, chromium):
    refusal = pytest.raises(UsageError, match='"mine" needs an anvil')
    with Sentinel(RemoteChain(deployed.url)) as sentinel, sentinel.new_context(chromium) as context, refusal:
        perform(context.new_page(), '{do = "mine"}')
