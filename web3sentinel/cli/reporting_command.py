"""A command that writes reports, and leaves no earlier ones even if its command line is wrong."""

import contextlib
from itertools import pairwise
from pathlib import Path
from typing import Any

from typer.core import TyperCommand

from web3sentinel.errors import UsageError


class ReportingCommand(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        words = [part for word in args for part in (word.split("=", 1) if word.startswith("--") else [word])]
        try:
            return super().parse_args(ctx, args)
        except Exception as error:
            if getattr(error, "exit_code", None) == UsageError.exit_code:
                self._withdraw(dict(pairwise(words)))
            raise

    def _withdraw(self, given: dict[str, str]) -> None:
        from web3sentinel.report.folder import withdraw_reports

        paths = {
            option.name: Path(given.get(option.opts[0], str(option.default)))
            for option in self.params
            if option.name in ("out", "report")
        }
        if "report" not in paths or not is_in(paths["report"], paths["out"]):
            with contextlib.suppress(UsageError):  # the command line's error is the one to tell
                withdraw_reports(paths["out"])


def is_in(report: Path, out: Path) -> bool:
    """Whether a report that is to be read is the one in `out`."""
    return out.resolve() in (report.resolve(), report.resolve().parent)
