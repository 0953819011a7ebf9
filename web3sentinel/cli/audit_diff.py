"""The command `audit-diff`: does a change weaken the tests?"""

import json
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from web3sentinel.cli.terminal import say
from web3sentinel.errors import SentinelError, ToolMissing, UsageError

if TYPE_CHECKING:
    from web3sentinel.process.git_tree import GitTree
    from web3sentinel.review.opinion import Answer, NewClient, Opinion

_COLOURS = {"low": "green", "medium": "yellow", "high": "red", "unknown": "red"}


def audit_diff(
    source: Annotated[
        str | None,
        typer.Argument(
            metavar="[FILE | RANGE | -]", help="A diff, a git range such as main...HEAD, or standard input."
        ),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the answer as JSON.")] = False,
    revision: Annotated[
        str | None,
        typer.Option("--git", help="A git range, or one revision to compare the working tree with."),
    ] = None,
    repo: Annotated[Path, typer.Option(help="The repo that the change is in.")] = Path(),
    no_model: Annotated[bool, typer.Option("--no-model", help="Ask no model for a second opinion.")] = False,
    config: Annotated[Path | None, typer.Option(help="The config that names the model.")] = None,
    serve: Annotated[bool, typer.Option("--serve", help="Answer POST /audit over HTTP instead.")] = False,
    host: Annotated[
        str, typer.Option(help="Off loopback, WEB3SENTINEL_AUDIT_TOKEN must be set.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535)] = 8787,
) -> None:
    """Tell whether a diff removes or weakens a test. Exits 1 if it does, and 3 if it cannot be read."""
    import asyncio

    from web3sentinel.records.diff_audit import EXIT_CODES, DiffAudit
    from web3sentinel.review import audit
    from web3sentinel.review.opinion import with_opinion

    if sum(map(bool, (source, revision, serve))) > 1:
        raise UsageError("Give only one of a diff, --git and --serve.")
    new_client = (lambda: None) if no_model else _model(config)
    if serve:
        from web3sentinel.review import service

        token = os.environ.get(service.TOKEN_VARIABLE, "").strip()
        asyncio.run(
            service.serve(host, port, token, new_client, lambda url: say(f"Listening on {url}/audit"))
        )
        return
    if not (source or revision) and sys.stdin.isatty():
        raise UsageError("Give a diff file or a git range, or pipe a diff in.")
    try:
        diff, in_full, tree = _read(source or "-", revision, repo)
        found = audit.audit_diff(in_full, tree)
    except SentinelError as error:
        diff, found = "", DiffAudit(risk="unknown", summary=str(error))
    answer = asyncio.run(with_opinion(found, diff, new_client()))
    if as_json:
        say(json.dumps(answer.model_dump(), indent=2))
    else:
        _show(answer)
    raise typer.Exit(EXIT_CODES[answer.risk])


def _model(path: Path | None) -> "NewClient":
    """A model that is set up wrongly costs the second opinion, not the rules' answer."""
    from web3sentinel.config.load import load_config
    from web3sentinel.model.budget import Budget

    try:
        models = load_config(path).models
        settings = models.settings("review")
    except UsageError as error:
        if path:
            raise
        say(f"No second opinion: {error}", colour="yellow", err=True)
        settings = None
    if settings is None:
        return lambda: None
    from web3sentinel.model.client import ModelClient

    return lambda: ModelClient(
        settings, budget=Budget(max_tokens=models.max_tokens, max_dollars=models.max_dollars)
    )


def _read(source: str, revision: str | None, repo: Path) -> tuple[str, str, "GitTree | None"]:
    """The diff, the same with as much of each file around it as can be had, and the repo after it."""
    from web3sentinel.process.git import repo_root
    from web3sentinel.process.git_tree import GitTree
    from web3sentinel.review.changes import changes_in
    from web3sentinel.review.diff import MAX_DIFF_BYTES, UnreadableDiff

    is_range = ".." in source.replace("../", "") and not os.path.lexists(source)
    if revision := revision or (source if is_range else None):
        return changes_in(repo, revision)
    try:
        with sys.stdin.buffer if source == "-" else Path(source).open("rb") as stream:
            data = stream.read(MAX_DIFF_BYTES + 1)
    except OSError as error:
        raise UnreadableDiff(f"Cannot read {source}: {error.strerror}.") from None
    if len(data) > MAX_DIFF_BYTES:
        raise UnreadableDiff(f"The diff is larger than {MAX_DIFF_BYTES // 1_000_000} MB.")
    diff = data.decode(errors="replace")
    with suppress(ToolMissing):  # a diff can be read without git
        if root := repo_root(repo):
            return diff, diff, GitTree(root)
    return diff, diff, None


def _show(answer: "Answer") -> None:
    say(f"{answer.risk}: {answer.summary}", colour=_COLOURS[answer.risk], bold=True)
    for result in answer.results:
        say(f"  {result}")
    if answer.filtered:
        say(f"Lock files and generated files left out: {len(answer.filtered)}")
    if answer.second_opinion:
        _show_opinion(answer.second_opinion)


def _show_opinion(opinion: "Opinion") -> None:
    say(f"\nSecond opinion of {opinion.model}, which does not count: {opinion.risk or 'none'}")
    for concern in opinion.concerns:
        say(f"  {concern.file}:{concern.line}  {' '.join(concern.reason.split())}")
    if opinion.status == "incomplete":
        say(f"  It read {opinion.pieces_read} of {opinion.pieces} pieces. {opinion.detail}", colour="yellow")
