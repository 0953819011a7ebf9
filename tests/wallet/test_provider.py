"""What a page sees of the provider: discovery, the legacy surface, and awkward places to live in."""

import re

import pytest

from tests.support.provider import PAGE, Provider
from web3sentinel import Wallet

DISCOVER = """() => {
  window.found = [];
  addEventListener("eip6963:announceProvider", ({ detail }) => found.push(detail));
  dispatchEvent(new Event("eip6963:requestProvider"));
  return found.map(({ info }) => info);
}"""
STRICT = "default-src 'none'; script-src 'unsafe-inline'; require-trusted-types-for 'script'"


@pytest.fixture(scope="module")
def dapp(visiting):
    with visiting() as visit:
        yield visit


@pytest.mark.parametrize(
    ("persona", "name", "rdns", "version"),
    [("metamask", "MetaMask", "io.metamask", "MetaMask/v"), ("rabby", "Rabby Wallet", "io.rabby", "Rabby/")],
)
def test_announcement_and_flags(visit, persona, name, rdns, version):
    dapp = visit(persona=persona)
    (info,) = dapp.page.evaluate(DISCOVER)
    assert (info["name"], info["rdns"]) == (name, rdns)
    assert re.fullmatch(r"[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}", info["uuid"])
    assert info["icon"].startswith("data:image")
    facts = "[found[0].provider === ethereum, Object.isFrozen(found[0]), !Object.isFrozen(found[0].info)]"
    assert dapp.page.evaluate(facts) == [True] * 3
    is_rabby = persona == "rabby"
    flags = "[ethereum.isMetaMask, 'isRabby' in ethereum, window.rabby === ethereum]"
    assert dapp.page.evaluate(flags) == [True, is_rabby, is_rabby]
    shim = "[web3.currentProvider === ethereum, '__isMetaMaskShim__' in web3]"
    assert dapp.page.evaluate(shim) == [True, not is_rabby]
    assert dapp.ask("web3_clientVersion").startswith(version)
    dapp.page.reload()
    assert dapp.page.evaluate(DISCOVER)[0]["uuid"] != info["uuid"]


def test_two_wallets_are_apart(visit):
    metamask, rabby = Wallet(), Wallet(persona="rabby")
    dapp = visit(wallets=[metamask, rabby])
    assert len({info["uuid"] for info in dapp.page.evaluate(DISCOVER)}) == 2
    assert dapp.page.evaluate("found[0].provider === ethereum")
    accounts = dapp.page.evaluate("found[1].provider.request({ method: 'eth_requestAccounts' })")
    assert accounts == [rabby.address.lower()]
    assert (dapp.ask("eth_accounts"), dapp.events(), metamask.requests) == ([], [], [])
    assert dapp.code("personal_sign", "hello", rabby.address) == 4100


def test_loading_emits_only_connect(dapp):
    assert dapp.on_load == [["connect", {"chainId": "0x7a69"}]]


@pytest.mark.parametrize(
    "given",
    [
        "undefined",
        "[]",
        "'eth_chainId'",
        "{method: ''}",
        "{method: 'a', params: null}",
        "{method: 'a', params: 1}",
    ],
)
def test_a_request_of_the_wrong_shape(dapp, given):
    assert dapp.page.evaluate(f"ethereum.request({given}).catch((error) => error.code)") == -32600


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("(({ request }) => request({ method: 'net_version' }))(ethereum)", "31337"),
        ("ethereum.request({ method: 'nope' }).catch((e) => [e instanceof Error, e.code])", [False, -32601]),
        ("ethereum.enable()", ["ME"]),
        ("ethereum.send('eth_coinbase', []).then(({ jsonrpc, result }) => [jsonrpc, result])", ["2.0", "ME"]),
        ("ethereum.send({ id: 7, jsonrpc: '2.0', method: 'eth_accounts' }).result", ["ME"]),
        ("ethereum.send({ method: 'net_version' }).result", "31337"),
        ("try { ethereum.send({ method: 'eth_blockNumber' }) } catch { 'threw' }", "threw"),
        (
            "new Promise((done) => ethereum.send({ id: 7, method: 'eth_chainId' }, (...all) => done(all)))",
            [None, {"id": 7, "jsonrpc": "2.0", "result": "0x7a69"}],
        ),
        (
            "new Promise((done) => ethereum.sendAsync({ method: 'nope' }, (error) => done(error.code)))",
            -32601,
        ),
        (
            """new Promise((done) => ethereum.sendAsync([{ method: 'net_version' }, { method: 'nope' }],
               (error, [good, bad]) => done([error, good.result, bad.error.code])))""",
            [None, "31337", -32601],
        ),
        ("[ethereum.selectedAddress, ethereum.chainId, ethereum.networkVersion]", ["ME", "0x7a69", "31337"]),
        ("ethereum.isConnected()", True),
        ("ethereum._metamask.requestBatch([{ method: 'net_version' }]).then(([one]) => one.result)", "31337"),
        ("delete ethereum.request, typeof ethereum.request", "function"),
        ("{ const own = ethereum; ethereum = 1; const seen = ethereum; ethereum = own; seen }", 1),
        (
            """{ const heard = [], third = () => heard.push(3);
                 ethereum.once('x', () => heard.push(2)).on('x', third)
                   .prependListener('x', () => heard.push(1));
                 ethereum.emit('x'); ethereum.off('x', third).emit('x');
                 [heard, ethereum.listenerCount('x'), ethereum.removeAllListeners('x').listeners('x')] }""",
            [[1, 2, 3, 1], 1, []],
        ),
    ],
)
def test_legacy_surface(dapp, script, expected):
    assert str(dapp.page.evaluate(script)).replace(dapp.me, "ME") == str(expected)


