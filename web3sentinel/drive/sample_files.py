"""Small files to upload, where a form requires one."""

import struct
import zlib

_TEXTS = {
    "application/json": '{"name": "Test entry"}',
    "application/pdf": "%PDF-1.4\n%%EOF\n",
    "image/svg+xml": '<svg xmlns="http://www.w3.org/2000/svg" width="64" height="64"/>',
    "text/csv": f"0x7e57{'0' * 32}7e57,1\n",
}
_SIDE = 64


def sample_of(kind: str) -> bytes:
    """`kind` is a MIME type. Browsers go by a picture's content, so a PNG serves for any."""
    if kind.startswith("image/") and kind not in _TEXTS:
        return _grey_square()
    return _TEXTS.get(kind, "Test entry\n").encode()


def _grey_square() -> bytes:
    def chunk(name: bytes, data: bytes) -> bytes:
        return struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))

    header = struct.pack(">IIBBBBB", _SIDE, _SIDE, 8, 0, 0, 0, 0)
    pixels = zlib.compress((b"\0" + b"\x80" * _SIDE) * _SIDE)
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", pixels) + chunk(b"IEND", b"")
