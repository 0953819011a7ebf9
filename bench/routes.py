"""A whole run on ten times the routes, each with a form to complete and probe."""

from pathlib import Path
from tempfile import TemporaryDirectory

from bench.growth import IN_STEP
from bench.rows import Row, milliseconds
from tests.support.cli import web3sentinel
from tests.support.servers import pages_app, serve
from tests.support.tipjar import tipjar

USUAL_ROUTES = 2
_CONFIG = "[chain]\n[explore]\nseconds = 3000"


def routes(rounds):
    """Once each, whatever `rounds` says: the larger run takes minutes."""
    usual, tenfold = (milliseconds(_run, size * USUAL_ROUTES) / 1000 for size in (1, 10))
    yield Row("A run, 10x the routes and forms", tenfold, 10 * usual, "10x the usual", IN_STEP, "s")


def _run(count):
    paths = ["/", *(f"/jar-{chr(ord('a') + n)}" for n in range(1, count))]
    links = " ".join(f'<a href="{path}">Jar {path[5:]}</a>' for path in paths)
    pages = {path: tipjar(f"document.querySelector('h2').append(' in {path}')", links) for path in paths}
    with TemporaryDirectory() as folder, serve(pages_app(pages)) as url:
        Path(folder, "web3sentinel.toml").write_text(_CONFIG)
        ran = web3sentinel(folder, "run", url, "--no-model")
        assert [action["status"] for action in ran.report["actions"]] == ["tested"] * count, ran.output
