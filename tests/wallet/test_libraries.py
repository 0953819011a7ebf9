"""Ordinary pages built on each wallet library, which know nothing of us."""

from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from tests.support.npm import npm_project
from tests.support.servers import folder_app, serve
from web3sentinel import Wallet, connect

pytestmark = pytest.mark.slow

RECIPIENT = "0x000000000000000000000000000000000000dEaD"
PATIENCE_MS = 30_000


@pytest.fixture(scope="module")
def pages_url():
    with serve(folder_app(npm_project("tests/apps/libraries") / "dist")) as url:
        yield url


@pytest.fixture
def open_library(visit, pages_url, chain, away, token):
    query = urlencode({"home": chain.url, "away": away.url, "token": token})
    return lambda name, **options: visit(
        url=f"{pages_url}/{name}.html?{query}", chains=[chain, away], **options
    )


def press(dapp, label):
    dapp.page.get_by_role("button", name=label, exact=True).click()


def shows(dapp, **texts):
    for name, text in texts.items():
        expect(dapp.page.locator(f"#{name}")).to_have_text(text, timeout=PATIENCE_MS)
    assert dapp.page.inner_text("#error") == ""


@pytest.mark.parametrize("persona", ["metamask", "rabby"])
@pytest.mark.parametrize("library", ["wagmi", "viem", "ethers", "web3", "rainbowkit"])
def test_connect_sign_send_switch_and_disconnect(open_library, chain, library, persona):
    dapp = open_library(library, persona=persona, connected=False)
    wallet = dapp.wallet

    connect(dapp.page, timeout=PATIENCE_MS / 1000)
    shows(dapp, account=wallet.address, chain="31337")
    expect(dapp.page.get_by_role("dialog")).to_have_count(0, timeout=PATIENCE_MS)  # no QR code

    press(dapp, "Sign")
    shows(dapp, result=f"signed by {wallet.address}")

    press(dapp, "Send")
    shows(dapp, result="success")
    assert chain.balance(RECIPIENT) == 10**18

    press(dapp, "Switch")
    shows(dapp, chain="31338")
    assert wallet.chain_id == 31338

    press(dapp, "Disconnect")
    shows(dapp, account="")
    assert dapp.ask("eth_accounts") == []


@pytest.mark.parametrize("library", ["viem", "ethers"])
def test_a_custom_error_is_decoded(open_library, library):
    dapp = open_library(library)
    press(dapp, "Connect")
    shows(dapp, account=dapp.wallet.address)
    press(dapp, "Overdraw")
    shows(dapp, result=f"ERC20InsufficientBalance({dapp.wallet.address},0,5)")


def test_viem_falls_back_to_single_sends_where_there_is_no_batching(open_library, chain):
    dapp = open_library("viem", persona="rabby")
    press(dapp, "Connect")
    shows(dapp, account=dapp.wallet.address)
    press(dapp, "Batch")
    shows(dapp, result="success in 2 transactions")
    sends = [(r.method, r.error_code) for r in dapp.wallet.requests if "_send" in r.method]
    assert sends == [("wallet_sendCalls", -32601), *[("eth_sendTransaction", None)] * 2]
    assert chain.balance(RECIPIENT) == 3


def test_wagmi_reaches_only_the_wallet_that_is_chosen(open_library):
    owner_of_the_global, chosen = Wallet(), Wallet(persona="rabby")
    dapp = open_library("wagmi", wallets=[owner_of_the_global, chosen])
    connect(dapp.page, wallet=chosen, timeout=PATIENCE_MS / 1000)
    shows(dapp, account=chosen.address)
    assert owner_of_the_global.requests == []
