"""Write a flow as the config has it."""

import json
import re

from web3sentinel.records.steps import Flow


def toml_of(flow: Flow) -> str:
    steps = ({"do": step.do} | step.model_dump(mode="json", exclude_defaults=True) for step in flow.steps)
    lines = [
        "[[flows]]",
        f"name = {_inline(flow.name)}",
        *["explore = true"] * flow.explore,
        "steps = [",
        *(f"  {_inline(_with_a_short_target(step))}," for step in steps),
        "]\n",
    ]
    return "\n".join(lines)


def _with_a_short_target(step: dict[str, object]) -> dict[str, object]:
    target = step.get("target")
    return (
        step | {"target": target["name"]} if isinstance(target, dict) and list(target) == ["name"] else step
    )


def _inline(value: object) -> str:
    """TOML has JSON's strings, but for the escapes of surrogates. It has no null."""
    if isinstance(value, dict):
        pairs = (f"{_key(key)} = {_inline(item)}" for key, item in value.items() if item is not None)
        return f"{{ {', '.join(pairs)} }}"
    if isinstance(value, list):
        return f"[{', '.join(map(_inline, value))}]"
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f").encode(errors="replace").decode()


def _key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else _inline(name)
