"""What a user changes in a prompt, faults for any method, and what follows a rewind."""

import pytest

from tests.support.provider import until
from web3sentinel.errors import UsageError

SPENDER = "0x" + "5e" * 20
GWEI = 10**9


def approval(dapp, token):
    return {"from": dapp.me, "to": token, "data": f"0x095ea7b3{SPENDER[2:]:0>64}{1000 * 10**6:064x}"}


def allowance(dapp, chain, token):
    until(lambda: dapp.last.outcome == "mined")
    return chain.call(token, "allowance(address,address) returns (uint256)", dapp.me, SPENDER)


def test_a_lowered_cap_is_mined(visit, chain, token):
    dapp = visit()
    with dapp.wallet.expect_request() as prompt:
        answer = dapp.start("eth_sendTransaction", approval(dapp, token))
    prompt.value.approve(cap="5")
    assert "result" in answer()
    assert allowance(dapp, chain, token) == 5 * 10**6
    assert dapp.last.edited
    assert "approve 5 " in dapp.last.intent.summary


def test_an_edit_of_the_cap_waits_for_an_approval(visit, chain, token):
    dapp = visit()
    dapp.wallet.edit_next(cap="5")
    dapp.ask("eth_sendTransaction", dapp.payment())
    dapp.ask("eth_sendTransaction", approval(dapp, token))
    assert allowance(dapp, chain, token) == 5 * 10**6


def test_edited_gas_is_mined(visit, chain):
    dapp = visit()
    dapp.wallet.edit_next(gas=77_000, max_fee=9 * GWEI)
    sent = chain.web3.eth.get_transaction(dapp.ask("eth_sendTransaction", dapp.payment()))
    assert (sent.gas, sent.maxFeePerGas) == (77_000, 9 * GWEI)


def test_a_stalled_transaction_is_sped_up(visit):
    dapp = visit()
    dapp.wallet.stall_next()
    first = dapp.ask("eth_sendTransaction", dapp.payment())
    request = dapp.wallet.speed_up()
    until(lambda: request.outcome == "mined")
    assert request.transaction_hash != first
    assert dapp.ask("eth_getTransactionByHash", first) is None
    with pytest.raises(UsageError, match="No transaction is pending"):
        dapp.wallet.cancel()


@pytest.mark.parametrize(
    ("method", "params"),
    [
        ("wallet_revokePermissions", [{"eth_accounts": {}}]),
        ("eth_chainId", []),
        ("eth_accounts", []),
        ("eth_blockNumber", []),
    ],
)
def test_any_method_can_fail(visit, method, params):
    dapp = visit()
    dapp.wallet.fail_next(when=method, code=-32099)
    assert dapp.code(method, *params) == -32099
    assert dapp.ask("eth_accounts") == [dapp.me]


def test_a_fault_for_a_sign_in(visit, blank_url):
    dapp = visit()
    dapp.wallet.reject_next(when="sign-in")
    sign_in = (
        f"{blank_url.removeprefix('http://')} wants you to sign in with your Ethereum account:\n"
        f"{dapp.wallet.address}\n\n\n"
        f"URI: {blank_url}\nVersion: 1\nChain ID: 31337\nNonce: abcdefgh\nIssued At: 2026-01-01T00:00:00Z"
    )
    dapp.ask("personal_sign", "hello", dapp.me)
    assert dapp.code("personal_sign", sign_in, dapp.me) == 4001


@pytest.mark.parametrize(
    ("verb", "when", "problem"),
    [
        ("fail_next", "personal_sing", 'mean "personal_sign"'),
        ("revert_next", "personal_sign", "makes no transaction"),
    ],
)
def test_a_fault_that_could_never_fire_is_an_error(visit, verb, when, problem):
    with pytest.raises(UsageError, match=problem):
        getattr(visit().wallet, verb)(when=when)


def test_a_wallet_signs_offline(visit):
    dapp = visit()
    online = dapp.ask("personal_sign", "hello", dapp.me)
    dapp.page.context.set_offline(True)
    assert dapp.ask("personal_sign", "hello", dapp.me) == online
    dapp.page.context.set_offline(False)
    assert dapp.ask("personal_sign", "hello", dapp.me) == online


def test_the_wallet_follows_a_reorg(visit, chain):
    dapp = visit()
    undone = dapp.ask("eth_sendTransaction", dapp.payment())
    until(lambda: dapp.last.outcome == "mined")
    height = chain.web3.eth.block_number
    chain.reorg()
    assert (dapp.last.outcome, chain.web3.eth.block_number) == ("dropped", height + 1)
    assert dapp.ask("eth_getTransactionReceipt", undone) is None
    again = dapp.ask("eth_sendTransaction", dapp.payment(value="0x2"))
    assert chain.web3.eth.get_transaction(again).nonce == 0
