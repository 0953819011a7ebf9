"""`replay`, `promote` and `accept`: what to do with a report's findings."""

from pathlib import Path
from typing import Annotated

import typer

from web3sentinel.cli.progress import showing_progress
from web3sentinel.cli.reporting_command import is_in
from web3sentinel.cli.run import DEFAULT_OUT, Anvil, ConfigFile, Fork, Headed, Out, Rpc, finish_with, make_way
from web3sentinel.cli.terminal import say
from web3sentinel.errors import UsageError

ReportFile = Annotated[Path, typer.Option("--report", metavar="FILE", help="A report.json, or its folder.")]


def replay(
    names: Annotated[
        list[str] | None,
        typer.Argument(metavar="[FINDING or FLOW]...", help="Default: all that are recorded."),
    ] = None,
    report: ReportFile = DEFAULT_OUT,
    url: Annotated[str | None, typer.Option(help="Where the app is now, if it has moved.")] = None,
    rpc: Rpc = None,
    fork: Fork = None,
    anvil: Anvil = None,
    headed: Headed = False,
    config: ConfigFile = None,
    out: Out = Path(".web3sentinel/replay"),
) -> None:
    """Rerun a report's findings and flows, with no model."""
    import asyncio

    from web3sentinel.records.report import RunTarget
    from web3sentinel.report.files import read_report
    from web3sentinel.run import replaying
    from web3sentinel.run.pipeline import RunOptions
    from web3sentinel.run.target import again, config_for

    if not is_in(report, out):
        make_way(out)
    earlier = read_report(report)
    items = [replaying.chosen(earlier, name) for name in names] if names else replaying.recorded_in(earlier)
    if not items:
        raise UsageError("The report has no confirmed finding and no flow to replay.")
    target = again(
        earlier.aim, RunTarget(url=url, rpc=rpc, fork=fork, anvil=anvil, config=config and str(config))
    )
    options = RunOptions(config=config_for(target), target=target, out=out, headed=headed)
    with showing_progress() as progress:
        replayed = asyncio.run(replaying.replay(items, options, progress))
    finish_with(replayed, out)


def promote(
    findings: Annotated[list[str], typer.Argument(metavar="FINDING...", help="An id, or the start of one.")],
    report: ReportFile = DEFAULT_OUT,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where the tests go.")] = Path("tests"),
    typescript: Annotated[
        bool, typer.Option("--typescript", help="For @playwright/test, not pytest.")
    ] = False,
) -> None:
    """Turn a finding into a test that fails until the bug is fixed."""
    from web3sentinel.confirm.promote import write_test
    from web3sentinel.records.credentials import hidden, variables_in
    from web3sentinel.report.files import read_report
    from web3sentinel.run.replaying import finding_in

    earlier = read_report(report)
    for finding in [finding_in(earlier, name) for name in findings]:
        say(f"Wrote {write_test(finding, earlier.aim, out, typescript=typescript)}")
    if earlier.aim.url:
        say("The app and its node must be running when you run the test, as they were for the run.")
    for flag in earlier.aim.withheld:
        advice = (
            f"Set the `{flag}` option from the environment."
            if typescript
            else f"Give pytest --sentinel-{flag}."
        )
        say(f"The URL of --{flag} may hold a key, so it is not in the test. {advice}")
    if variables := variables_in(hidden(earlier.aim.url or "")):
        say(f"The app's credentials are not in the test. Set {' and '.join(variables)} when you run it.")


def accept(
    findings: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[FINDING or ACTION]...", help="Default: all confirmed findings and untested actions."
        ),
    ] = None,
    report: ReportFile = DEFAULT_OUT,
    config: ConfigFile = None,
    prune: Annotated[
        bool, typer.Option("--prune", help="Only drop the entries that no longer occur.")
    ] = False,
) -> None:
    """Add findings and untested actions to the baseline, so that a run can pass with them."""
    from web3sentinel.config.load import load_config
    from web3sentinel.confirm import gate
    from web3sentinel.report.files import read_report
    from web3sentinel.report.text import counted
    from web3sentinel.run.replaying import finding_in

    earlier = read_report(report)
    settings = load_config(config or (Path(earlier.aim.config) if earlier.aim.config else None))
    path = settings.root / settings.gate.baseline
    if prune:
        if findings:
            raise UsageError("--prune accepts nothing, so give it no finding or action.")
        gate.accept([], [], path, without=earlier.unused_baseline)
        say(f"Dropped {len(earlier.unused_baseline)} from {path}")
        return
    chosen = [finding for finding in earlier.findings if finding.status == "confirmed"]
    actions = [action for action in earlier.actions if action.id and not action.is_completed]
    if findings:
        actions = [
            a for a in actions if any(a.id.startswith(n) or n in (a.control, a.name) for n in findings)
        ]
        others = [
            n for n in findings if not any(a.id.startswith(n) or n in (a.control, a.name) for a in actions)
        ]
        chosen = [finding_in(earlier, name) for name in others]
    gate.accept(chosen, actions, path)
    say(
        f"Accepted {counted(len(chosen), 'finding')} and {counted(len(actions), 'untested action')} in {path}"
    )


def keep(
    names: Annotated[
        list[str] | None,
        typer.Argument(metavar="[FLOW or ACTION]...", help="Default: all that complete an untested action."),
    ] = None,
    report: ReportFile = DEFAULT_OUT,
    config: ConfigFile = None,
) -> None:
    """Add a model's steps to the config as a flow, so that later runs cover its action with no model."""
    from web3sentinel.report.files import read_report
    from web3sentinel.run import handing_over

    earlier = read_report(report)
    file = config or Path(earlier.aim.config or "web3sentinel.toml")
    kept = handing_over.keep(earlier, names or [], file)
    say(f"Added to {file}: {', '.join(kept)}" if kept else f"{file} has them already.")


def merge(
    parts: Annotated[list[Path], typer.Argument(metavar="FOLDER...", help="The reports of `run --shard`.")],
    config: ConfigFile = None,
    out: Out = DEFAULT_OUT,
) -> None:
    """Make one report and one verdict of a run's shards."""
    from web3sentinel.config.load import load_config
    from web3sentinel.run import merging

    if any(is_in(part, out) for part in parts):
        raise UsageError(f"{out} holds one of the parts. Give another --out.")
    make_way(out)
    finish_with(merging.merge(parts, load_config(config), out), out)