@pytest.mark.parametrize("by", ["header", "meta tag"])
def test_a_strict_content_security_policy_stays_strict(visit, site, by):
    meta = f'<meta http-equiv="Content-Security-Policy" content="{STRICT}">' if by == "meta tag" else ""
    headers = {"Content-Security-Policy": STRICT} if by == "header" else None
    dapp = visit(url=site(meta + PAGE, headers=headers), connected=False)
    assert dapp.ask("eth_requestAccounts") == [dapp.me]
    assert dapp.page.evaluate("fetch('/').then(() => 'fetched', () => 'refused')") == "refused"


def test_frames(visit, site):
    other = site(PAGE).replace("127.0.0.1", "localhost")
    frames = f"""<iframe name=own src=/own></iframe><iframe name=other src={other}></iframe>
        <iframe name=sandboxed sandbox=allow-scripts src=/own></iframe>"""
    dapp = visit(url=site({"/": PAGE + frames, "/own": PAGE}))
    assert Provider(dapp.page.frame("own")).ask("eth_accounts") == [dapp.me]
    for name in ("other", "sandboxed"):
        stranger = Provider(dapp.page.frame(name))
        assert stranger.ask("eth_chainId") == "0x7a69"
        assert stranger.code("eth_requestAccounts") == 4001
        assert stranger.ask("eth_accounts") == stranger.ask("wallet_getPermissions") == []
        assert stranger.code("personal_sign", "hello", dapp.me) == 4100
        assert stranger.code("eth_sendTransaction", dapp.payment()) == 4100

    embedded = Provider(dapp.page.frame("other"))
    with dapp.wallet.expect_request() as asked:
        embedded.start("eth_requestAccounts")
    asked.value.approve()
    assert embedded.ask("eth_requestAccounts") == [dapp.me]


def test_the_wallet_works_under_a_fake_clock(visit):
    dapp = visit()
    dapp.page.clock.install()
    dapp.page.clock.pause_at("2040-01-01")
    signed = dapp.start("personal_sign", "hello", dapp.me)
    assert "result" in signed()


def test_a_request_made_offline_is_answered_once_back_online(visit):
    dapp = visit()
    dapp.page.context.set_offline(True)
    signed = dapp.start("personal_sign", "hello", dapp.me)
    dapp.page.context.set_offline(False)
    assert "result" in signed()


def test_losing_the_wallet_fails_requests_and_says_so(visit):
    dapp = visit(approve="manual")
    with dapp.wallet.expect_request():
        signed = dapp.start("personal_sign", "hello", dapp.me)
    dapp.sentinel.close()
    assert signed()["error"]["code"] == 4900
    assert dapp.events() == [["disconnect", 1011]]
    assert dapp.wallet.held == []


def test_the_browser_tells_nobody_about_a_form(visit, site):
    dapp = visit(url=site("<form><input name=email><input name=name><input name=city></form>"))
    dapp.page.fill("[name=email]", "a@example.com")
    dapp.page.wait_for_timeout(1000)
    assert "autofill" not in str(dapp.timeline)
