"""The commands `tick`, `status` and `schedule`, which run agents over several repos."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from web3sentinel.cli.run import ConfigFile
from web3sentinel.cli.terminal import say
from web3sentinel.errors import SentinelError, UsageError


class Scheduler(StrEnum):
    systemd = "systemd"
    launchd = "launchd"
    cron = "cron"


_NATIVE = Scheduler.launchd if sys.platform == "darwin" else Scheduler.systemd


def tick(
    retry: Annotated[
        bool, typer.Option("--retry", help="Do not wait to retry a job that keeps failing.")
    ] = False,
    config: ConfigFile = None,
) -> None:
    """Run the fleet's agents that are due."""
    import asyncio

    from web3sentinel.config.load import load_config
    from web3sentinel.fleet.tick import tick

    if not asyncio.run(tick(load_config(config), say, retry=retry)):
        raise typer.Exit(SentinelError.exit_code)


def status(
    runs: Annotated[int, typer.Option(min=0, help="How many of each agent's runs to show.")] = 3,
    config: ConfigFile = None,
) -> None:
    """Show the fleet's recent runs, and what is due."""
    from web3sentinel.config.load import load_config
    from web3sentinel.fleet.status import status_of
    from web3sentinel.fleet.target import targets_of

    say("\n\n".join("\n".join(status_of(target, runs)) for target in targets_of(load_config(config))))


def schedule(
    using: Annotated[Scheduler, typer.Option(help="For cron, the line is only printed.")] = _NATIVE,
    env_file: Annotated[
        Path | None,
        typer.Option(metavar="FILE", exists=True, dir_okay=False, help="Shell assignments for each tick."),
    ] = None,
    remove: Annotated[bool, typer.Option("--remove", help="Stop the ticks.")] = False,
    config: ConfigFile = None,
) -> None:
    """Run `tick` every 15 minutes."""
    from web3sentinel.config.load import CONFIG_NAME, load_config
    from web3sentinel.fleet.schedule import Launchd, Systemd
    from web3sentinel.fleet.target import state_folder, targets_of

    path = (config or Path(CONFIG_NAME)).resolve()
    if remove and using == Scheduler.cron:
        raise UsageError("Remove the line with `crontab -e`.")
    kind = Launchd if using == Scheduler.launchd else Systemd
    if remove:  # the config may be gone by now
        if not (timer := kind(path, path.parent)).file.exists():
            raise UsageError(f"No {using} timer is installed for {path}.")
        timer.remove()
        return say(f"Removed {timer.file}")
    targets_of(settings := load_config(path))
    timer = kind(path, state_folder(settings))
    timer.write_script(env_file and env_file.resolve())
    if using == Scheduler.cron:
        return say(timer.cron_line)
    timer.install()
    return say(f"Installed {timer.file}\nTicks are logged in {timer.state / 'tick.log'}")
