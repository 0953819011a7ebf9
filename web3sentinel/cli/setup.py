"""`init` and `doctor`."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from web3sentinel.cli.terminal import say
from web3sentinel.errors import ToolMissing, UsageError


def init(
    repo: Annotated[Path, typer.Argument(help="The folder with package.json.")] = Path(),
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
    say(f"Wrote {path}. Check its URL and command, then run `web3sentinel run`.")


def doctor(fix: Annotated[bool, typer.Option("--fix", help="Install what is missing.")] = False) -> None:
    """Check for the browser, anvil and Safe's contracts."""
    from playwright.sync_api import sync_playwright

    from web3sentinel.config.load import load_config
    from web3sentinel.process.install import install_anvil, install_browser, install_safe_contracts
    from web3sentinel.process.toolchain import find_anvil, find_browser, find_safe_contracts

    configured = load_config().browser
    with sync_playwright() as playwright:
        playwrights = playwright.chromium.executable_path
    found = [
        _check("browser", lambda: find_browser(playwrights, configured), lambda: install_browser(_ask), fix),
        _check("anvil", find_anvil, install_anvil, fix),
    ]
    _check("Safe contracts", find_safe_contracts, install_safe_contracts, fix, is_optional=True)
    if not all(found):
        raise typer.Exit(ToolMissing.exit_code)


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
