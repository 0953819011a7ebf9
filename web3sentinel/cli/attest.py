"""The commands `attest` and `verify`: record attempts at a check, and check such a record."""

import json
import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from web3sentinel.cli.terminal import say
from web3sentinel.errors import UsageError


def attest(
    command: Annotated[list[str], typer.Argument(metavar="-- COMMAND", help="The check to run.")],
    by: Annotated[str | None, typer.Option(help="Who ordered it. By default, git's user.name.")] = None,
    claim: Annotated[str | None, typer.Option(help="The author's explanation, stored unchecked.")] = None,
    model: Annotated[str | None, typer.Option(help="The model that wrote the change.")] = None,
    prompt: Annotated[list[Path] | None, typer.Option(help="A prompt file to checksum. Repeatable.")] = None,
    config: Annotated[list[Path] | None, typer.Option(help="A config file to checksum. Repeatable.")] = None,
    coverage: Annotated[
        Path | None, typer.Option(help="An lcov or coverage.py report that the command writes.")
    ] = None,
    record: Annotated[Path | None, typer.Option(help="The envelope to add to.")] = None,
    key: Annotated[Path | None, typer.Option(help="A PEM private key. By default, your own.")] = None,
) -> None:
    """Run a check, and add the attempt to the repo's signed record. Exits as the command does."""
    from web3sentinel.config.load import CONFIG_NAME
    from web3sentinel.process.git import repo_root
    from web3sentinel.provenance.attempt_record import Coverage
    from web3sentinel.provenance.command import run_check
    from web3sentinel.provenance.recorder import Recorder, checksum
    from web3sentinel.review.audit import audit_diff

    if not (root := repo_root(Path())):
        raise UsageError("attest needs a git repo, and this folder is not in one.")
    own_config = [path for path in (root / CONFIG_NAME, Path(CONFIG_NAME)) if path.exists()]
    reports = [coverage] if coverage else []
    recorder = Recorder(
        root, audit_diff, record=record, key=key, config=own_config + (config or []), leave_out=reports
    )
    prompts = {recorder.name_of(path): checksum(path) for path in prompt or ()}
    before = _written_at(coverage)
    check = run_check(command, _echo)
    check.folder = "" if Path.cwd() == root else recorder.name_of(Path.cwd())
    is_stale = coverage is not None and _written_at(coverage) == before
    attempt = recorder.finish(
        "passed" if check.result == "passed" else "failed" if check.result == "failed" else "incomplete",
        [check],
        coverage=Coverage(note=f"the command did not write {coverage}" if is_stale else None),
        line_report=None if is_stale else coverage,
        ordered_by=by,
        model=model,
        prompts=prompts,
        claim=claim,
    )
    say(f"Attempt {attempt.number} ({attempt.result}) is recorded in {recorder.path}", err=True)
    for result in attempt.change.test_audit.results if attempt.change.test_audit else ():
        say(f"  {result}", colour="yellow", err=True)
    raise typer.Exit(check.exit_code or 0)


def verify(
    file: Annotated[Path | None, typer.Argument(help="The envelope. By default, this repo's.")] = None,
    key: Annotated[
        Path | None, typer.Option(help="The signer's PEM public key. By default, your own.")
    ] = None,
    repo: Annotated[Path | None, typer.Option(help="The checkout to compare with the record.")] = None,
    strict: Annotated[
        bool,
        typer.Option(
            "--strict",
            help="Also fail unless this very code passed, with no test weakened or check left failing.",
        ),
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print the attempts as JSON.")] = False,
) -> None:
    """Check a record's signature, chain and config checksums, and tell its story."""
    from web3sentinel.process.git import repo_root
    from web3sentinel.provenance.envelope import NotVerified, unseal
    from web3sentinel.provenance.gate import objections
    from web3sentinel.provenance.keys import load_public_key
    from web3sentinel.provenance.recorder import default_record
    from web3sentinel.provenance.story import config_problems, tell, weakened

    folder = repo or (file and repo_root(file.resolve().parent)) or Path.cwd()
    root = repo_root(folder) or folder
    file = file or default_record(root)
    if not file.exists():
        raise UsageError(f"{file} does not exist. `web3sentinel attest -- COMMAND` starts a record.")
    chain = unseal(file, load_public_key(key))
    attempts = chain.attempts
    problems, flagged = config_problems(attempts[-1], root), weakened(attempts)
    objected = list(objections(attempts, root, file, key)) if strict else []
    if as_json:
        answer = {
            "verified": not (problems or objected),
            "problems": problems + objected,
            "weakened": flagged,
        }
        say(json.dumps(answer | {"head": chain.head, "attempts": chain.records}, indent=2))
    else:
        for before, attempt in zip([None, *attempts], attempts, strict=False):
            say("\n".join(tell(attempt, before)) + "\n")
        say(f"Story: {', '.join(attempt.result for attempt in attempts)}.", bold=True)
        for number in flagged:
            say(f"Attempt {number} removed or weakened tests, or could not be audited.", colour="red")
    if problems:
        raise NotVerified(" ".join(problems))
    if not as_json:
        say(
            f"Verified: the signature, the chain, and config checksums ({len(attempts[-1].config)}).",
            colour="green",
        )
        say(f"Head: {chain.head}")
    if objected:
        raise NotVerified(
            "\n  ".join(["The record is genuine, but does not vouch for this code.", *objected])
        )


def _echo(output: bytes) -> None:
    with suppress(OSError):  # the reader of a pipe may leave, and the attempt still counts
        sys.stdout.buffer.write(output)
        sys.stdout.buffer.flush()


def _written_at(path: Path | None) -> int | None:
    return path.stat().st_mtime_ns if path and path.exists() else None
