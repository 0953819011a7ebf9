"""A signed transaction does not leave through the app's own origin, whatever it is wrapped in."""

import base64
import gzip
import io
import json
import random
import zipfile
import zlib
from urllib.parse import quote, urlencode

import brotli
import pytest
import rlp
from eth_account import Account
from eth_account.messages import encode_defunct
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.guard.network import CHAIN_ID, rpc, signed_transaction
from tests.guard.test_judge import ELSEWHERE, OWN, forwarded, rule
from tests.support.work import calls_made

try:
    from compression import zstd
except ImportError:
    from backports import zstd

KEY, ADDRESS = "0x" + "11" * 32, "0x" + "22" * 20
SIGNED = Account.sign_message(encode_defunct(text="order"), KEY)
SIGNATURE = bytes(SIGNED.signature)
STAND_IN = "0x" + "f" * 31 + "0" * 33 + "7" + "a" * 63 + "1c"


def serialised(**fields):
    return bytes.fromhex(signed_transaction(**fields)[2:])


def field(number, value):
    """Of a protobuf message."""
    size, length = len(value), b""
    while size > 127:
        size, length = size >> 7, length + bytes([size & 127 | 128])
    return bytes([number << 3 | 2]) + length + bytes([size]) + value


def frame(message, *, compressed=False):
    return bytes([compressed]) + len(message).to_bytes(4) + message


def text(value):
    return json.dumps(value).encode()


def b64(data):
    return base64.b64encode(data).decode()


def multipart(data):
    return (
        b'--b0\r\nContent-Disposition: form-data; name="tx"; filename="blob"\r\n\r\n%b\r\n--b0--\r\n' % data
    )


def zipped(data):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("tx.json", data)
    return file.getvalue()


def cosmos(signature):
    message = field(1, b"/cosmos.bank.v1beta1.MsgSend") + field(2, field(1, b"cosmos1" + b"q" * 38) * 3)
    return field(1, field(1, message)) + field(2, field(1, b"\2" * 70)) + field(3, signature)


def user_operation(signature):
    gas = dict.fromkeys(("callGasLimit", "verificationGasLimit", "preVerificationGas", "maxFeePerGas"), "0x1")
    calldata = "0x" + random.Random(1).randbytes(200).hex()
    return {"sender": ADDRESS, "nonce": "0x0", "callData": calldata, **gas, "signature": signature}


