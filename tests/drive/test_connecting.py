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
