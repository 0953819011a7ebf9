"""The command line: parse, call, print.

Commands import the package inside their functions, so that `--help` stays quick.
"""

import atexit
import gc
import signal
import sys
from types import FrameType
from typing import Annotated

import typer

from web3sentinel.cli import attest, audit_diff, findings, fleet, mcp, recon, run, serve, setup, window
from web3sentinel.cli.reporting_command import ReportingCommand
from web3sentinel.cli.terminal import complain
from web3sentinel.errors import SentinelError

app = typer.Typer(
    help="Test Web3 dApps with a wallet that cannot lose money.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
app.command(cls=ReportingCommand)(run.run)
app.command(cls=ReportingCommand)(findings.replay)
app.command()(findings.promote)
app.command()(findings.accept)
app.command()(findings.keep)
app.command()(findings.merge)
app.command("open")(window.open_window)
app.command()(window.record)
app.command()(setup.init)
app.command()(setup.doctor)
app.command()(recon.recon)
app.command()(audit_diff.audit_diff)
app.command(context_settings={"allow_interspersed_args": False})(attest.attest)
app.command()(attest.verify)
app.command()(mcp.mcp)
app.command()(serve.serve)
app.command()(fleet.tick)
app.command()(fleet.status)
app.command()(fleet.schedule)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(f"web3sentinel {version('web3sentinel')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    pass


def _as_ctrl_c(number: int, frame: FrameType | None) -> None:
    """asyncio's own handler cancels a run in good order, which leaves a report."""
    handler = signal.getsignal(signal.SIGINT)
    (handler if callable(handler) else signal.default_int_handler)(number, frame)


def main() -> None:
    signal.signal(signal.SIGTERM, _as_ctrl_c)
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as it is under nohup
        signal.signal(signal.SIGHUP, _as_ctrl_c)
    atexit.register(gc.freeze)  # Python's last collection only delays the exit
    try:
        app()
    except SentinelError as error:
        complain(str(error))
        sys.exit(error.exit_code)
    except Exception as error:
        from web3sentinel.records.crashes import record_crash

        complain(f"web3sentinel met an unexpected error. {record_crash(error)}")
        sys.exit(SentinelError.exit_code)
