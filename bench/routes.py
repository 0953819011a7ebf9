"""A whole run on ten times the routes, each with a form to complete and probe."""

import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import psutil

from bench.growth import IN_STEP
from bench.rows import Row
from tests.support.cli import web3sentinel
from tests.support.servers import pages_app, serve
from tests.support.tipjar import tipjar

USUAL_ROUTES = 2
# Memory in step with the routes would have a ratio of 10.
BOUNDED = 1.4
_CONFIG = "[chain]\n[explore]\nseconds = 3000"


class Cost(NamedTuple):
    seconds: float
    own_megabytes: float
    all_megabytes: float


def routes(rounds):
    """Once each, whatever `rounds` says: the larger run takes minutes."""
    usual, tenfold = (_cost(size * USUAL_ROUTES) for size in (1, 10))
    yield Row(
        "A run, 10x the routes and forms", tenfold.seconds, 10 * usual.seconds, "10x the usual", IN_STEP, "s"
    )
    yield Row("  its peak memory", tenfold.own_megabytes, usual.own_megabytes, "The usual", BOUNDED, "MB")
    yield Row(
        "  with the browser and anvil", tenfold.all_megabytes, usual.all_megabytes, "The usual", BOUNDED, "MB"
    )


def _cost(count):
    began, own, everything = time.perf_counter(), 0, 0
    with ThreadPoolExecutor() as pool:
        running = pool.submit(_run, count)
        while wait([running], timeout=0.5).not_done:
            own = max(own, _megabytes(psutil.Process().children()))
            everything = max(everything, _megabytes(psutil.Process().children(recursive=True)))
        running.result()
    return Cost(time.perf_counter() - began, own, everything)


def _megabytes(processes):
    """Private memory only: Chromium's processes share much, which would count many times over."""
    total = 0
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            total += process.memory_full_info().uss
    return total / 2**20


def _run(count):
    paths = ["/", *(f"/jar-{chr(ord('a') + n)}" for n in range(1, count))]
    links = " ".join(f'<a href="{path}">Jar {path[5:]}</a>' for path in paths)
    pages = {path: tipjar(f"document.querySelector('h2').append(' in {path}')", links) for path in paths}
    with TemporaryDirectory() as folder, serve(pages_app(pages)) as url:
        Path(folder, "web3sentinel.toml").write_text(_CONFIG)
        ran = web3sentinel(folder, "run", url, "--no-model")
        assert [action["status"] for action in ran.report["actions"]] == ["tested"] * count, ran.output
