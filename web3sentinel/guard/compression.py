"""Inflate gzip, deflate, Brotli and Zstandard, within a limit."""

import sys
import zlib
from collections.abc import Callable
from typing import Any, NamedTuple

import brotli

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

HEADERS = {"gzip": b"\x1f\x8b\x08", "zstd": b"\x28\xb5\x2f\xfd"}
# A decompressor copies what it is given past the end of its stream, so it is given little at a time.
_CHUNK = 4_096
_DECOMPRESSORS: dict[str, Callable[[], Any]] = {
    "gzip": lambda: zlib.decompressobj(31),
    "zlib": lambda: zlib.decompressobj(15),
    "raw deflate": lambda: zlib.decompressobj(-15),
    "zstd": zstd.ZstdDecompressor,
    "br": brotli.Decompressor,
}
_FORMATS_OF = {
    **dict.fromkeys(("gzip", "x-gzip", "deflate"), ("gzip", "zlib", "raw deflate")),
    "br": ("br",),
    "zstd": ("zstd",),
}
# Clients also put a charset, or S3's framing, in Content-Encoding.
_NOT_COMPRESSIONS = ("", "identity", "none", "utf-8", "utf8", "aws-chunked")


class TooLarge(Exception):
    """Past a stated limit."""


class Inflated(NamedTuple):
    data: bytes
    consumed: int
    is_whole: bool


def format_of(data: bytes) -> str | None:
    """The format whose header `data` starts with. Raw deflate and Brotli have none."""
    is_zlib = len(data) > 2 and data[0] & 0x8F == 0x08 and int.from_bytes(data[:2]) % 31 == 0
    named = (name for name, header in HEADERS.items() if data.startswith(header))
    return next(named, "zlib" if is_zlib else None)


def compressions_in(header: str) -> list[str]:
    """Those that an encoding header names, the outermost first."""
    names = (name.strip() for name in reversed(header.lower().split(",")))
    return [name for name in names if name not in _NOT_COMPRESSIONS]


def inflate_as_declared(data: bytes, compression: str, limit: int) -> bytes | None:
    """None if it is not wholly that, or that is unknown."""
    attempts = (inflate_all(data, name, limit) for name in _FORMATS_OF.get(compression, ()))
    return next((attempt.data for attempt in attempts if attempt.is_whole), None)


def inflate_all(data: bytes, name: str, limit: int) -> Inflated:
    """gzip and Zstandard streams can be joined end to end."""
    inflated, at = bytearray(), 0
    while True:
        stream = inflate(data, name, limit + 1 - len(inflated), start=at)
        inflated += stream.data
        at += stream.consumed
        if len(inflated) > limit:
            raise TooLarge(f"it inflates to over {limit // 2**20} MB")
        if not stream.is_whole or at == len(data) or format_of(data[at : at + 4]) != name:
            return Inflated(bytes(inflated), at, stream.is_whole and at == len(data))


def inflate(data: bytes, name: str, room: int, *, start: int = 0) -> Inflated:
    """One stream, up to its end, to damage in it, or until `room` bytes have come out."""
    stream, inflated, at = _DECOMPRESSORS[name](), bytearray(), start
    try:
        while at < len(data) and len(inflated) < room:
            chunk = data[at : at + _CHUNK]
            at += len(chunk)
            if name == "br":
                inflated += stream.process(chunk, output_buffer_limit=room - len(inflated))
                if stream.is_finished():
                    return Inflated(bytes(inflated), at - start, True)
            else:
                inflated += stream.decompress(chunk, room - len(inflated))
                if stream.eof:
                    return Inflated(bytes(inflated), at - start - len(stream.unused_data), True)
    except (zlib.error, zstd.ZstdError, brotli.error):
        pass
    return Inflated(bytes(inflated), at - start, False)
