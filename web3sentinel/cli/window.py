"""The commands `open` and `record`: a browser window with the wallet."""

from pathlib import Path
from typing import Annotated

import typer

from web3sentinel.cli.progress import show_news
from web3sentinel.cli.run import Anvil, ConfigFile, Fork, Rpc
from web3sentinel.cli.terminal import say

Url = Annotated[
    str | None, typer.Argument(metavar="[URL]", help="A running app. Default: boot the config's.")
]


def open_window(
    url: Url = None, rpc: Rpc = None, fork: Fork = None, anvil: Anvil = None, config: ConfigFile = None
) -> None:
    """Click through the app yourself, with the wallet, the guard and the rules."""
    record(url, [], rpc, fork, anvil, config)


def record(
    url: Url = None,
    out: Annotated[
        list[Path],
        typer.Option(metavar="FILE", help="A .py or .ts test, or .toml steps. It may be repeated."),
    ] = [Path("tests/test_recorded.py")],  # noqa: B006
    rpc: Rpc = None,
    fork: Fork = None,
    anvil: Anvil = None,
    config: ConfigFile = None,
) -> None:
    """As `open`, and write what you did as a test."""
    import asyncio
    import contextlib

    from web3sentinel.records.report import RunTarget
    from web3sentinel.records.steps import Step
    from web3sentinel.run import by_hand
    from web3sentinel.run.target import config_for

    by_hand.require_writable(out)
    target, taken = (
        RunTarget(url=url, rpc=rpc, fork=fork, anvil=anvil, config=config and str(config)),
        list[Step](),
    )
    try:
        with contextlib.suppress(KeyboardInterrupt):
            asyncio.run(by_hand.let_a_person_click(config_for(target), taken, show_news))
    finally:
        for file in out if taken else ():
            say(f"Wrote {by_hand.write_recording(taken, target, file)}")
