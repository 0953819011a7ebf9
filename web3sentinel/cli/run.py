"""`run`, and the options that it shares with `replay`."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NoReturn

import typer

from web3sentinel.cli.progress import show_news, showing_progress
from web3sentinel.cli.terminal import say
from web3sentinel.errors import UsageError
from web3sentinel.records.account_kinds import AccountKind

if TYPE_CHECKING:
    from web3sentinel.agent.plan import Plan
    from web3sentinel.records.report import Report

DEFAULT_OUT = Path(".web3sentinel/run")

Rpc = Annotated[str | None, typer.Option(metavar="URL", help="Read from this node. Sends are blocked.")]
Fork = Annotated[str | None, typer.Option(metavar="URL", help="Fork this node. Sends land on the fork.")]
Anvil = Annotated[str | None, typer.Option(metavar="URL", help="Use your running anvil.")]
ConfigFile = Annotated[
    Path | None, typer.Option("--config", metavar="FILE", help="Default: web3sentinel.toml.")
]
Headed = Annotated[bool, typer.Option("--headed", help="Show the browser's windows.")]
Out = Annotated[Path, typer.Option(metavar="DIR", help="Where the reports go.")]


def run(
    url: Annotated[
        str | None,
        typer.Argument(
            metavar="[URL or TARGET]", help="A running app, or a target. Default: boot the config's."
        ),
    ] = None,
    rpc: Rpc = None,
    fork: Fork = None,
    anvil: Anvil = None,
    fund: Annotated[
        list[str] | None, typer.Option(metavar="TOKEN=AMOUNT", help="Give this to every fresh wallet.")
    ] = None,
    account: Annotated[
        AccountKind | None, typer.Option(help="Explore as this kind of account. Default: the config's.")
    ] = None,
    repo: Annotated[Path | None, typer.Option(metavar="DIR", help="Read the app's code too.")] = None,
    goal: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Have the model test this one flow.")
    ] = None,
    plan: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Have the model test these flows.")
    ] = None,
    no_model: Annotated[bool, typer.Option("--no-model", help="Skip the stages that use a model.")] = False,
    full: Annotated[bool, typer.Option("--full", help="Audit unchanged screens again.")] = False,
    seed: Annotated[
        int | None, typer.Option(metavar="N", help="Repeat the exploration that had this seed.")
    ] = None,
    compare: Annotated[
        Path | None, typer.Option(metavar="REPORT", help="List what is new, fixed and unchanged since it.")
    ] = None,
    only: Annotated[
        list[str] | None, typer.Option(metavar="GLOB", help="Probe only the actions with this route or name.")
    ] = None,
    shard: Annotated[str | None, typer.Option(metavar="I/N", help="Do one part of N, for `merge`.")] = None,
    headed: Headed = False,
    config: ConfigFile = None,
    out: Out = DEFAULT_OUT,
) -> None:
    """Explore a dApp, verify what is found, and report."""
    import asyncio

    from web3sentinel.config.fleet import TARGET_NAME
    from web3sentinel.records.report import RunTarget
    from web3sentinel.report.files import read_report
    from web3sentinel.run import pipeline
    from web3sentinel.run.agent import PLAN_FILE
    from web3sentinel.run.target import config_for, exploring

    try:
        earlier = read_report(compare) if compare else None  # first, as it may be the one in `out`
    finally:
        make_way(out, plan=out / PLAN_FILE if repo and not (goal or plan or no_model) else None)
    funding = dict(map(_token_and_amount, fund or ()))
    target = RunTarget(
        url=url, rpc=rpc, fork=fork, anvil=anvil, fund=funding, account=account, config=config and str(config)
    )
    planned = _given_plan(goal, plan, no_model)
    with showing_progress() as progress:
        if url and re.fullmatch(TARGET_NAME, url):
            from web3sentinel.fleet.qa import run_by_hand

            if repo:
                raise UsageError("A target names its own repo, so leave out --repo.")
            if compare or headed or only or shard:
                raise UsageError(
                    "--compare, --headed, --only and --shard take a URL or a config, not a target."
                )
            running = run_by_hand(
                url, target, out, progress, use_models=not no_model, full=full, plan=planned, seed=seed
            )
        else:
            options = pipeline.RunOptions(
                config=exploring(config_for(target), seed=seed, only=only, shard=_part_of(shard)),
                target=target,
                out=out,
                repo=repo,
                use_models=not no_model,
                full=full,
                plan=planned,
                headed=headed,
                earlier=earlier,
            )
            running = pipeline.run(options, progress)
        report = asyncio.run(running)
    finish_with(report, out)


def make_way(out: Path, *, plan: Path | None = None) -> None:
    """Before anything can go wrong, so that CI never picks up an earlier run's report."""
    from web3sentinel.report.files import read_report
    from web3sentinel.report.folder import withdraw_reports

    try:
        earlier = read_report(out)
    except UsageError:
        earlier = None
    withdraw_reports(out, plan=plan)
    if earlier and earlier.verdict != "pass":
        show_news("out", f"replacing an earlier report in {out}, whose verdict was {earlier.verdict}")


def finish_with(report: "Report", out: Path) -> NoReturn:
    from rich.console import Console

    from web3sentinel.records.report import EXIT_CODES
    from web3sentinel.report.files import REPORT_HTML
    from web3sentinel.report.summary import summary_of

    say()
    Console().print(summary_of(report))
    if (out / REPORT_HTML).exists():
        say(f"\nReport: {out / REPORT_HTML}")
    raise typer.Exit(EXIT_CODES[report.verdict])


def _given_plan(goal: str | None, file: Path | None, no_model: bool) -> "Plan | None":
    from web3sentinel.agent.plan import Plan
    from web3sentinel.records.files import read_model

    if sum([goal is not None, file is not None, no_model]) > 1:
        raise UsageError("Give only one of --goal, --plan and --no-model.")
    if goal is not None:
        return Plan.for_goal(goal)
    return read_model(Plan, file) if file else None


def _token_and_amount(given: str) -> tuple[str, str]:
    token, _, amount = map(str.strip, given.partition("="))
    if not token or not amount:
        raise UsageError(f"Write --fund as TOKEN=AMOUNT, such as USDC=1000, not {given!r}.")
    return token, amount


def _part_of(shard: str | None) -> tuple[int, int] | None:
    if shard is None:
        return None
    if not (given := re.fullmatch(r"(\d{1,3})/(\d{1,3})", shard)):
        raise UsageError(f"Write --shard as I/N, such as 2/4, not {shard!r}.")
    return int(given[1]), int(given[2])
