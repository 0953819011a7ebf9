"""Write a file so that a reader, or a kill, finds either the old contents or the new."""

import os
import uuid
from pathlib import Path


def write_atomically(path: Path, text: str, *, mode: int = 0o666) -> None:
    draft = path.with_name(f".{path.name}.{uuid.uuid4().hex}.draft")
    try:
        with open(
            draft, "x", encoding="utf-8", opener=lambda name, flags: os.open(name, flags, mode)
        ) as file:
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
