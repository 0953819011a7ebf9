"""Screenshots as data URLs, so that report.html is one file."""

from base64 import b64encode
from pathlib import Path

MAX_BYTES = 30_000_000
_TYPES = {b"\xff\xd8\xff": "image/jpeg", b"\x89PNG": "image/png"}


class Screenshots:
    """Embeds the images in one folder, in the order asked for, until they fill `MAX_BYTES`."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder.resolve()
        self._room = MAX_BYTES

    def data_url(self, name: str) -> str | None:
        try:
            path = (self._folder / name).resolve()
            if not path.is_relative_to(self._folder) or path.stat().st_size > self._room:
                return None
            image = path.read_bytes()
        except (OSError, ValueError):
            return None
        for signature, media_type in _TYPES.items():
            if image.startswith(signature):
                self._room -= len(image)
                return f"data:{media_type};base64,{b64encode(image).decode()}"
        return None
