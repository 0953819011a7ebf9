"""`connect` and `type_text` on pages whose code comes after their HTML."""

import pytest
from playwright.sync_api import expect

from tests.support.npm import npm_project
from tests.support.servers import folder_app, serve
from web3sentinel import Sentinel, connect, type_text
from web3sentinel.errors import NotConnected, StepFailed

pytestmark = pytest.mark.slow
LATE_HANDLER = """<button id="order">Place order</button><button id="connect">Connect</button><p></p>
<script>
  let orders = 0;
  document.querySelector("#order").onclick = () => orders++;
  const connect = async () => {
    await ethereum.request({ method: "wallet_requestPermissions", params: [{ eth_accounts: {} }] });
    document.querySelector("p").textContent = ethereum.selectedAddress;
  };
  const button = document.querySelector("#connect");
  %s
</script>"""
WIRINGS = {
    "late": "setTimeout(() => (button.onclick = connect), 1500)",
    "late, delegated": """setTimeout(() => {
      document.addEventListener("click", (event) => event.target === button && connect()) }, 1500)""",
    "deaf at first": """let ready; button.onclick = () => ready && connect();
      setTimeout(() => (ready = true), 1500)""",
}


@pytest.fixture
def sentinel(worker_chain):
    with Sentinel(worker_chain) as started:
        yield started


@pytest.fixture
def tab(sentinel, chromium):
    with sentinel.new_context(chromium) as context:
        yield context.new_page()


@pytest.fixture
def react(tab):
    """A server-rendered React page that has not hydrated."""
    with serve(folder_app(npm_project("tests/apps/libraries") / "dist")) as url:
        tab.goto(f"{url}/hydration.html")
        yield tab


def approvals(sentinel):
    return [request.outcome for request in sentinel.wallet.requests]


@pytest.mark.parametrize("wiring", WIRINGS)
def test_a_connect_button_that_gets_its_handler_late(tab, sentinel, site, wiring):
    tab.goto(site(LATE_HANDLER % WIRINGS[wiring]))
    connect(tab)
    expect(tab.locator("p")).to_have_text(sentinel.wallet.address.lower())
    assert approvals(sentinel) == ["answered"]
    assert tab.evaluate("orders") == 0


def test_a_connect_button_that_never_works(tab, site):
    tab.goto(site(LATE_HANDLER % "button.onclick = () => {}"))
    with pytest.raises(NotConnected, match=r'never asked the wallet to connect\. Clicked: "Connect"'):
        connect(tab, timeout=2)
    assert tab.evaluate("orders") == 0


def test_connecting_before_react_hydrates(react, sentinel):
    react.evaluate("setTimeout(hydrate, 1500)")
    connect(react)
    expect(react.locator("#account")).to_have_text(sentinel.wallet.address.lower())
    assert approvals(sentinel) == ["answered"]


@pytest.mark.parametrize("filled_early", [False, True])
def test_typing_before_react_hydrates(react, filled_early):
    field = react.get_by_label("Size")
    if filled_early:
        field.fill("12.5")
    react.evaluate("setTimeout(hydrate, 1500)")
    type_text(field, "12.5")
    react.get_by_role("button", name="Place order").click()
    expect(react.locator("output")).to_have_text("size: 12.5")


def test_a_wallets_entry_that_only_chooses_it(tab, sentinel, site):
    choose = '<button onclick="chosen = ethereum">Use MetaMask</button>'
    tab.goto(site(choose + '<button onclick="window.chosen?.enable()">Connect</button>'))
    connect(tab)
    assert approvals(sentinel) == ["answered"]


def test_typing_into_a_field_that_each_key_replaces(tab, site):
    tab.goto(site("""<input oninput="this.replaceWith(this.cloneNode())">"""))
    type_text(tab.locator("input"), "12.5")
    assert tab.input_value("input") == "12.5"


def test_a_field_that_does_not_keep_the_text(tab, site):
    tab.goto(site("""<input maxlength="2">"""))
    with pytest.raises(StepFailed, match='does not keep the text: it holds "12"'):
        type_text(tab.locator("input"), "1234")
