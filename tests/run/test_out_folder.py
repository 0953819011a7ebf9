"""A command deletes only what we wrote, and leaves no verdict in its folder but its own."""

import asyncio
import shutil
import subprocess
import threading

import pytest
from aiohttp import web

from tests.support.cli import COMMAND, web3sentinel
from tests.support.npm import ROOT
from tests.support.servers import serve
from web3sentinel.process.services import free_ports
from web3sentinel.records.report import Report, RouteVisit
from web3sentinel.report.files import write_reports

pytestmark = pytest.mark.slow
JPEG = b"\xff\xd8\xff\xe0 a picture"
QUICK = "wallet = false\n[app]\nhas_actions = false\n[explore]\nenabled = false"


@pytest.fixture
def dead():
    return f"http://127.0.0.1:{free_ports(1)[0]}"


def put(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def held_in(folder):
    return {str(file.relative_to(folder)): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def earlier_pass(out):
    """With a picture that the report lists, and two that it does not."""
    put(out, {f"screens/00{number}.jpg": JPEG for number in (1, 2, 3)})
    write_reports(Report(verdict="pass", routes=[RouteVisit(route="/", screenshot="screens/002.jpg")]), out)


@pytest.mark.parametrize(
    "name", ["report.md", "junit.xml", "report.json", "screens/404.jpg", "evidence/001.json"]
)
def test_a_name_that_is_taken_is_refused_with_nothing_touched(tmp_path, dead, name):
    earlier_pass(docs := tmp_path / "docs")
    put(docs, {name: JPEG if name.endswith(".jpg") else b'{"mine": true}'})
    before = held_in(docs)
    ran = web3sentinel(tmp_path, "run", dead, "--out", "docs")
    assert (ran.code, held_in(docs)) == (2, before)
    assert f"did not write: docs/{name}" in ran.output


def test_replay_refuses_too(tmp_path, dead):
    put(tmp_path / "docs", mine := {"report.md": b"# Audit"})
    stored = shutil.copy(ROOT / "tests/promises/stored/report.json", tmp_path)
    ran = web3sentinel(tmp_path, "replay", "--report", stored, "--url", dead, "--out", "docs")
    assert "did not write: docs/report.md" in ran.output
    assert held_in(tmp_path / "docs") == mine


def test_other_files_stay_beside_ours(tmp_path, dead):
    earlier_pass(docs := tmp_path / "docs")
    put(docs, mine := {"evidence/2024-audit.pdf": b"%PDF", "screens/404-page.jpg": JPEG, "plan.json": b"[]"})
    assert web3sentinel(tmp_path, "run", dead, "--out", "docs").code == 3
    now = held_in(docs)
    assert {name: held for name, held in now.items() if not name.startswith(("report.", "junit."))} == mine


@pytest.mark.parametrize(("config", "flag"), [("[app]\nurll = 1", "--full"), ("", "--ful")])
def test_a_typo_leaves_no_earlier_pass(tmp_path, dead, config, flag):
    earlier_pass(tmp_path / "out")
    (tmp_path / "web3sentinel.toml").write_text(config)
    ran = web3sentinel(tmp_path, "run", dead, flag, "--out=out")
    assert (ran.code, held_in(tmp_path / "out")) == (2, {})


def test_our_folder_ignores_itself_and_a_replaced_failure_is_told(tmp_path, dead):
    subprocess.run(["git", "init", "-q"], cwd=tmp_path, check=True)
    first, second = (web3sentinel(tmp_path, "run", dead).output for _ in range(2))
    assert ["whose verdict was incomplete" in output for output in (first, second)] == [False, True]
    assert subprocess.check_output(["git", "status", "--porcelain"], cwd=tmp_path) == b""


def test_one_run_has_the_folder_at_a_time_and_a_killed_one_gives_it_up(tmp_path, dead, cleanup):
    asked = threading.Event()

    async def never(request):
        asked.set()
        await asyncio.Event().wait()

    app = web.Application()
    app.router.add_get("/", never)
    first = subprocess.Popen([*COMMAND, "run", cleanup.enter_context(serve(app))], cwd=tmp_path)
    try:
        assert asked.wait(120)
        second = web3sentinel(tmp_path, "run", dead)
    finally:
        first.kill()
        first.wait()
    assert second.code == 2 and "Another run is writing to" in second.output
    put(out := tmp_path / ".web3sentinel/run", {"screens/001.jpg": JPEG})  # as if it had got that far
    assert web3sentinel(tmp_path, "run", dead).code == 3
    assert len(held_in(out)) == 5


def test_a_whole_runs_files_are_all_known_for_ours(tmp_path, site, dead):
    (tmp_path / "web3sentinel.toml").write_text(QUICK)
    web3sentinel(tmp_path, "run", site("<h1>Shop</h1>"), "--out", "first")
    shutil.copytree(tmp_path / "first", tmp_path / "copy", copy_function=shutil.copy)
    assert {"screens", "evidence"} <= {path.name for path in (tmp_path / "copy").iterdir()}
    assert web3sentinel(tmp_path, "run", dead, "--out", "copy").code == 3
    assert len(held_in(tmp_path / "copy")) == 5
