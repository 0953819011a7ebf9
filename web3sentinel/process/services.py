"""Boot an app: its set-up commands, then its services."""

import asyncio
import errno
import os
import socket
from collections.abc import Callable, Mapping
from pathlib import Path
from string import Template
from urllib.parse import urlsplit

import aiohttp
from pydantic import ConfigDict, Field

from web3sentinel.errors import ProcessError, UsageError
from web3sentinel.process.tree import ProcessTree
from web3sentinel.process.trust import client_for
from web3sentinel.records.strict import Strict
from web3sentinel.records.urls import require_http_url


class Command(Strict):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    command: str
    """Run by `sh`."""
    directory: str = "."
    env: dict[str, str] = Field(default_factory=dict)
    timeout: float = Field(120, gt=0)
    """Seconds."""


class Setup(Command):
    transacts: bool = True
    """Whether it may send transactions, as a deploy does. If so, it runs only on an anvil."""


class Service(Command):
    ready_url: str | None = None
    """Ready once this answers with a status below 500. By default the last service has the app's URL."""


class Launcher:
    """Starts commands with the run's variables, and without our secrets. For use on the core loop."""

    def __init__(
        self,
        root: Path,
        variables: Mapping[str, str],
        *,
        secrets: set[str],
        screen: Callable[[Mapping[str, str]], Mapping[str, str]] = dict,
    ) -> None:
        """`screen` gives what a command may have of the variables that it inherits or is configured with."""
        self._root, self._variables, self._screen = root, variables, screen
        self._inherited = {name: value for name, value in os.environ.items() if name not in secrets}

    def expand(self, text: str) -> str:
        return Template(text).safe_substitute({**self._inherited, **self._variables})

    def tree(self, command: Command) -> ProcessTree:
        directory = self._root / command.directory
        if not directory.is_dir():
            raise UsageError(f"The directory of `{command.command}` does not exist: {directory}")
        own = {name: self.expand(value) for name, value in command.env.items()}
        env = {**self._screen(self._inherited), **self._variables, **self._screen(own)}
        return ProcessTree(["sh", "-c", command.command], cwd=directory, env=env)


async def wait_until_done(setup: Setup, tree: ProcessTree) -> None:
    try:
        code = await asyncio.wait_for(tree.wait(), setup.timeout)
    except TimeoutError:
        raise _failed(setup, tree, f"did not end within {setup.timeout:g} s") from None
    if code:
        raise _failed(setup, tree, f"exited with code {code}")


async def wait_until_ready(service: Service, tree: ProcessTree, url: str) -> None:
    problem = "no answer"
    try:
        async with asyncio.timeout(service.timeout):
            # Code 0 is no failure: the command may have left its server in the background.
            while not tree.exit_code:
                if (problem := await probe(url) or "") == "":
                    return
                await asyncio.sleep(0.1)
    except TimeoutError:
        raise _failed(
            service, tree, f"was not ready at {url} within {service.timeout:g} s ({problem})"
        ) from None
    raise _failed(service, tree, f"exited with code {tree.exit_code}")


async def probe(url: str) -> str | None:
    """What is wrong with the server at `url`, if anything."""
    try:
        async with (
            client_for(url, 60) as session,
            session.get(url, allow_redirects=False) as response,
        ):
            return f"HTTP {response.status}" if response.status >= 500 else None
    except aiohttp.ClientConnectorError as error:
        refused = error.os_error.errno == errno.ECONNREFUSED
        return "connection refused" if refused else error.os_error.strerror or "no connection"
    except (aiohttp.ClientError, TimeoutError) as error:
        return type(error).__name__


async def require_free_port(service: Service, url: str) -> None:
    """Otherwise we would test whatever is there already."""
    parts = urlsplit(require_http_url(url, f"The ready_url of `{service.command}`"))
    port = parts.port or (443 if parts.scheme == "https" else 80)
    try:
        _, writer = await asyncio.wait_for(asyncio.open_connection(parts.hostname, port), 2)
    except OSError:
        return
    writer.close()
    raise ProcessError(
        f"Port {port} is busy, so `{service.command}` was not started. Stop what is using it, "
        "or test that server by giving its URL on the command line."
    )


def free_ports(count: int) -> list[int]:
    sockets = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
    ports = [bound.getsockname()[1] for bound in sockets]
    for bound in sockets:
        bound.close()
    return ports


def _failed(command: Command, tree: ProcessTree, what: str) -> ProcessError:
    return ProcessError(f"`{command.command}` {what}. Its output ends:\n{tree.tail()}")
