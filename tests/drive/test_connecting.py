"""Connecting, on pages whose ways to a wallet stay on screen afterwards."""

import pytest

from web3sentinel import GuardSettings, Sentinel, Wallet, connect
from web3sentinel.errors import NotConnected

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


SLOW_TO_TAKE_IT = """<button>Connect wallet</button><p></p><script>
  document.querySelector("button").onclick = async () => {
    const [account] = await ethereum.request({ method: "eth_requestAccounts" });
    setTimeout(() => (document.querySelector("p").textContent = account), %d);
  };
</script>"""


def test_connect_returns_once_the_app_has_taken_the_account(user, site):
    page, _ = user
    page.goto(site(SLOW_TO_TAKE_IT % 3000))
    connect(page)
    assert page.inner_text("p").startswith("0x")


@pytest.mark.parametrize(
    ("html", "cause"),
    [
        ("<h1>App</h1><script src=/main.js></script>", r"no connect button.*main\.js → 404"),
        ("<button>Get started</button>", 'Clicked, with no request to the wallet: "Get started"'),
        ("<button onclick=missing()>Connect</button>", 'Clicked: "Connect".*missing is not defined'),
    ],
)
def test_the_error_says_what_happened(user, site, html, cause):
    page, _ = user
    page.goto(site(html))
    with pytest.raises(NotConnected, match=cause):
        connect(page)


def test_a_widget_from_another_of_the_apps_origins(chain, chromium, site, cleanup):
    widget = site(SLOW_TO_TAKE_IT % 0).replace("127.0.0.1", "localhost")
    sentinel = cleanup.enter_context(Sentinel(chain, guard=GuardSettings(app_origins=[widget])))
    page = sentinel.new_page(chromium)
    cleanup.callback(page.context.close)
    page.goto(site(f'<iframe src="{widget}"></iframe>'))
    connect(page)
    assert page.frames[1].inner_text("p") == sentinel.wallet.address.lower()


ACCOUNT = """<button id="open">Connect wallet</button>
<dialog id="list">
  <p></p><button id="ours">MetaMask</button><button onclick="list.close()">Close</button>
</dialog>
<script>
  document.querySelector("#open").onclick = () => list.showModal();
  ours.onclick = async () => {
    [document.querySelector("p").textContent] = await ethereum.request({ method: "eth_requestAccounts" });
    ours.textContent = "%s";
    document.querySelector("#open").remove();
  };
</script>"""


@pytest.mark.parametrize(("button", "stays"), [("Copy address", False), ("Sign in", True)])
def test_a_dialog_that_only_shows_the_account_is_closed(chain, chromium, site, cleanup, button, stays):
    page = cleanup.enter_context(Sentinel(chain)).new_page(chromium)
    cleanup.callback(page.context.close)
    page.goto(site(ACCOUNT % button))
    connect(page)
    assert page.evaluate("list.open") is stays
