"""A command and everything that it starts."""

import asyncio
import contextlib
import re
import socket
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from contextlib import AsyncExitStack
from pathlib import Path

from web3sentinel.core import Resource
from web3sentinel.process.scratch import in_use
from web3sentinel.records.redact import redact

_KEEPER = Path(__file__).with_name("keeper.py")
_TAIL_CHUNKS = 200
_STACK_FRAME = re.compile(r"\s+at \S")
"""Node prints so many that they would push the error itself out."""
_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")


class ProcessTree(Resource):
    """Closing it, or our own death, ends the whole tree. For use on the core loop."""

    def __init__(
        self,
        argv: Sequence[str],
        *,
        cwd: Path | None = None,
        env: Mapping[str, str] | None = None,
        echo: Callable[[bytes], object] = lambda chunk: None,
    ) -> None:
        self._argv, self._cwd, self._env, self._echo = argv, cwd, env, echo
        self._output: deque[bytes] = deque(maxlen=_TAIL_CHUNKS)
        self._printed = asyncio.Event()
        self._exit: asyncio.Task[int]

    async def _open(self, cleanup: AsyncExitStack) -> None:
        ours, theirs = socket.socketpair()
        status, lifeline = await asyncio.open_connection(sock=ours)
        cleanup.callback(lifeline.close)
        with theirs:
            keeper = await asyncio.create_subprocess_exec(
                *(sys.executable, "-P", str(_KEEPER), *self._argv),
                stdin=theirs.fileno(),
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                pass_fds=[in_use()],
                cwd=self._cwd,
                env=self._env,
                start_new_session=True,  # Ctrl-C reaches us alone, and we end the tree in order
            )
        assert keeper.stdout
        draining = asyncio.create_task(self._drain(keeper.stdout))
        self._exit = asyncio.create_task(self._read_exit_code(status))
        cleanup.push_async_callback(asyncio.wait, [draining, self._exit], timeout=1)
        cleanup.push_async_callback(keeper.wait)
        cleanup.callback(lifeline.close)

    async def _drain(self, output: asyncio.StreamReader) -> None:
        while chunk := await output.read(16_384):
            self._output.append(chunk)
            self._echo(chunk)
            self._printed.set()

    async def _read_exit_code(self, status: asyncio.StreamReader) -> int:
        line = await status.readline()
        await asyncio.sleep(0.05)  # its last words come down another pipe
        self._printed.set()
        return int(line or -1)

    @property
    def exit_code(self) -> int | None:
        """The command's own. What it left in the background runs until we close."""
        return self._exit.result() if self._exit.done() else None

    async def wait(self) -> int:
        return await asyncio.shield(self._exit)

    async def wait_for_output(self, pattern: str, *, timeout: float) -> re.Match[str] | None:
        """None if the command ends, or the time runs out, before it prints `pattern`."""
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(timeout):
                while not (found := re.search(pattern, self._text())) and self.exit_code is None:
                    self._printed.clear()
                    await self._printed.wait()
                return found
        return None

    def tail(self, lines: int = 20) -> str:
        """The end of the output, indented for an error message."""
        said = [line for line in self._text().strip().splitlines() if not _STACK_FRAME.match(line)]
        last = said[-lines:] or ["(no output)"]
        return redact("\n".join(f"  | {line[:300]}" for line in last))

    def _text(self) -> str:
        return _COLOUR.sub("", b"".join(self._output).decode(errors="replace"))
