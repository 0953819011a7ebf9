"""Write a finding as a pytest that fails now, and passes once the bug is fixed."""

import os
import re
import textwrap
from pathlib import Path
from typing import Any

from web3sentinel.errors import UsageError
from web3sentinel.records import steps
from web3sentinel.records.credentials import hidden, keep_secret
from web3sentinel.records.findings import Finding
from web3sentinel.records.report import RunTarget
from web3sentinel.records.steps import Step

_FIRST_ARGUMENTS: dict[type, list[str]] = {
    steps.Open: ["url"],
    steps.Reload: [],
    steps.Connect: [],
    steps.Click: ["target"],
    steps.Type: ["target", "text"],
    steps.Select: ["target", "option"],
    steps.Submit: ["target"],
    steps.Press: ["key"],
    steps.View: ["device"],
    steps.Check: [],
}
"""The steps that `dapp` has a method for. The others go through `dapp.do`."""


def write_test(finding: Finding, aim: RunTarget, folder: Path) -> Path:
    if not finding.steps or finding.status == "refuted":
        raise UsageError(f"{finding.id} has no steps that show it, so a test of it would not fail.")
    file = folder / f"{_name_of_test(finding)}.py"
    keep_secret(aim.url or "")  # an older version's report has the credentials in it
    source = _source_of_test(hidden(finding), hidden(aim), file)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with file.open("x", encoding="utf-8") as new:
            new.write(source)
    except OSError as error:
        raise UsageError(f"Cannot write {file}: {error.strerror}.") from None
    return file


def _name_of_test(finding: Finding) -> str:
    return "test_" + re.sub(r"[^a-z0-9]+", "_", finding.id.lower())


def _source_of_test(finding: Finding, aim: RunTarget, file: Path) -> str:
    """Text from the page is written only as string literals, so it cannot become code."""
    where = aim.model_dump(exclude_defaults=True)
    if aim.config:
        where["config"] = os.path.relpath(aim.config, file.resolve().parent)
    calls = [_call(step) for step in finding.steps]
    if not isinstance(finding.steps[-1], steps.Assertion):
        about = {"about": finding.subject} if finding.subject else {}
        calls += ["", f"dapp.assert_rule({_arguments([finding.rule], about)})"]
    notes = [f"{finding.title}.", "", f"Expected: {finding.expected}", f"Actual: {finding.actual}"]
    docstring = "\n".join(textwrap.fill(_escaped(note), 100, break_long_words=False) for note in notes)
    body = textwrap.indent("\n".join(calls), "    ")
    marker = f"@pytest.mark.dapp({_arguments([], where)})"
    return (
        f'"""{docstring}\n"""\n\nimport pytest\n\n\n{marker}\ndef {_name_of_test(finding)}(dapp):\n{body}\n'
    )


def _call(step: Step) -> str:
    fields = step.model_dump(mode="json", exclude_defaults=True, exclude={"do"}, by_alias=True)
    if type(step) not in _FIRST_ARGUMENTS:
        return f"dapp.do({_arguments([step.do], fields)})"
    if target := fields.pop("target", None):
        fields = {"target": target.pop("name"), **target, **fields}
    first = [fields.pop(name) for name in _FIRST_ARGUMENTS[type(step)] if name in fields]
    return f"dapp.{step.do}({_arguments(first, fields)})"


def _arguments(first: list[Any], named: dict[str, Any]) -> str:
    return ", ".join([*map(_literal, first), *(f"{name}={_literal(value)}" for name, value in named.items())])


def _literal(value: Any) -> str:
    return f'"{_escaped(value, quote=True)}"' if isinstance(value, str) else repr(value)


def _escaped(text: str, *, quote: bool = False) -> str:
    """In a docstring, only quotes that could end it need a backslash."""
    plain = "".join(c if c.isprintable() and c != "\\" else ascii(c)[1:-1] for c in text)
    return plain.replace('"', '\\"') if quote else re.sub(r'"(?=")', r'\\"', plain)
