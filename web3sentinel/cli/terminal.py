"""Printing. Text from a page, a repo or a model cannot steer the terminal."""

import re

import typer

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def say(text: str = "", *, colour: str | None = None, bold: bool = False, err: bool = False) -> None:
    typer.secho(_CONTROL.sub("\ufffd", text), fg=colour, bold=bold or None, err=err)


def complain(text: str) -> None:
    say(f"error: {text}", colour="red", err=True)