TO = bytes.fromhex(ADDRESS[2:])
AUTHORIZATION = Account.sign_authorization({"chainId": CHAIN_ID, "address": ADDRESS, "nonce": 0}, KEY)
FIELDS = {"to": ADDRESS, "nonce": 0, "gasLimit": "21000", "maxFeePerGas": "9", "chainId": "1"}
HALVES = {"r": hex(SIGNED.r), "s": hex(SIGNED.s), "v": 27}
SENDS = {
    "legacy": serialised(gasPrice=1),
    "EIP-2930": serialised(gasPrice=1, accessList=[{"address": ADDRESS, "storageKeys": []}]),
    "EIP-1559": serialised(),
    "EIP-7702": serialised(authorizationList=[AUTHORIZATION]),
    "deployment": serialised(to=b"", data=random.Random(2).randbytes(3_000)),
    "zkSync": b"\x71"
    + rlp.encode([0, 1, 9, 21_000, TO, 1, b"", 324, b"", b"", 324, TO, 5, [], SIGNATURE, []]),
    "fields": text(FIELDS | {"sig": HALVES}),
    "user operation": text({"userOp": user_operation("0x" + SIGNATURE.hex())}),
    "handleOps": bytes.fromhex("765e827f") + (64).to_bytes(32) + bytes(64) + SIGNATURE,
    "Cosmos": cosmos(SIGNATURE[:64]),
    "Amino": text(
        {"tx": {"msg": [], "fee": {}, "signatures": [{"pub_key": {}, "signature": b64(SIGNATURE)}]}}
    ),
}
WRAPPINGS = {
    "raw bytes": lambda data: data,
    "hex": lambda data: text({"tx": "0x" + data.hex()}),
    "base64": lambda data: text({"tx": b64(data)}),
    "base64 as PHP and .NET escape it": lambda data: (
        text([b64(data)]).replace(b"/", b"\\/").replace(b"+", b"\\u002B")
    ),
    "base64 in lines": lambda data: text([base64.encodebytes(data).decode()]),
    "base64url": lambda data: b"v1-" + base64.urlsafe_b64encode(data).rstrip(b"="),
    "base64 in a form": lambda data: urlencode({"tx": b64(data)}).encode(),
    "base64 of JSON": lambda data: b64(text({"tx": data.hex()})).encode(),
    "UTF-16": lambda data: b64(data).encode("utf-16"),
    "array": lambda data: json.dumps({"type": "Buffer", "data": list(data)}, indent=2).encode(),
    "signed array": lambda data: text([byte - 256 * (byte > 127) for byte in data]),
    "Uint8Array": lambda data: text({"json": json.dumps(dict(enumerate(data)))}),
    "list in a form": lambda data: urlencode({f"tx[{at}]": byte for at, byte in enumerate(data)}).encode(),
    "gRPC-web": lambda data: frame(field(1, data)),
    "gRPC-web text": lambda data: b64(frame(field(1, data))).encode(),
    "gRPC-web with gzip": lambda data: frame(gzip.compress(field(1, data)), compressed=True),
    "multipart": multipart,
    "Brotli": lambda data: brotli.compress(text([data.hex()])),
    "Brotli in multipart": lambda data: multipart(brotli.compress(text([data.hex()]))),
    "Zstandard": lambda data: zstd.compress(text([data.hex()])),
    "raw deflate": lambda data: zlib.compress(text([data.hex()]), wbits=-15),
    "zlib in base64": lambda data: text({"packed": b64(zlib.compress(text([data.hex()])))}),
    "zip": lambda data: zipped(text([data.hex()])),
}


@pytest.mark.parametrize("wrapping", WRAPPINGS)
def test_every_send_is_refused_in_every_wrapping(wrapping):
    def passes(body):
        return forwarded(body, OWN) or forwarded(body, ELSEWHERE, allow_writes=[ELSEWHERE])

    assert [name for name, send in SENDS.items() if passes(WRAPPINGS[wrapping](send))] == []


ORDINARY = {
    "a photo": random.Random(3).randbytes(50_000),
    "an order": text({"side": "buy", "nonce": 1, "gas": 1, "signature": "0x" + SIGNATURE.hex(), **HALVES}),
    "a Safe proposal": text({"safeTxGas": 0, "gasPrice": 0, "nonce": 1, "signature": "0x" + SIGNATURE.hex()}),
    "an unsigned transaction": b"\2" + rlp.encode([1, 0, 1, 9, 21_000, TO, 1, SIGNATURE, []]),
    "a transaction that a node reported": text(FIELDS | HALVES | {"blockHash": None}),
    "a user operation to sponsor": text(user_operation(STAND_IN)),
    "an unsigned user operation": text(user_operation("")),
    "a Cosmos simulation": cosmos(b""),
}


@pytest.mark.parametrize("wrapping", WRAPPINGS)
def test_what_is_no_send_passes_in_every_wrapping(wrapping):
    assert [name for name, body in ORDINARY.items() if not forwarded(WRAPPINGS[wrapping](body), OWN)] == []


def test_a_url_can_carry_one():
    send = SENDS["EIP-1559"]
    for tail in (
        "/push/" + base64.urlsafe_b64encode(send).decode(),
        "?input=" + quote(json.dumps({"tx": b64(send)})),
        "/cosmos.tx.v1beta1.Service/BroadcastTx",
    ):
        assert rule("", OWN + tail, "GET").kind == "refuse"


