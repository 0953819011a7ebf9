"""What would stop a run of this config, found without starting anything."""

import os
import shlex
import shutil
import socket
from collections.abc import Iterator
from urllib.parse import urlsplit

from web3sentinel.check.rulebook import Rulebook
from web3sentinel.config.schema import Config
from web3sentinel.errors import UsageError
from web3sentinel.process.services import Command
from web3sentinel.run.pipeline import baseline_of

_PACKAGE_MANAGERS = ("npm", "npx", "pnpm", "yarn", "bun", "bunx")


def faults_in(config: Config) -> Iterator[str]:
    """What is wrong on every machine."""
    for check in (lambda: Rulebook(config.gate, config.root), lambda: baseline_of(config)):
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
    is_fixed = config.app.services and "$" not in (config.app.url or "$")
    for port in filter(
        None, [is_fixed and urlsplit(config.app.url).port, config.chain and config.chain.port]
    ):
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                yield f"Port {port} is busy."


def _wants_of_a_command(command: Command, config: Config) -> Iterator[str]:
    folder = (config.root / command.directory).resolve()
    program = next((word for word in command.command.split() if "=" not in word), "")
    is_plain = (
        program == shlex.quote(program)
        and "/" not in program
        and program not in ("cd", "export", "exec", ".")
    )
    if is_plain and not shutil.which(program):
        yield f"`{program}` is not on PATH."
    elif program in _PACKAGE_MANAGERS:
        installed = (
            above / name for above in [folder, *folder.parents] for name in ("node_modules", ".pnp.cjs")
        )
        if not any(path.exists() for path in installed):
            yield f"The packages of `{command.command}` are not installed."
