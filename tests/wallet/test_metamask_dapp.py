"""MetaMask's own test dApp, as published."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.metamask import metamask_dapp_folder
from tests.support.provider import until
from tests.support.servers import folder_app, serve
from web3sentinel import connect

pytestmark = pytest.mark.slow

SIGNATURE = re.compile("0x[0-9a-f]{130}")
ADDRESS = re.compile("0x[0-9a-fA-F]{40}")


def shown(dapp, name, text):
    element = dapp.page.locator(f"#{name}")
    expect(element).to_contain_text(text, ignore_case=True, timeout=30_000)
    return element.inner_text()


def mined(dapp, button):
    """Press the button, and return the transaction that it sends."""
    with dapp.wallet.expect_request("eth_sendTransaction") as asked:
        dapp.page.click(f"#{button}")
    request = asked.value.approve()
    until(lambda: request.outcome != "pending")
    assert request.outcome == "mined", request.describe()
    return request


@pytest.fixture(scope="module")
def dapp(visiting, worker_chain):
    with (
        worker_chain.snapshot(),
        serve(folder_app(metamask_dapp_folder())) as url,
        visiting(url=url, connected=False) as visit,
    ):
        connect(visit.page, timeout=60)
        shown(visit, "accounts", visit.me)
        yield visit


def test_connecting(dapp):
    assert shown(dapp, "chainId", "0x") == "0x7a69"
    shown(dapp, "providers", "MetaMask")
    dapp.page.click("#getPermissions")
    shown(dapp, "permissionsResult", "eth_accounts")


@pytest.mark.parametrize(
    ("button", "verdicts"),
    [
        ("personalSign", ["VerifySigUtilResult", "VerifyECRecoverResult"]),
        ("signTypedData", ["VerifyResult"]),
        ("signTypedDataV3", ["VerifyResult"]),
        ("signTypedDataV4", ["VerifyResult"]),
        ("signPermit", ["VerifyResult"]),
    ],
)
def test_a_signature_passes_the_dapps_own_check(dapp, button, verdicts):
    dapp.page.click(f"#{button}")
    shown(dapp, f"{button}Result", SIGNATURE)
    dapp.page.click(f"#{button}Verify")
    for verdict in verdicts:
        shown(dapp, button + verdict, dapp.me)


def test_sign_in(dapp):
    dapp.page.click("#siwe")
    signature = SIGNATURE.search(shown(dapp, "siweResult", SIGNATURE))[0]
    message = dapp.last.params[0]
    assert b"wants you to sign in" in bytes.fromhex(message[2:])
    assert dapp.ask("personal_ecRecover", message, signature) == dapp.me


@pytest.mark.parametrize(("button", "kind"), [("sendButton", "0x0"), ("sendEIP1559Button", "0x2")])
def test_sending(dapp, button, kind):
    request = mined(dapp, button)
    assert dapp.ask("eth_getTransactionByHash", request.transaction_hash)["type"] == kind


def test_deploying_and_depositing(dapp):
    assert mined(dapp, "deployButton").intent.action == "deploy"
    shown(dapp, "contractStatus", "Deployed")
    mined(dapp, "depositButton")
    shown(dapp, "contractStatus", "Deposit completed")


def test_token_transfer_and_approval(dapp, worker_chain):
    mined(dapp, "createToken")
    token = shown(dapp, "erc20TokenAddresses", ADDRESS)
    before = worker_chain.balance(dapp.me, token)

    transfer = mined(dapp, "transferTokens").intent
    assert transfer.action == "transfer"
    assert before - worker_chain.balance(dapp.me, token) == transfer.amounts[0].raw > 0

    approval = mined(dapp, "approveTokens").intent
    spender = dapp.page.input_value("#approveTo")
    allowed = worker_chain.call(token, "allowance(address,address) returns (uint256)", dapp.me, spender)
    assert (approval.action, approval.amounts[0].raw) == ("approve", allowed)


def test_an_nft_permit_passes_the_dapps_own_check(dapp):
    mined(dapp, "deployNFTsButton")
    shown(dapp, "erc721TokenAddresses", ADDRESS)
    mined(dapp, "mintButton")
    test_a_signature_passes_the_dapps_own_check(dapp, "sign721Permit", ["VerifyResult"])