def test_a_configured_read_may_ask_a_paymaster_and_not_relay():
    operation = user_operation("0x" + SIGNATURE.hex())
    reads = {"read_methods": ["pm_getPaymasterData", "acme_queue"]}
    assert forwarded(rpc("pm_getPaymasterData", operation), ELSEWHERE, **reads)
    assert not forwarded(rpc("acme_queue", operation), ELSEWHERE, **reads)


NOTE = text({"note": "x" * 500})
PACKED = {
    "gzip": gzip.compress(NOTE),
    "deflate": zlib.compress(NOTE),
    "br": brotli.compress(NOTE),
    "zstd": zstd.compress(NOTE),
    "gzip, br": brotli.compress(gzip.compress(NOTE)),
}


@pytest.mark.parametrize("encoding", PACKED)
def test_a_body_must_be_compressed_as_it_says(encoding):
    assert rule(PACKED[encoding], OWN, encoding=encoding).kind == "write"
    for body, said in [(PACKED[encoding][:-3], encoding), (NOTE, encoding), (PACKED[encoding], "snappy")]:
        assert "cannot be inflated" in rule(body, OWN, encoding=said).reason


def test_a_large_archive_is_an_upload_however_far_it_inflates():
    assert rule(multipart(gzip.compress(bytes(2**26), 1)), OWN).kind == "write"


FILLERS = {
    "list headers": b"\xf8\x50\x01\x80",
    "gzip headers": b"\x1f\x8b\x08\x08",
    "small archives": gzip.compress(b"a"),
    "base64": text(b64(bytes(range(70)))),
    "hex of itself": b"33",
    "numbers": b"248,",
}


@pytest.mark.parametrize("name", FILLERS)
def test_ten_times_the_body_is_ten_times_the_work(name):
    few, many = (calls_made(rule, b"[" + FILLERS[name] * count, OWN) for count in (500, 5_000))
    assert many < 12 * few


POST = """([bytes, headers]) => fetch("/relay", { method: "POST", body: new Uint8Array(bytes), headers })
  .then((response) => response.status)"""


def test_a_page_cannot_hand_one_to_its_own_server(net, visit):
    app, send = visit(), SENDS["EIP-1559"]
    call = text(rpc("eth_sendRawTransaction", "0x" + send.hex()))
    requests = [
        *((WRAPPINGS[name](send), {}) for name in ("base64", "raw bytes", "gRPC-web", "array")),
        (brotli.compress(call), {"Content-Encoding": "br"}),
        (frame(brotli.compress(call), compressed=True), {"Grpc-Encoding": "br"}),
        (frame(b"unreadable", compressed=True), {"Grpc-Encoding": "snappy"}),
    ]
    for body, headers in requests:
        app.page.evaluate(POST, [list(body), headers])
    socket = app.socket(f"{net.http}/relay-socket")
    socket.send({"tx": b64(send)})
    assert socket.ask({"note": 1}) == {"echo": '{"note":1}'}

    arrived = [arrival.text for arrival in net.got("/relay") if arrival.text]
    assert [body for body in arrived if "eth_chainId" not in body] == ['{"note":1}']
    assert [(d.action, d.body) for d in app.decisions[:-1]] == [("blocked", None)] * 8
    assert (
        app.page.evaluate(
            POST, [list(frame(gzip.compress(NOTE), compressed=True)), {"Grpc-Encoding": "gzip"}]
        )
        == 200
    )
    assert app.page.evaluate(POST, [list(multipart(ORDINARY["a photo"])), {}]) == 200


@settings(derandomize=True, max_examples=500, deadline=None, database=None)
@given(st.sampled_from(list(WRAPPINGS)), st.sampled_from(list(SENDS)), st.data())
def test_a_damaged_body_is_still_judged(wrapping, send, data):
    body = WRAPPINGS[wrapping](SENDS[send])
    start, end = sorted(data.draw(st.integers(0, len(body))) for _ in range(2))
    assert rule(body[:start] + data.draw(st.binary(max_size=4)) + body[end:], OWN).kind in (
        "write",
        "read",
        "refuse",
    )
