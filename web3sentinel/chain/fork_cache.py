"""What forks have fetched of a pinned block's state, kept for other workers and for later runs."""

import asyncio
import fcntl
import json
import sqlite3
from collections.abc import Awaitable, Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import Any
from zlib import crc32

from platformdirs import user_cache_path

_BLOCKS_KEPT = 20
_GLANCE_SECONDS = 0.01


class ForkCache:
    """A file for each block's hash, which no other history shares, and each host, as their methods differ."""

    def __init__(self, block_hash: str, host: str) -> None:
        (folder := user_cache_path("web3sentinel") / "forks").mkdir(parents=True, exist_ok=True)
        name = f"{int(block_hash, 16):064x}-{crc32(host.encode()):08x}"
        self._locks = (folder / f"{name}.lock").open("w")
        self._answers = sqlite3.connect(folder / f"{name}.sqlite", isolation_level=None, timeout=30)
        self._answers.execute("PRAGMA synchronous = OFF")
        self._answers.execute("CREATE TABLE IF NOT EXISTS answers (read TEXT PRIMARY KEY, answer TEXT)")
        _forget_the_oldest(folder)

    def close(self) -> None:
        with closing(self._locks):
            self._answers.close()

    async def answer(self, read: list[Any], fetch: Callable[[], Awaitable[Any]]) -> Any:
        """While one process fetches it, the others wait for that."""
        key = json.dumps(read).lower()
        await self._lock(byte := crc32(key.encode()))
        try:
            if row := self._answers.execute("SELECT answer FROM answers WHERE read = ?", [key]).fetchone():
                return json.loads(row[0])
            if (answer := await fetch()) is not None:
                self._answers.execute(
                    "INSERT OR IGNORE INTO answers VALUES (?, ?)", [key, json.dumps(answer)]
                )
            return answer
        finally:
            fcntl.lockf(self._locks, fcntl.LOCK_UN, 1, byte)

    async def _lock(self, byte: int) -> None:
        while True:
            with suppress(BlockingIOError):
                fcntl.lockf(self._locks, fcntl.LOCK_EX | fcntl.LOCK_NB, 1, byte)
                return
            await asyncio.sleep(_GLANCE_SECONDS)


def _forget_the_oldest(folder: Path) -> None:
    with suppress(FileNotFoundError):  # another worker is doing the same
        for lock in sorted(folder.glob("*.lock"), key=lambda file: file.stat().st_mtime)[:-_BLOCKS_KEPT]:
            lock.with_suffix(".sqlite").unlink(missing_ok=True)
            lock.unlink()
