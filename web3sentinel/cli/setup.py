"""The commands `init` and `doctor`: write a first config, and check the machine and the config."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from web3sentinel.cli.run import ConfigFile
from web3sentinel.cli.terminal import say
from web3sentinel.errors import ToolMissing, UsageError

if TYPE_CHECKING:
    from web3sentinel.config.schema import Config


def init(
    repo: Annotated[Path, typer.Argument(help="The top of the repo.")] = Path(),
    registry: Annotated[
        Path | None, typer.Option("--from", metavar="FILE", help="Import a Sentinel targets.json instead.")
    ] = None,
) -> None:
    """Write a starting web3sentinel.toml for a repo."""
    from web3sentinel.config.load import CONFIG_NAME
    from web3sentinel.config.starter import starter_config

    if registry:
        from web3sentinel.fleet.registry import import_registry

        say("\n".join(import_registry(registry, repo)))
        return
    path = repo / CONFIG_NAME
    if path.exists() or path.is_symlink():
        raise UsageError(f"{path} exists already, and was left as it is.")
    config = starter_config(repo)
    try:
        path.write_text(config, encoding="utf-8")
    except OSError as error:
        raise UsageError(f"Cannot write {path}: {error.strerror}.") from None
    say(f"Wrote {path}. Check its commands, then run `web3sentinel run`.")


def doctor(
    fix: Annotated[bool, typer.Option("--fix", help="Install what is missing.")] = False,
    config: ConfigFile = None,
) -> None:
    """Check for the browser, anvil and Safe's contracts, and check the config."""
    from playwright.sync_api import sync_playwright

    from web3sentinel.config.load import CONFIG_NAME, load_config
    from web3sentinel.process.install import install_anvil, install_browser, install_safe_contracts
    from web3sentinel.process.toolchain import find_anvil, find_browser, find_safe_contracts

    settings = load_config(config)
    with sync_playwright() as playwright:
        playwrights = playwright.chromium.executable_path
    found = [
        _check(
            "browser", lambda: find_browser(playwrights, settings.browser), lambda: install_browser(_ask), fix
        ),
        _check("anvil", find_anvil, install_anvil, fix),
    ]
    _check("Safe contracts", find_safe_contracts, install_safe_contracts, fix, is_optional=True)
    is_sound = _check_config(settings) if config or Path(CONFIG_NAME).exists() else True
    if not (is_sound and all(found)):
        raise typer.Exit(ToolMissing.exit_code if is_sound else UsageError.exit_code)


def _check_config(config: "Config") -> bool:
    from web3sentinel.run.checkup import faults_in, wants_of

    faults, wants = list(faults_in(config)), list(dict.fromkeys(wants_of(config)))
    for fault in faults:
        say(f"wrong    config: {fault}", colour="red")
    for want in wants:
        say(f"warning  config: {want}", colour="yellow")
    if not faults and not wants:
        say("ok       config", colour="green")
    return not faults


def _check(
    tool: str, find: Callable[[], Path], install: Callable[[], None], fix: bool, *, is_optional: bool = False
) -> bool:
    try:
        try:
            path = find()
        except ToolMissing:
            if not fix:
                raise
            say(f"installing the {tool}…")
            install()
            path = find()
    except ToolMissing as error:
        word, colour = ("optional", "yellow") if is_optional else ("missing ", "red")
        say(f"{word} {tool}: {error}", colour=colour)
        return False
    say(f"ok       {tool}: {path}", colour="green")
    return True


def _ask(command: str) -> bool:
    return sys.stdin.isatty() and typer.confirm(f"Playwright's download failed. Run `{command}`?")
