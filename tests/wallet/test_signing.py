import json
from pathlib import Path

import pytest
from eth_account import Account
from eth_account.messages import encode_defunct

VECTORS = json.loads(Path(__file__).with_name("signing-vectors.json").read_text())
ANVIL_KEY_0 = "0xac0974bec39a17e36ba4a6b4d238ff944bacb478cbed5efcae784d7bf4f2ff80"


def mail(chain_id=31337, kind="uint256", value=1, primary="Mail"):
    return {
        "types": {"EIP712Domain": [], primary: [{"name": "delegator", "type": kind}]},
        "primaryType": primary,
        "domain": {"chainId": chain_id},
        "message": {"delegator": value},
    }


@pytest.fixture(scope="module")
def metamask(visiting):
    with visiting(private_key=ANVIL_KEY_0) as visit:
        yield visit


@pytest.fixture(scope="module")
def rabby(visiting):
    with visiting(private_key=ANVIL_KEY_0, persona="rabby") as visit:
        yield visit


@pytest.mark.parametrize("vector", VECTORS, ids=lambda vector: vector["name"])
def test_vector(metamask, vector):
    reply = metamask.reply(vector["method"], vector["params"])
    if "error" in vector:
        assert reply["error"]["code"] == vector["error"]
    else:
        assert reply == {"result": vector["result"]}


def test_bytes_that_are_not_text_are_signed_and_shown(visit):
    dapp = visit(private_key="0x" + "11" * 32)
    signature = dapp.ask("personal_sign", "0xff00", "0x19E7E376E7C213B7E7e7e46cc70A5dD086DAff2A")
    assert signature.startswith("0xb21bd570") and signature.endswith("ad9b391c")
    assert "personal_sign" in str(dapp.timeline)
    assert dapp.timeline.export(dapp.last)["outcome"] == "signed"


@pytest.mark.parametrize(("persona", "code"), [("metamask", -32603), ("rabby", -32602)])
def test_typed_data_for_another_chain_is_refused(visit, persona, code):
    dapp = visit(persona=persona)
    dapp.wallet.switch_chain(42161)
    assert dapp.code("eth_signTypedData_v4", dapp.me, json.dumps(mail(1337))) == code
    assert [request.outcome for request in dapp.wallet.requests] == ["rejected"]
    assert dapp.ask("eth_signTypedData_v4", dapp.me, json.dumps(mail(42161)))


def test_a_long_number_in_an_object_is_signed_as_the_double_that_it_is(metamask):
    def sign(value):
        return metamask.ask("eth_signTypedData_v4", metamask.me, mail(value=value))

    assert sign(2**60) == sign(str(2**60)) != sign("1152921504606847000")


def test_half_a_surrogate_pair_is_a_replacement_character(metamask):
    assert metamask.ask("personal_sign", "a\ud83d", metamask.me) == metamask.ask(
        "personal_sign", "a\ufffd", metamask.me
    )


def test_swapped_params_are_measured_in_utf16(metamask):
    text = "z" * 40 + "🦊"
    assert metamask.code("personal_sign", metamask.me, text) == 4100


def test_an_own_account_cannot_be_delegated(metamask):
    delegation = mail(kind="address", value=metamask.wallet.address, primary="Delegation")
    assert metamask.code("eth_signTypedData_v4", metamask.me, delegation) == -32603


def test_recovery_reads_bare_hex_as_text(metamask):
    signature = metamask.ask("personal_sign", "decade", metamask.me)
    assert metamask.ask("personal_ecRecover", "0xdecade", signature) == metamask.me
    assert metamask.ask("personal_ecRecover", "decade", signature) != metamask.me
    assert metamask.code("personal_ecRecover", "decade") == -32000


def test_methods_that_metamask_does_not_have(metamask):
    assert metamask.code("eth_sign", metamask.me, "0x" + "00" * 32) == -32601
    assert metamask.code("eth_signTransaction", metamask.payment()) == -32004
    assert metamask.code("wallet_sendTransaction", metamask.payment()) == -32601
    assert metamask.code("eth_signTypedData_v1", [], metamask.me) == -32601


def test_rabby_signs_differently(rabby, metamask):
    signature = rabby.ask("personal_sign", "decade", rabby.me)
    assert Account.recover_message(encode_defunct(text="decade"), signature=signature) == rabby.wallet.address
    assert rabby.code("personal_sign", "hello", "0x" + "12" * 20) == -32602
    assert rabby.code("eth_signTypedData_v4", rabby.me, mail()) == -32602
    fields = [{"name": "note", "type": "string", "value": "hello"}]
    assert rabby.ask("eth_signTypedData_v1", fields, rabby.me) == metamask.ask(
        "eth_signTypedData", fields, rabby.me
    )


def test_neither_key_nor_signature_is_shown(metamask):
    signature = metamask.ask("personal_sign", "hello", metamask.me)
    metamask.ask("personal_sign", f"{signature} {ANVIL_KEY_0}", metamask.me)
    shown = str(metamask.timeline) + json.dumps(metamask.timeline.export(metamask.last))
    assert signature[2:66] not in shown and ANVIL_KEY_0[2:] not in shown
