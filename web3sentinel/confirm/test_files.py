"""Write steps as a test, in Python or TypeScript. Text from the page is only ever a string literal."""

import json
import os
import re
import textwrap
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from web3sentinel.errors import UsageError
from web3sentinel.records import steps
from web3sentinel.records.names import camel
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


class Call(NamedTuple):
    """Of a method of `dapp`."""

    method: str
    first: list[Any]
    named: dict[str, Any]


@dataclass(frozen=True)
class TestCase:
    name: str
    notes: list[str]
    target: RunTarget
    calls: list[Call]

    @property
    def slug(self) -> str:
        return re.sub(r"[^a-z0-9]+", "_", self.name.lower())


def calls_of(taken: Iterable[Step]) -> list[Call]:
    return list(map(_call_of, taken))


def write_case(case: TestCase, file: Path) -> Path:
    """In the language that the file's name says."""
    return write_new(file, _in_python(case, file) if file.suffix == ".py" else _in_typescript(case))


def write_new(file: Path, text: str) -> Path:
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with file.open("x", encoding="utf-8") as new:
            new.write(text)
    except OSError as error:
        raise UsageError(f"Cannot write {file}: {error.strerror}.") from None
    return file


def _call_of(step: Step) -> Call:
    fields = step.model_dump(mode="json", exclude_defaults=True, exclude={"do"}, by_alias=True)
    if type(step) not in _FIRST_ARGUMENTS:
        return Call("do", [step.do], fields)
    if target := fields.pop("target", None):
        fields = {"target": target.pop("name"), **target, **fields}
    return Call(
        step.do, [fields.pop(name) for name in _FIRST_ARGUMENTS[type(step)] if name in fields], fields
    )


def _in_python(case: TestCase, file: Path) -> str:
    where = case.target.model_dump(exclude_defaults=True)
    if case.target.config:
        where["config"] = os.path.relpath(case.target.config, file.resolve().parent)
    lines = [
        "\n" * (call.method == "assert_rule")
        + f"    dapp.{call.method}({_arguments(call.first, call.named)})"
        for call in case.calls
    ]
    docstring = "\n".join(textwrap.fill(_escaped(note), 100, break_long_words=False) for note in case.notes)
    head = f'"""{docstring}\n"""\n\nimport pytest\n\n\n@pytest.mark.dapp({_arguments([], where)})'
    return "\n".join([head, f"def test_{case.slug}(dapp):", *lines, ""])


def _arguments(first: list[Any], named: dict[str, Any]) -> str:
    return ", ".join([*map(_literal, first), *(f"{name}={_literal(value)}" for name, value in named.items())])


def _literal(value: Any) -> str:
    return f'"{_escaped(value, quote=True)}"' if isinstance(value, str) else repr(value)


def _escaped(text: str, *, quote: bool = False) -> str:
    """In a docstring, only quotes that could end it need a backslash."""
    plain = "".join(c if c.isprintable() and c != "\\" else ascii(c)[1:-1] for c in text)
    return plain.replace('"', '\\"') if quote else re.sub(r'"(?=")', r'\\"', plain)


def _in_typescript(case: TestCase) -> str:
    options = case.target.model_dump(exclude_defaults=True, exclude={"url", "withheld", "config"})
    options["config"] = os.path.relpath(case.target.config) if case.target.config else False
    used = _object(({"base_url": case.target.url} if case.target.url else {}) | {"web3sentinel": options})
    comments = (textwrap.wrap(_escaped(note), 100, break_long_words=False) or [""] for note in case.notes)
    return "\n".join(
        [
            *(f"// {line}".rstrip() for lines in comments for line in lines),
            'import { test } from "@web3sentinel/playwright";\n',
            f"test.use({used});\n",
            f"test({_value(case.name)}, async ({{ dapp }}) => {{",
            "  test.setTimeout(300_000);",
            *map(_awaited, case.calls),
            "});\n",
        ]
    )


def _awaited(call: Call) -> str:
    given = list(map(_value, call.first))
    if call.named:
        skipped = {"open": 1, "view": 1, "type": 2}.get(call.method, 0) - len(given)
        given += [*["undefined"] * skipped, _object(call.named)]
    return f"  await dapp.{camel(call.method)}({', '.join(given)});"


def _object(named: dict[str, Any]) -> str:
    parts = (
        f"{camel(name)}: {_object(it) if name == 'web3sentinel' else _value(it)}"
        for name, it in named.items()
    )
    return f"{{ {', '.join(parts)} }}"


def _value(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_value, value))}]"
    if isinstance(value, dict):  # a key in brackets cannot set the prototype
        parts = (
            _value([key] if key == "__proto__" else key) + f": {_value(it)}" for key, it in value.items()
        )
        return f"{{ {', '.join(parts)} }}"
    if type(value) is int and abs(value) > 2**53:
        return f"{value}n"
    return "".join(
        c if c.isprintable() else json.dumps(c)[1:-1] for c in json.dumps(value, ensure_ascii=False)
    )
