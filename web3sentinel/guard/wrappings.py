"""Undo the escapes, text encodings and compression that may hide a transaction's bytes.

Containers such as protobuf, MessagePack, CBOR and multipart hold bytes as they are, so they need no parser.
"""

import binascii
import re
import string
from collections import deque
from collections.abc import Iterator
from urllib.parse import unquote_to_bytes

from web3sentinel.guard.compression import HEADERS, format_of, inflate

MAX_WRAPPINGS = 4
_SHORTEST = 64
"""Bytes. A signature alone is this long."""
_LONGEST = 2**18
"""Characters of base64. Nodes take no transaction that is longer."""
# Together these keep the work in step with the size, however far a body would inflate.
_WORK_FOR_A_BYTE, _WORK_FOR_ANY_BODY = 16, 2**22

_ESCAPE = re.compile(rb"\\\\{0,7}u00([0-7][0-9a-fA-F])")
_ESCAPED_SLASH = re.compile(rb"\\\\{0,7}/")
_ESCAPED_SPACE = re.compile(rb"\\\\{0,7}[nrt]")
# As JSON writes a Uint8Array, and a form writes a list.
_INDEX = re.compile(rb'"\d++\\*+"\s*+:')
_FORM_LIST_ITEM = re.compile(rb"&[\w.\[\]]{1,40}=(?=\d{1,3}\b)")
_NUMBER = re.compile(rb"-?\d{1,3}")
_FROM_URL_SAFE = bytes.maketrans(b"-_", b"+/")
_ZIP_ENTRY = re.compile(rb"PK\x03\x04.{4}\x08\x00.{16}(..)(..)", re.DOTALL)


def _alphabet(characters: str) -> bytes:
    return bytes(chr(byte) in characters for byte in range(256))


_HEX = _alphabet(string.hexdigits)
_BASE64 = _alphabet(string.ascii_letters + string.digits + "+/-_\r\n")
_NUMBERS = _alphabet(string.digits + string.whitespace + '-+,":\\')


def unescaped(data: bytes) -> bytes:
    """Without UTF-16's zeros, percent escapes and JSON's."""
    data = unquote_to_bytes(unquote_to_bytes(data.replace(b"\0", b"")))
    data = _ESCAPE.sub(lambda escape: bytes([int(escape[1], 16)]), data)
    return _ESCAPED_SPACE.sub(b"\n", _ESCAPED_SLASH.sub(b"/", data))


def readings(body: bytes) -> Iterator[bytes]:
    """`body`, and all that it may be a wrapping of, the outermost first."""
    return iter(_Unwrapping(body))


class _Unwrapping:
    def __init__(self, body: bytes) -> None:
        self._waiting = deque([(0, [body])])
        self._room = _WORK_FOR_A_BYTE * len(body) + _WORK_FOR_ANY_BODY

    def __iter__(self) -> Iterator[bytes]:
        while self._waiting:
            depth, pieces = self._waiting.popleft()
            # Pieces are read as one, since a body may hold a hundred thousand.
            yield (data := b";".join(pieces))
            if (text := unescaped(data)) != data:
                yield text
            if depth < MAX_WRAPPINGS and self._room > 0:
                decoded = [*_from_hex(text), *_from_base64(text), *_from_numbers(text)]
                self._room -= sum(map(len, decoded))
                if inner := [*decoded, *self._inflated(data, pieces)]:
                    self._waiting.append((depth + 1, inner))

    def _inflated(self, data: bytes, pieces: list[bytes]) -> Iterator[bytes]:
        for source, start, name in _possible_streams(data, pieces):
            if self._room <= 0:
                return
            stream = inflate(source, name, self._room, start=start)
            self._room -= len(stream.data) + stream.consumed // 4
            if stream.data and (stream.is_whole or len(stream.data) > stream.consumed):
                yield stream.data


def _possible_streams(data: bytes, pieces: list[bytes]) -> Iterator[tuple[bytes, int, str]]:
    for name, header in HEADERS.items():
        for found in re.finditer(re.escape(header), data):
            yield data, found.start(), name
    for entry in _ZIP_ENTRY.finditer(data):
        yield (
            data,
            entry.end() + sum(int.from_bytes(size, "little") for size in entry.groups()),
            "raw deflate",
        )
    for piece in pieces:
        for part in (piece, *_parts(piece)):
            if (known := format_of(part)) == "zlib":
                yield part, 0, known
            if len(part) <= _LONGEST:
                yield from ((part, 0, name) for name in ("br", "raw deflate"))


def _parts(body: bytes) -> Iterator[bytes]:
    """Of a multipart body."""
    if body.startswith(b"--") and (boundary := body[:200].partition(b"\r\n")[0]):
        yield from (part.partition(b"\r\n\r\n")[2] for part in body.split(b"\r\n" + boundary))


def _runs(text: bytes, alphabet: bytes, shortest: int) -> Iterator[bytes]:
    """Found in a mask, which is many times faster than a pattern."""
    mask, end = text.translate(alphabet) + b"\0", 0
    while (start := mask.find(b"\1" * shortest, end)) >= 0:
        end = mask.find(b"\0", start)
        yield text[start:end]


def _from_hex(text: bytes) -> Iterator[bytes]:
    for run in _runs(text, _HEX, 2 * _SHORTEST):
        for digits in (run, run[1:]):  # a byte before it may happen to be a digit
            yield binascii.a2b_hex(digits[: len(digits) // 2 * 2])


def _from_base64(text: bytes) -> Iterator[bytes]:
    for run in _runs(text, _BASE64, _SHORTEST * 4 // 3):
        if b"\0" not in run[2:].translate(_HEX):
            continue
        letters = run.translate(_FROM_URL_SAFE, delete=b"\r\n")
        for skipped in range(4 if len(letters) <= _LONGEST else 1):  # it may follow a path, or a length
            shifted = letters[skipped:]
            yield binascii.a2b_base64((shifted[:-1] if len(shifted) % 4 == 1 else shifted) + b"==")


def _from_numbers(text: bytes) -> Iterator[bytes]:
    for run in _runs(_FORM_LIST_ITEM.sub(b",", text), _NUMBERS, 2 * _SHORTEST):
        if run.count(b",") >= _SHORTEST:
            yield bytes(int(number) & 0xFF for number in _NUMBER.findall(_INDEX.sub(b"", run)))
