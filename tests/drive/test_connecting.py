"""Connecting, on pages whose ways to a wallet stay on screen afterwards."""

import pytest

from web3sentinel import Sentinel, Wallet, connect

pytestmark = pytest.mark.slow
PAGE = """<button>Use MetaMask</button><button>Sign in with Ethereum</button><p></p><script>
  pressed = [];
  onclick = async ({ target }) => {
    pressed.push(target.textContent);
    [document.querySelector("p").textContent] = await ethereum.request({ method: "eth_accounts" });
  };
</script>"""


def test_a_returning_user_who_is_greeted_presses_nothing_more(chain, chromium, site, cleanup):
    sentinel = cleanup.enter_context(Sentinel(chain, wallet=Wallet(connected=True)))
    page = sentinel.new_page(chromium)
    cleanup.callback(page.context.close)
    page.goto(site(PAGE))
    connect(page)
    assert page.inner_text("p").lower() == sentinel.wallet.address.lower()
    assert page.evaluate("pressed") == ["Use MetaMask"]


DIALOGS = """<button id="open">Connect wallet</button><p>%s</p>
<dialog id="terms">
  <button onclick="terms.close()">Close</button>
  <button onclick="terms.close(), cards.showModal()">I confirm all of the above</button>
</dialog>
<dialog id="cards">
  <div><p>WalletConnect</p><button>Connect</button></div>
  <div><p>MetaMask</p><button id="ours">Connect</button></div>
  <button onclick="cards.close()">Cancel</button>
</dialog><script>
  document.querySelector("#open").onclick = () => terms.showModal();
  ours.onclick = async () => {
    [window.account] = await ethereum.request({ method: "eth_requestAccounts" });
    cards.close();
    document.querySelector("#open").remove();
  };
</script>"""


ONBOARDING = """<button id="open">Connect wallet</button>
<dialog id="setup">Create your trading account. <button id="go">Continue</button></dialog><script>
  const accounts = (method) => ethereum.request({ method });
  document.querySelector("#open").onclick = async () => {
    [window.account] = await accounts("eth_accounts");
    if (!account) [window.account] = await accounts("eth_requestAccounts");
    setup.showModal();
  };
  go.onclick = () => ethereum.request({ method: "eth_sendTransaction", params: [{ from: account }] });
</script>"""


@pytest.fixture
def user(chain, chromium, cleanup):
    sentinel = cleanup.enter_context(Sentinel(chain))
    page = sentinel.new_page(chromium)
    cleanup.callback(page.context.close)
    return page, sentinel.wallet


@pytest.mark.parametrize("text", ["", "Created by {address}"], ids=["plain", "with the user's address"])
def test_new_and_returning_users_go_through_terms_and_a_list_of_cards(user, site, text):
    page, wallet = user
    url = site(DIALOGS % text.format(address=wallet.address))
    for _ in range(2):
        page.goto(url)
        connect(page)
        assert page.evaluate("window.account") == wallet.address.lower()


def test_a_dialog_that_follows_connecting_is_left_to_the_user(user, site):
    page, wallet = user
    url = site(ONBOARDING)
    for _ in range(2):
        page.goto(url)
        connect(page)
        assert page.is_visible("dialog")
    assert "eth_sendTransaction" not in [request.method for request in wallet.requests]
