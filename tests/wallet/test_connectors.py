"""Ordinary pages built on wagmi's `metaMask()` connector and on Reown AppKit, which know nothing of us."""

from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from tests.support.npm import npm_project
from tests.support.servers import folder_app, serve
from web3sentinel import Anvil, connect

pytestmark = pytest.mark.slow

RECIPIENT = "0x000000000000000000000000000000000000dEaD"
PATIENCE_MS = 30_000
REJECTED = "4001: User rejected the request."


@pytest.fixture(scope="module")
def pages_url():
    with serve(folder_app(npm_project("tests/apps/connectors") / "dist")) as url:
        yield url


@pytest.fixture
def open_page(visit, pages_url, chain, away):
    query = urlencode({"home": chain.url, "away": away.url})
    with away.snapshot():
        yield lambda name, chains=(chain, away), **options: visit(
            url=f"{pages_url}/{name}.html?{query}", chains=list(chains), connected=False, **options
        )


@pytest.fixture
def metamask(open_page):
    """The `metaMask()` page, connected."""
    return connected(open_page("metamask"))


def connected(dapp):
    connect(dapp.page, timeout=PATIENCE_MS / 1000)
    shows(dapp, status="connected", account=dapp.wallet.address, chain="31337")
    return dapp


def press(dapp, label):
    dapp.page.get_by_role("button", name=label, exact=True).click()


def shows(dapp, *, error="", **texts):
    for name, text in (texts | {"error": error}).items():
        expect(dapp.page.locator(f"#{name}")).to_have_text(text, timeout=PATIENCE_MS)


def signs(dapp):
    press(dapp, "Sign")
    shows(dapp, result=f"signed by {dapp.wallet.address}")


def sends(dapp, chain):
    press(dapp, "Send")
    shows(dapp, result="success")
    assert chain.balance(RECIPIENT) == 10**18


def asked(dapp):
    return [(request.method, request.error_code) for request in dapp.wallet.requests]


@pytest.mark.parametrize("persona", ["metamask", "rabby"])
def test_appkit_connects_signs_and_sends(open_page, chain, persona):
    dapp = connected(open_page("appkit", persona=persona))
    signs(dapp)
    sends(dapp, chain)


def test_metamask_connects_by_a_session_signs_and_sends(metamask, chain):
    signs(metamask)
    sends(metamask, chain)
    assert asked(metamask) == [
        ("wallet_createSession", None),
        ("personal_sign", None),
        ("eth_sendTransaction", None),
    ]


def test_metamask_sends_on_the_chain_that_the_page_switches_to(metamask, chain, away):
    press(metamask, "Switch")
    shows(metamask, result="Away", chain="31338")
    assert metamask.wallet.chain_id == 31338
    sends(metamask, away)
    assert chain.balance(RECIPIENT) == 0


def test_metamask_follows_the_user_to_another_chain(metamask, away):
    metamask.wallet.switch_chain(away)
    shows(metamask, chain="31338")
    sends(metamask, away)


def test_metamask_connects_from_a_chain_that_the_page_lacks(open_page, cleanup):
    dapp = open_page("metamask", chains=[cleanup.enter_context(Anvil(chain_id=31339))])
    connect(dapp.page, timeout=PATIENCE_MS / 1000)
    shows(dapp, status="connected", account=dapp.wallet.address, chain="31339")

    press(dapp, "Switch")
    shows(dapp, result="Away", chain="31338")
    assert asked(dapp)[1:] == [("wallet_switchEthereumChain", 4902), ("wallet_addEthereumChain", None)]
    signs(dapp)


def test_metamask_signs_on_a_chain_that_is_not_configured(open_page, chain):
    dapp = connected(open_page("metamask", chains=[chain]))
    dapp.wallet.switch_chain(31338)
    shows(dapp, chain="31338")
    signs(dapp)


def test_metamask_follows_the_user_to_another_account(metamask):
    first = metamask.wallet.address
    metamask.wallet.switch_account(1)
    assert metamask.wallet.address != first
    shows(metamask, account=metamask.wallet.address, chain="31337")
    signs(metamask)


def test_metamask_passes_on_a_rejected_connection(open_page):
    dapp = open_page("metamask")
    dapp.wallet.reject_next()
    press(dapp, "Connect MetaMask")
    shows(dapp, refusal=REJECTED, status="disconnected")
    assert not dapp.wallet.is_connected
    connected(dapp)


@pytest.mark.parametrize("label", ["Sign", "Send"])
def test_metamask_passes_on_a_rejection(metamask, chain, label):
    metamask.wallet.reject_next()
    press(metamask, label)
    shows(metamask, error=REJECTED)
    assert chain.balance(RECIPIENT) == 0
    signs(metamask)


def test_metamask_stays_connected_after_a_reload(metamask, away):
    press(metamask, "Switch")
    shows(metamask, result="Away")
    before = asked(metamask)

    metamask.page.reload()
    shows(metamask, status="connected", account=metamask.wallet.address, chain="31338")
    assert asked(metamask) == before
    sends(metamask, away)
    metamask.wallet.switch_account(1)
    shows(metamask, account=metamask.wallet.address, chain="31338")


@pytest.mark.parametrize("by", ["page", "user"])
def test_metamask_disconnects_and_connects_again(metamask, by):
    if by == "page":
        press(metamask, "Disconnect")
    else:
        metamask.wallet.disconnect()
    shows(metamask, status="disconnected", account="")
    assert metamask.ask("eth_accounts") == []

    signs(connected(metamask))
    assert asked(metamask).count(("wallet_createSession", None)) == 2
