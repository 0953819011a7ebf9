"""EIP-5792 batches, over an EIP-7702 upgrade."""

import pytest
import rlp
from eth_keys.datatypes import Signature
from eth_utils import keccak

from tests.support.provider import until

FAUCET = "0xde5f72fd"
OVERDRAW = "0xa9059cbb" + f"{1:064x}" + "f" * 64
PAYMENT = {"to": "0x" + "12" * 20, "value": "0x1"}


def batch(*calls, **fields):
    return {"version": "2.0.0", "chainId": "0x7a69", "atomicRequired": True, "calls": calls, **fields}


def result_of(dapp, *calls):
    sent = dapp.ask("wallet_sendCalls", batch(*calls))
    until(lambda: dapp.ask("wallet_getCallsStatus", sent["id"])["status"] != 100)
    return dapp.ask("wallet_getCallsStatus", sent["id"])


def atomicity(dapp):
    return {key: one["atomic"]["status"] for key, one in dapp.ask("wallet_getCapabilities", dapp.me).items()}


def test_a_batch_upgrades_the_account_and_has_one_receipt(visit, chain, away, token):
    dapp = visit(chains=[chain, away])
    assert atomicity(dapp) == {"0x7a69": "ready"}
    result = result_of(dapp, {"to": token, "data": FAUCET}, PAYMENT)
    (receipt,) = result["receipts"]
    assert (result["status"], result["atomic"], len(receipt["logs"])) == (200, True, 1)
    assert chain.balance(PAYMENT["to"]) == 1
    assert chain.balance(dapp.me, token) > 0
    assert atomicity(dapp) == {"0x7a69": "supported"}
    assert dapp.code("wallet_sendCalls", batch(PAYMENT, id=result["id"])) == 5720

    kinds = [receipt, result_of(dapp, PAYMENT, PAYMENT)["receipts"][0]]
    sent = [chain.rpc("eth_getTransactionByHash", one["transactionHash"]) for one in kinds]
    assert [one["type"] for one in sent] == ["0x4", "0x2"]
    dapp.ask("eth_sendTransaction", dapp.payment(**PAYMENT))
    assert until(lambda: chain.balance(PAYMENT["to"]) == 4)


def test_the_accounts_own_key_signs_no_delegation(visit, chain):
    dapp = visit()
    (receipt,) = result_of(dapp, PAYMENT, PAYMENT)["receipts"]
    (given,) = chain.rpc("eth_getTransactionByHash", receipt["transactionHash"])["authorizationList"]
    fields = [int(given["chainId"], 16), bytes.fromhex(given["address"][2:]), int(given["nonce"], 16)]
    signature = Signature(vrs=[int(given[name], 16) for name in ("yParity", "r", "s")])
    signer = signature.recover_public_key_from_msg_hash(keccak(b"\x05" + rlp.encode(fields)))
    assert signer.to_address() != dapp.me


def test_all_calls_fail_if_one_does(visit, chain, token):
    result = result_of(visit(), PAYMENT, {"to": token, "data": OVERDRAW})
    assert (result["status"], len(result["receipts"]), chain.balance(PAYMENT["to"])) == (500, 1, 0)


def test_the_user_may_refuse_the_upgrade(visit, chain):
    dapp = visit()
    dapp.wallet.refuse_upgrades()
    assert dapp.code("wallet_sendCalls", batch(PAYMENT, PAYMENT)) == 5750
    assert result_of(dapp, PAYMENT)["status"] == 200
    assert chain.rpc("eth_getCode", dapp.me, "latest") == "0x"


def test_a_rollback_takes_the_upgrade_back(visit, chain):
    dapp = visit()
    with chain.snapshot():
        batch_id = result_of(dapp, PAYMENT, PAYMENT)["id"]
    assert atomicity(dapp) == {"0x7a69": "ready"}
    assert "receipts" not in dapp.ask("wallet_getCallsStatus", batch_id)


def test_where_metamask_offers_no_upgrade(visit, away):
    dapp = visit(chains=away)
    assert dapp.code("wallet_sendCalls", batch(PAYMENT, PAYMENT, chainId="0x7a6a")) == 5710


@pytest.mark.parametrize(
    ("fields", "code"),
    [
        ({"version": "1.0"}, -32000),
        ({"chainId": "0x1"}, -32602),
        ({"from": "0x" + "12" * 20}, 4100),
        ({"capabilities": {"paymasterService": {}}}, 5700),
        ({"calls": [PAYMENT] * 11}, 5740),
    ],
)
def test_a_batch_that_is_refused(visit, fields, code):
    assert visit().code("wallet_sendCalls", batch(PAYMENT, PAYMENT) | fields) == code


def test_an_unknown_batch(visit):
    assert visit().code("wallet_getCallsStatus", "0x01") == 5730
