"""Printing. Text from a page, a repo or a model cannot steer the terminal or a CI runner."""

import typer


def say(text: str = "", *, colour: str | None = None, bold: bool = False, err: bool = False) -> None:
    from web3sentinel.records.log_text import fit_for_a_log

    typer.secho(fit_for_a_log(text), fg=colour, bold=bold or None, err=err)


def complain(text: str) -> None:
    say(f"error: {text}", colour="red", err=True)
