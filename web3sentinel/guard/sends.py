"""Recognise a send by its content: a method's name, or something signed that a network would execute."""

import re

from web3sentinel.chain.policy import changes_state
from web3sentinel.guard.wrappings import readings, unescaped

TRANSACTION = "a signed transaction"
USER_OPERATION = "a signed user operation"
COSMOS_TRANSACTION = "a signed Cosmos transaction"

# As a JSON member, a form field or a part of a multipart body.
_NAMED_METHOD = re.compile(rb"""(?:method|action)[\\"'\]]*+(?:[\s+]*+[:=]|[\s+])[\\"'\s+]*+(\w{4,80})""")
# The same, or a MessagePack key, whose value starts with a byte above ASCII.
_END_OF_KEY = rb"""(?:[\\"'\]]*+[\s+]*+[:=]|"\r\n\r\n|[\x80-\xff])"""
_TO_VALUE = rb"""[\\"'\s+\x80-\xff]{0,12}+"""

_RLP_NUMBER = b"(?:[\x01-\x80]|%b)" % b"|".join(b"%c.{%d}" % (0x80 + size, size) for size in range(1, 17))
# A long list that starts as every type of transaction does: a few numbers, then the recipient or none.
_RLP_TRANSACTION = re.compile(
    rb"[\xf8-\xfa](?=(?:(?<=\xf8).|(?<=\xf9)..|(?<=\xfa)...)%b{1,5}[\x80\x94])" % _RLP_NUMBER, re.DOTALL
)
_MOST_FIELDS = 20
# The EntryPoint's handleOps, before and since v0.7.
_HANDLE_OPS = re.compile(rb"(?:\x1f\xad\x94\x8c|\x76\x5e\x82\x7f)\0{31}\x40")
_SIGNATURE = re.compile(rb"signature%b%b(0x[0-9a-f]*|null|[,}&]|)" % (_END_OF_KEY, _TO_VALUE))
_SIGNATURE_HALF = rb"""["&\[]%b%b%b(?:0x[0-9a-f]{58}|\d{70})"""
# Sixty-four random bytes have about 56 values. A stand-in for estimating gas repeats a few.
_VALUES_IN_A_SIGNATURE = 36
# A TxRaw's body, whose first message starts with its type's URL.
_COSMOS_BODY = re.compile(
    rb"\n(?=[\x80-\xff]{0,3}[\0-\x7f]\n[\x80-\xff]{0,3}[\0-\x7f]\n./[a-z][\w.]{8})", re.DOTALL
)
_BROADCAST_MODE = re.compile(rb"broadcastmode(?:sync|async|block)")


def send_in(body: bytes) -> str | None:
    """What `body` would send, however it is wrapped."""
    for data in readings(body):
        words = data.lower()
        if send := _named_method(words) or _signed_bytes(data) or _signed_fields(words):
            return send
    return None


def method_named_in(text: str) -> str | None:
    return _named_method(unescaped(text.encode(errors="replace")).lower())


def _named_method(words: bytes) -> str | None:
    if b"method" not in words and b"action" not in words:
        return None
    return next(filter(changes_state, (found[1].decode() for found in _NAMED_METHOD.finditer(words))), None)


def _signed_bytes(data: bytes) -> str | None:
    if any(_is_signed_rlp(data, found.start()) for found in _RLP_TRANSACTION.finditer(data)):
        return TRANSACTION
    if any(_is_signed_cosmos(data, found.start()) for found in _COSMOS_BODY.finditer(data)):
        return COSMOS_TRANSACTION
    return USER_OPERATION if _HANDLE_OPS.search(data) else None


def _is_signed_rlp(data: bytes, start: int) -> bool:
    at, end = _rlp_payload(data, start)
    sizes: list[int] = []
    while at < end <= len(data) and len(sizes) < _MOST_FIELDS:
        is_list = data[at] >= 0xC0
        begin, at = _rlp_payload(data, at)
        sizes.append(-1 if is_list else at - begin)
    if at != end or len(sizes) < 6:
        return False
    parity, r, s = sizes[-3:]
    is_zksync = len(sizes) == 16 and sizes[11] == 20 and sizes[14] >= 65  # it has its own place for one
    return is_zksync or (0 <= parity <= 9 and 28 <= r <= 32 and 28 <= s <= 32)


def _rlp_payload(data: bytes, at: int) -> tuple[int, int]:
    """Where the item at `at` begins and ends, without its prefix."""
    if data[at] < 0x80:
        return at, at + 1
    if (size := data[at] & 0x3F) < 56:
        return at + 1, at + 1 + size
    begin = at + size - 54
    return begin, begin + int.from_bytes(data[at + 1 : begin])


def _is_signed_cosmos(data: bytes, at: int) -> bool:
    """A body, who pays, and a signature. One to be simulated has an empty signature."""
    size = 0
    for tag in (b"\x0a", b"\x12", b"\x1a"):
        at += size
        if data[at : at + 1] != tag:
            return False
        size = 0
        for place, byte in enumerate(data[at + 1 : at + 5]):
            size |= (byte & 0x7F) << 7 * place
            if byte < 0x80:
                at += place + 2
                break
    return size >= 64 and _looks_random(data[at : at + min(size, 1_000)])


def _signed_fields(words: bytes) -> str | None:
    """What is spelt out field by field rather than serialised."""
    words = words.replace(b"_", b"")

    def has(*keys: bytes) -> bool:
        return all(
            any(name in words and re.search(name + _END_OF_KEY, words) for name in key.split(b"|"))
            for key in keys
        )

    if has(b"preverificationgas", b"calldata", b"sender") and _has_signature(words):
        return USER_OPERATION
    if has(b"txbytes") and _BROADCAST_MODE.search(words):
        return COSMOS_TRANSACTION
    if has(b"signatures", b"pubkey|publickey", b"fee", b"msg|messages"):
        return COSMOS_TRANSACTION
    # With a block's hash, even a null one, it is a node's account of what was sent before.
    if has(b"maxfeepergas|gasprice", b"nonce", b"gas|gaslimit") and not has(b"blockhash"):
        halves = (_SIGNATURE_HALF % (half, _END_OF_KEY, _TO_VALUE) for half in (b"r", b"s"))
        return TRANSACTION if all(re.search(half, words) for half in halves) else None
    return None


def _has_signature(words: bytes) -> bool:
    """One that is not in hex cannot be told from a stand-in, so it counts."""
    return any(
        not value or (value.startswith(b"0x") and _looks_random(re.findall(b"..", value)))
        for value in _SIGNATURE.findall(words)
    )


def _looks_random(signature: bytes | list[bytes]) -> bool:
    return len(set(signature)) >= _VALUES_IN_A_SIGNATURE
