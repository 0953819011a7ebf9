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


@pytest.mark.parametrize("is_returning", [False, True])
def test_it_goes_through_terms_and_a_list_of_cards(chain, chromium, site, cleanup, is_returning):
    sentinel = cleanup.enter_context(Sentinel(chain, wallet=Wallet(connected=is_returning)))
    page = sentinel.new_page(chromium)
    cleanup.callback(page.context.close)
    page.goto(site(DIALOGS % ""))
    connect(page)
    assert page.evaluate("window.account") == sentinel.wallet.address.lower()


def test_an_address_on_the_page_is_no_greeting_while_the_connect_button_stays(chain, chromium, site, cleanup):
    sentinel = cleanup.enter_context(Sentinel(chain))
    page = sentinel.new_page(chromium)
    cleanup.callback(page.context.close)
    url = site(DIALOGS % f"Created by {sentinel.wallet.address}")
    for _ in range(2):
        page.goto(url)
        connect(page)
        assert page.evaluate("window.account") == sentinel.wallet.address.lower()
