import pytest

from web3sentinel.records.destinations import destination_of
from web3sentinel.records.timeline import WalletRequest

TO = "0x52908400098527886E0F7030069857D2E4169EE7"
SEND = "eth_sendTransaction"


@pytest.mark.parametrize(
    ("method", "given", "expected"),
    [
        (SEND, {"to": TO.lower(), "data": "0xA9059CBB" + "00" * 64}, (TO, "0xa9059cbb")),
        (SEND, {"to": TO, "input": "0xd0e30db0"}, (TO, "0xd0e30db0")),
        (SEND, {"to": TO, "value": "0x1"}, (TO, "0x")),
        (SEND, {"data": "0x60806040"}, (None, None)),
        (SEND, {"to": TO, "data": {"not": "hex"}}, (TO, None)),
        (SEND, {"to": 7}, (None, None)),
        (SEND, "nonsense", (None, None)),
        ("wallet_sendCalls", {"calls": [{"to": TO}, {"to": TO, "data": "0x12345678"}]}, (TO, "0x12345678")),
        ("personal_sign", {"to": TO}, (None, None)),
    ],
)
def test_the_target_and_selector(method, given, expected):
    assert destination_of(WalletRequest(method=method, params=[given])) == expected
