"""What would stop a run of this config, found without starting anything."""

import os
import re
import shutil
import socket
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

from web3sentinel.check.rulebook import Rulebook
from web3sentinel.config.schema import Config
from web3sentinel.errors import UsageError
from web3sentinel.process.services import Command
from web3sentinel.records.urls import require_http_url
from web3sentinel.run.pipeline import baseline_of

_PACKAGE_MANAGERS = ("npm", "npx", "pnpm", "yarn", "bun", "bunx")
_SHELL_WORDS = re.compile(r"cd|export|exec|set|unset|if|for|while|until|case|trap|ulimit|umask|eval|command")


def faults_in(config: Config) -> Iterator[str]:
    """What is wrong on every machine."""
    for check in (
        lambda: Rulebook(config.gate, config.root),
        lambda: baseline_of(config),
        lambda: _fixed_url(config),
    ):
        try:
            check()
        except UsageError as error:
            yield str(error)
    for command in [*config.app.setup, *config.app.services]:
        if not (config.root / command.directory).is_dir():
            yield f"The directory of `{command.command}` does not exist: {command.directory}"


def wants_of(config: Config) -> Iterator[str]:
    """What this machine lacks just now."""
    keys = [config.chain.rpc_env, config.chain.fork_env] if config.chain else []
    for variable in filter(None, [*keys, config.wallet and config.wallet.private_key_env]):
        if not os.environ.get(str(variable)):
            yield f"The environment variable {variable} is not set."
    for command in [*config.app.setup, *config.app.services]:
        yield from _wants_of_a_command(command, config)
    if config.app.setup:
        yield from _empty_submodules(config.root)
    ports = [config.chain.port] if config.chain else []
    with suppress(UsageError):  # it is among the faults
        ports += [urlsplit(_fixed_url(config)).port] if config.app.services else []
    for port in filter(None, ports):
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                yield f"Port {port} is busy."


def _empty_submodules(root: Path) -> Iterator[str]:
    """Foundry keeps its libraries in them, and a plain clone leaves them empty."""
    listing = root / ".gitmodules"
    text = listing.read_text(encoding="utf-8", errors="replace") if listing.is_file() else ""
    for path in re.findall(r"^\s*path\s*=\s*(.*\S)", text, re.MULTILINE):
        if (root / path).is_dir() and not any((root / path).iterdir()):
            yield f"The submodule {path} is empty. Run `git submodule update --init --recursive`."


def _fixed_url(config: Config) -> str:
    """Empty if it depends on a variable."""
    url = config.app.url or ""
    return require_http_url(url, "The app's URL") if url and "$" not in url else ""


def _wants_of_a_command(command: Command, config: Config) -> Iterator[str]:
    folder = (config.root / command.directory).resolve()
    program = next((word for word in command.command.split() if "=" not in word), "")
    is_plain = re.fullmatch(r"\w[\w.-]*", program) and not _SHELL_WORDS.fullmatch(program)
    if is_plain and "PATH" not in command.env and not shutil.which(program):
        yield f"`{program}` is not on PATH."
    elif program in _PACKAGE_MANAGERS:
        installed = (
            above / name for above in [folder, *folder.parents] for name in ("node_modules", ".pnp.cjs")
        )
        if not any(path.exists() for path in installed):
            yield f"The packages of `{command.command}` are not installed."
