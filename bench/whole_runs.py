"""Whole runs, against the released version and against a script that does the same actions."""

import io
import json
import os
import subprocess
import tarfile
import time
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from bench.rows import Row
from bench.scripted_demo import seconds_for_every_action
from tests.support.cli import COMMAND
from tests.support.lending import lending
from tests.support.npm import ROOT, npm_project

RELEASE = "b0782d3"


class Timed(NamedTuple):
    seconds: float
    completing: float
    """From the start of exploring until its last action was completed."""
    confirmed: int


def whole_runs(rounds):
    """Once each, whatever `rounds` says: they take minutes."""
    with _released() as released:
        demo, old_demo = (_demo(source) for source in (ROOT, released))
        yield from _against_the_release("the demo", demo, old_demo)
        yield from _against_the_release("the lending app", *(_lending(source) for source in (ROOT, released)))
    yield Row(
        "The demo's actions, each once", demo.completing, seconds_for_every_action(), "a script", 3, "s"
    )
    yield Row(
        "The demo, were its actions known",
        demo.seconds - demo.completing,
        demo.seconds,
        "a whole run",
        0.5,
        "s",
    )


def _against_the_release(app, ours, theirs):
    yield Row(f"A whole run on {app}", ours.seconds, theirs.seconds, RELEASE, 0.6, "s")
    yield Row("  its confirmed findings", ours.confirmed, theirs.confirmed, RELEASE, None, "")


@contextmanager
def _released():
    files = subprocess.check_output(["git", "archive", RELEASE, "web3sentinel", "injected"], cwd=ROOT)
    with TemporaryDirectory() as folder, tarfile.open(fileobj=io.BytesIO(files)) as archive:
        archive.extractall(folder, filter="data")
        yield folder


def _demo(source):
    npm_project("anvil")
    example = npm_project("examples/perps")
    config, _, _flows = (example / "web3sentinel.toml").read_text().partition("[[flows]]")
    return _run(source, f'root = "{example}"\n{config}', PERPS_BUGS="all")


def _lending(source):
    with lending() as (url, chain):
        return _run(source, "", url, "--anvil", chain.url)


def _run(source, config, *arguments, **env):
    with TemporaryDirectory() as folder:
        Path(folder, "web3sentinel.toml").write_text(config)
        env = os.environ | env | {"PYTHONPATH": str(source)}
        command, began = [*COMMAND, "run", *arguments, "--no-model"], time.monotonic()
        with subprocess.Popen(
            command, cwd=folder, env=env, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
        ) as running:
            news = [(time.monotonic(), line) for line in running.stderr]
        seconds = time.monotonic() - began
        findings = json.loads(Path(folder, ".web3sentinel/run/report.json").read_text())["findings"]
    ready = max(at for at, line in news if line.startswith("app "))
    completed = max((at for at, line in news if line.startswith("explore  completed")), default=ready)
    return Timed(seconds, completed - ready, sum(one["status"] == "confirmed" for one in findings))
