import asyncio
import time

import pytest
from aiohttp import web

from tests.support.provider import until
from tests.support.servers import serve
from web3sentinel import RemoteChain, Wallet
from web3sentinel.errors import StepFailed, UsageError

FAUCET = "0xde5f72fd"


@pytest.fixture(scope="module")
def shared(visiting, token):
    with visiting() as visit:
        yield visit


@pytest.fixture
def dapp(shared, chain):
    return shared


def receipt(dapp, transaction_hash):
    return dapp.ask("eth_getTransactionReceipt", transaction_hash)


def test_a_held_request_is_decoded_and_holds_up_no_other(dapp, token):
    approval = dapp.payment(to=token, value=None, data="0x095ea7b3" + f"{0xBEEF:064x}{25 * 10**6:064x}")
    with dapp.wallet.expect_request("eth_sendTransaction") as asked:
        sent = dapp.start("eth_sendTransaction", approval)
    held = asked.value
    assert (held.intent.action, str(held.intent.amounts[0])) == ("approve", "25 USDC")
    assert dapp.ask("eth_blockNumber") and dapp.ask("personal_sign", "hello", dapp.me)
    assert dapp.ask("eth_sendTransaction", dapp.payment())
    assert dapp.wallet.held == [held]
    assert held.approve().transaction_hash == sent()["result"]
    with pytest.raises(UsageError, match="no longer held"):
        held.reject()


def test_rejecting_has_the_wallets_wording(dapp):
    with dapp.wallet.expect_request(lambda request: request.intent.action == "send") as asked:
        sent = dapp.start("eth_sendTransaction", dapp.payment())
    assert asked.value.reject().injected
    assert sent()["error"] == {
        "code": 4001,
        "message": "MetaMask Tx Signature: User denied transaction signature.",
    }
    dapp.wallet.reject_next()
    assert dapp.error("personal_sign", "hi", dapp.me) == {
        "code": 4001,
        "message": "User rejected the request.",
    }
    assert dapp.ask("personal_sign", "hi", dapp.me)


def test_a_request_that_never_comes(dapp):
    with (
        pytest.raises(StepFailed, match="no personal_sign"),
        dapp.wallet.expect_request("personal_sign", timeout=0.1),
    ):
        pass
    assert dapp.ask("personal_sign", "hello", dapp.me)


def test_leaving_the_page_ends_a_held_request(dapp):
    with dapp.wallet.expect_request() as asked:
        dapp.start("eth_sendTransaction", dapp.payment())
    dapp.page.reload()
    until(lambda: asked.value.request.outcome == "rejected")
    assert dapp.wallet.held == []


def test_delay(dapp):
    dapp.wallet.delay_next(0.3)
    started = time.monotonic()
    dapp.ask("personal_sign", "hello", dapp.me)
    assert time.monotonic() - started >= 0.3


def test_only_a_named_read_fails(dapp):
    dapp.wallet.fail_next(code=-32005, message="Limit exceeded")
    dapp.wallet.fail_next(when="eth_gasPrice")
    assert dapp.ask("eth_blockNumber")
    assert dapp.code("eth_gasPrice") == -32603
    assert dapp.error("personal_sign", "hello", dapp.me) == {"code": -32005, "message": "Limit exceeded"}
    dapp.wallet.reject_next()
    dapp.wallet.clear_faults()
    assert dapp.ask("eth_gasPrice") and dapp.ask("personal_sign", "hello", dapp.me)


@pytest.mark.parametrize("what", ["payment", "call", "deployment"])
def test_revert(dapp, chain, token, what):
    fields = {
        "payment": {},
        "call": {"to": token, "data": FAUCET},
        "deployment": {"to": None, "data": "0x60016000f3"},
    }
    transaction = dapp.payment(**fields[what], value="0x1" if what == "payment" else "0x0")
    dapp.wallet.revert_next()
    for outcome, status in [("reverted", "0x0"), ("mined", "0x1")]:
        transaction_hash = dapp.ask("eth_sendTransaction", transaction)
        until(lambda: dapp.last.outcome != "pending")
        assert (dapp.last.outcome, receipt(dapp, transaction_hash)["status"]) == (outcome, status)


def test_later_sends_queue_behind_a_stalled_one(dapp):
    dapp.wallet.stall_next()
    first = dapp.ask("eth_sendTransaction", dapp.payment())
    dapp.error("eth_sendTransaction", dapp.payment(value=hex(10**30)))  # must leave no gap in the nonces
    second = dapp.ask("eth_sendTransaction", dapp.payment())
    assert [receipt(dapp, first), receipt(dapp, second)] == [None, None]
    assert dapp.ask("eth_getTransactionByHash", first)["blockNumber"] is None
    dapp.wallet.release_stalled()
    assert [receipt(dapp, one)["status"] for one in (first, second)] == ["0x1", "0x1"]
    assert dapp.last.outcome == "mined"


def test_a_dropped_transaction_can_be_sent_again(dapp):
    dapp.wallet.drop_next()
    lost = dapp.ask("eth_sendTransaction", dapp.payment())
    again = dapp.ask("eth_sendTransaction", dapp.payment())
    until(lambda: [request.outcome for request in dapp.wallet.requests[-2:]] == ["dropped", "mined"])
    assert receipt(dapp, lost) is None and receipt(dapp, again)


def test_a_slow_read_holds_up_no_other(visit, cleanup):
    answered = asyncio.Event()

    async def node(request):
        call = await request.json()
        if call["method"] == "eth_getLogs":
            await answered.wait()
        elif call["method"] == "eth_gasPrice":
            answered.set()
        return web.json_response({"id": call["id"], "result": "0x1"})

    app = web.Application()
    app.router.add_post("/", node)
    dapp = visit(chains=RemoteChain(cleanup.enter_context(serve(app))))
    slow = dapp.start("eth_getLogs", {})
    assert dapp.ask("eth_blockNumber") == dapp.ask("eth_gasPrice") == slow()["result"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"persona": "phantom"}, "'metamask' or 'rabby'"),
        ({"approve": "never"}, "'auto' or 'manual'"),
        ({"accounts": 0}, "from 1 to 100"),
        ({"private_key": "0xabcdef"}, "^The private key is not valid: it must be 64 hex digits.$"),
        ({"private_key": "00" * 32}, "not valid"),
        ({"watch": "vitalik.eth"}, "40 hex digits"),
        ({"watch": "0x" + "12" * 20, "private_key": "11" * 32}, "not both"),
    ],
)
def test_wrong_arguments(options, cause):
    with pytest.raises(UsageError, match=cause):
        Wallet(**options)


def test_a_key_as_people_paste_it():
    forms = ["0x" + "ab" * 32, "AB" * 32, f" 0X{'ab' * 32}\r\n", b"\xab" * 32]
    assert len({Wallet(private_key=form).address for form in forms}) == 1
