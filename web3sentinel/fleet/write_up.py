"""A job's result, for people and for programs."""

import re
from pathlib import Path

from web3sentinel.fleet.state import Run
from web3sentinel.model.budget import Usage
from web3sentinel.records.atomic import write_atomically
from web3sentinel.report.text import printable


def write_up(target: str, run: Run, out: Path) -> None:
    blocks = [
        f"# {target}, {run.agent}: {outcome_of(run)}",
        f"Commit `{run.commit}`, after `{run.base}`. Cost: {cost_of(run.usage)}.",
        fenced("\n".join([run.summary, *run.notes, run.pull_request or ""]).strip()),
    ]
    for one in run.findings:
        lines = [f"{one.place}: {one.title}", one.detail, f"Found by: {', '.join(one.found_by)}"]
        blocks += [f"## {one.severity}: {one.id}", fenced("\n".join(filter(None, lines)))]
    out.mkdir(parents=True, exist_ok=True)
    write_atomically(out / "result.json", run.model_dump_json(indent=2) + "\n")
    write_atomically(out / "result.md", "\n\n".join(blocks) + "\n")


def outcome_of(run: Run) -> str:
    return run.verdict + (f" ({run.reason})" if run.reason else "")


def cost_of(usage: Usage) -> str:
    if not usage.calls:
        return "no model"
    return f"{usage.tokens:,} tokens, " + (
        "price unknown" if usage.dollars is None else f"${usage.dollars:.4f}"
    )


def fenced(text: str) -> str:
    """As a Markdown block in which nothing links, renders or mentions anyone."""
    fence = "`" * max([3, *(len(ticks) + 1 for ticks in re.findall("`+", text))])
    return f"{fence}text\n{printable(text, 20_000)}\n{fence}"
