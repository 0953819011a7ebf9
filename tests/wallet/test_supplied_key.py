"""A key that the user supplies: checked before and after, and signing little in between."""

import json
from datetime import UTC, datetime

import pytest
from aiohttp import web

from tests.support.servers import serve
from web3sentinel import Anvil, RemoteChain, Sentinel, Wallet
from web3sentinel.errors import SafetyError

pytestmark = pytest.mark.slow
KEY = "0x" + "11" * 32
ADDRESS = "0x19E7E376E7C213B7E7e7e46cc70A5dD086DAff2A"
DELEGATION = "0xef0100" + "12" * 20
UNUSED = {
    "eth_chainId": "0xa",
    "eth_getTransactionCount": "0x0",
    "eth_getBalance": "0x0",
    "eth_getCode": "0x",
}


@pytest.fixture
def node(cleanup):
    """A chain whose node gives `node.answers`, and an error for anything else."""
    answers = dict(UNUSED)

    async def reply(request):
        call = await request.json()
        if call["method"] not in answers:
            return web.json_response({"id": call["id"], "error": {"code": -32000, "message": "not today"}})
        return web.json_response({"id": call["id"], "result": answers[call["method"]]})

    app = web.Application()
    app.router.add_post("/v2/{key}", reply)
    chain = cleanup.enter_context(RemoteChain(cleanup.enter_context(serve(app)) + "/v2/secret-api-key"))
    chain.answers = answers
    return chain


@pytest.fixture(scope="module")
def network():
    """Stands for a real network."""
    with Anvil(chain_id=10) as chain:
        yield chain


def start_and_close(chain, key=KEY):
    with Sentinel(chain, wallet=Wallet(private_key=key)) as sentinel:
        return sentinel.wallet.address


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ({"eth_getBalance": "0x1"}, "holds 1 wei"),
        ({"eth_getTransactionCount": "0x2"}, "has sent 2 transaction"),
        ({"eth_getCode": "0x6001"}, "has code"),
        ({"eth_getCode": DELEGATION}, f"delegated by EIP-7702 to 0x{'12' * 20}"),
        ({"eth_chainId": "0x1"}, "is on chain 1, not 10"),
        *(({"eth_getBalance": bad}, "malformed") for bad in (None, 0, "", "0x", "0", "-0x1", "0x0\n", [])),
        *(({"eth_getCode": bad}, "malformed") for bad in (None, "", "0x0")),
    ],
)
def test_a_used_key_or_a_doubtful_answer_stops_the_start(node, answer, cause):
    node.answers.update(answer)
    sentinel = Sentinel(node, wallet=Wallet(private_key=KEY))
    with pytest.raises(SafetyError, match=cause) as raised:
        sentinel.start()
    assert not sentinel.started
    assert KEY[2:] not in str(raised.value) and "secret-api-key" not in str(raised.value)


@pytest.mark.parametrize("method", UNUSED)
def test_a_failed_answer_stops_the_start(node, method):
    del node.answers[method]
    with pytest.raises(SafetyError, match="could not be checked"):
        start_and_close(node)


def test_an_unused_key_passes_and_a_fresh_one_is_not_checked(node):
    assert start_and_close(node) == ADDRESS
    node.answers.clear()
    assert start_and_close(node, key=None) != ADDRESS


@pytest.mark.parametrize("failure", [None, KeyError("the test's own")])
def test_it_is_checked_again_at_the_end(node, failure):
    with pytest.raises(SafetyError, match="has sent 1"), Sentinel(node, wallet=Wallet(private_key=KEY)):
        node.answers["eth_getTransactionCount"] = "0x1"
        if failure:
            raise failure


def test_every_chain_is_checked(node, worker_chain):
    node.answers["eth_getBalance"] = "0x1"
    with pytest.raises(SafetyError, match="holds 1 wei"):
        start_and_close([worker_chain, node])


@pytest.mark.parametrize("attached", [False, True])
def test_a_fork_is_checked_upstream_not_by_what_we_gave_it(network, cleanup, attached):
    cleanup.enter_context(network.snapshot())
    fork = cleanup.enter_context(Anvil(fork_url=network.url))
    chain = cleanup.enter_context(Anvil.attach(fork.url)) if attached else fork
    assert start_and_close(chain) == start_and_close(chain) == ADDRESS
    assert (chain.balance(ADDRESS), network.balance(ADDRESS)) == (100 * 10**18, 0)

    network.rpc("anvil_setCode", ADDRESS, DELEGATION)
    with pytest.raises(SafetyError, match="EIP-7702"):
        start_and_close(chain)
    assert chain.rpc("eth_getCode", start_and_close(chain, key=None), "latest") == "0x"


def sign_in(origin, address=ADDRESS):
    return (
        f"{origin.partition('://')[2]} wants you to sign in with your Ethereum account:\n{address}\n\n"
        f"Welcome.\n\nURI: {origin}\nVersion: 1\nChain ID: 10\nNonce: 32891756\n"
        f"Issued At: {datetime.now(UTC).isoformat()}"
    )


def typed(primary):
    types = {"EIP712Domain": [], primary: [{"name": "note", "type": "string"}]}
    return json.dumps({"types": types, "primaryType": primary, "domain": {}, "message": {"note": "hello"}})


def outcome(dapp, method, *params):
    reply = dapp.reply(method, params)
    assert ("result" in reply) == (dapp.last.outcome == "signed")
    return dapp.last.outcome


@pytest.mark.parametrize("kind", ["remote", "fork", "renumbered fork"])
def test_on_a_real_network_it_signs_only_a_sign_in_and_what_is_named(visit, network, blank_url, kind):
    forked_id = 31337 if kind == "renumbered fork" else None
    chain = RemoteChain(network.url) if kind == "remote" else Anvil(fork_url=network.url, chain_id=forked_id)
    dapp = visit(chains=chain, private_key=KEY, may_sign=["Accept the terms*", "Vote"])

    for text in (sign_in(blank_url), "Accept the terms of 1 May"):
        assert outcome(dapp, "personal_sign", text, ADDRESS) == "signed"
    assert outcome(dapp, "eth_signTypedData_v4", ADDRESS, typed("Vote")) == "signed"
    for text in (
        "Enable trading",
        sign_in("https://exchange.example"),
        sign_in(blank_url, "0x" + "12" * 20),
        sign_in(blank_url) + "\nAlso, enable trading",
    ):
        assert outcome(dapp, "personal_sign", text, ADDRESS) == "blocked"
    assert outcome(dapp, "eth_signTypedData_v4", ADDRESS, typed("Permit")) == "blocked"
    assert "may_sign" in dapp.last.error

    dapp.wallet.switch_chain(1337)
    assert outcome(dapp, "personal_sign", "Enable trading", ADDRESS) == "blocked"


def test_a_send_on_a_fork_leaves_no_signature_that_the_real_network_would_take(visit, network):
    dapp = visit(chains=Anvil(fork_url=network.url), private_key=KEY)
    transaction_hash = dapp.ask("eth_sendTransaction", dapp.payment())
    mined = dapp.ask("eth_getTransactionByHash", transaction_hash)
    assert (mined["from"], mined["value"]) == (dapp.me, "0x1")
    assert (
        max(int(mined["r"], 16), int(mined["s"], 16)) < 2**160
    )  # a stand-in, where a real one fills 256 bits


def test_a_fresh_key_signs_anything_on_a_real_network(visit, network):
    dapp = visit(chains=RemoteChain(network.url))
    assert outcome(dapp, "eth_signTypedData_v4", dapp.me, typed("Permit")) == "signed"
