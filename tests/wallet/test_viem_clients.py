"""viem's own clients, against each kind of account and the chain's stand-ins."""

from urllib.parse import urlencode

import pytest

from tests.support.contracts import deploy
from tests.support.npm import npm_project
from tests.support.provider import until
from tests.support.servers import folder_app, serve

pytestmark = pytest.mark.slow
RECIPIENT = "0x000000000000000000000000000000000000dEaD"
ERC_4337 = "@account-abstraction/contracts/artifacts"


@pytest.fixture(scope="module")
def pages_url():
    with serve(folder_app(npm_project("tests/apps/libraries") / "dist")) as url:
        yield url


@pytest.fixture
def viem(visit, pages_url, chain, token):
    def open_page(**options):
        dapp = visit(
            url=f"{pages_url}/clients.html?{urlencode({'home': chain.url, 'token': token})}", **options
        )
        dapp.page.wait_for_function("window.clients")
        dapp.run = lambda name, given=None: dapp.page.evaluate(f"(given) => clients.{name}(given)", given)
        return dapp

    return open_page


@pytest.mark.parametrize("account", ["plain", "upgraded", "safe", "undeployed"])
def test_a_batch(viem, chain, account):
    assert viem(account=account).run("batch") == ["success", True, 1]
    assert chain.balance(RECIPIENT) == 3


@pytest.mark.parametrize("account", ["upgraded", "safe", "undeployed"])
def test_signatures_verify(viem, chain, account):
    dapp = viem(account=account)
    assert dapp.run("verify") == [True, True, False]
    assert (chain.rpc("eth_getCode", dapp.me, "latest") == "0x") == (account == "undeployed")


def test_a_safes_hash_is_known_to_the_wallet_alone(viem, chain):
    dapp = viem(account="safe")
    safe_hash = dapp.run("send")
    assert dapp.run("statusByWallet", safe_hash) == "success"
    assert chain.rpc("eth_getTransactionByHash", safe_hash) is None
    assert [change.raw for change in dapp.last.effects.changes_of(dapp.me)] == [-5]


def test_a_second_owner_signs_later(viem, chain):
    dapp = viem(account="multisig")
    hashes = [dapp.run("send"), dapp.run("send")]
    assert (dapp.last.outcome, dapp.last.awaits_owner, chain.balance(RECIPIENT)) == ("pending", True, 0)
    for safe_hash in hashes:
        dapp.wallet.cosign()
        assert dapp.run("statusByWallet", safe_hash) == "success"
    assert chain.balance(RECIPIENT) == 10


@pytest.mark.parametrize(
    ("verb", "reason", "outcome", "paid"),
    [("speed_up", "repriced", "mined", 5), ("cancel", "cancelled", "cancelled", 0)],
)
def test_a_replacement_is_noticed(viem, chain, verb, reason, outcome, paid):
    dapp = viem()
    chain.pause_mining()
    sent = dapp.run("send")
    with dapp.page.expect_response(lambda reply: "getTransactionByHash" in (reply.request.post_data or "")):
        dapp.run("watch", sent)
    getattr(dapp.wallet, verb)()
    chain.mine()
    assert dapp.page.evaluate("replaced") == reason
    until(lambda: dapp.last.outcome == outcome)
    assert (dapp.last.replaced, chain.balance(RECIPIENT)) == (reason, paid)


def test_blocks_come_only_while_a_page_waits_for_them(viem, chain):
    dapp, start = viem(), chain.web3.eth.block_number
    assert dapp.run("confirmed", [dapp.run("send"), 1]) == "success"
    assert chain.web3.eth.block_number == start + 1
    assert dapp.run("confirmed", [dapp.run("send"), 3]) == "success"
    assert chain.web3.eth.block_number >= start + 4


def test_multicall3_is_there(viem):
    assert viem().run("multicall") == [6]


def test_a_user_operation_lands_through_the_entry_point(viem, chain):
    entry_point = deploy(chain, f"{ERC_4337}/EntryPoint")
    contracts = [entry_point, deploy(chain, f"{ERC_4337}/SimpleAccountFactory", entry_point)]
    dapp = viem()
    chain.fund(sender := dapp.run("smartAddress", contracts), "1")
    for _ in ("which deploys the account", "from the deployed account"):
        success, named = dapp.run("operate", contracts)
        assert (success, named.lower()) == (True, sender.lower())
    assert chain.balance(RECIPIENT) == 14
