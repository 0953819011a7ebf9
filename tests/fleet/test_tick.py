import json
import subprocess
import sys
import threading
from datetime import UTC, datetime, timedelta

import pytest

from tests.support.model_server import Reply, http_error, text_of
from web3sentinel.config.fleet import Agent
from web3sentinel.fleet.due import due
from web3sentinel.fleet.state import Progress, Run

pytestmark = pytest.mark.slow
TICK = [sys.executable, "-m", "web3sentinel.cli", "tick"]


def test_a_commit_makes_the_right_agents_due_and_a_second_tick_does_nothing(fleet, cli):
    fleet.configure(review=True, docs={"every_hours": 6})
    assert fleet.tick() == ["shop review: pass", "shop docs: unchanged"]
    assert cli("tick") == (0, "Nothing is due.\n")
    assert len(fleet.model.requests) == 2

    fleet.repo.commit({"fee.js": "const fee = 2\n"})
    _, status = cli("status")
    assert f"review  due: new commit {fleet.repo.git('rev-parse', 'HEAD')[:8]}" in status
    assert "docs    not due: next at" in status
    assert "pass; 120 tokens, price unknown" in status
    assert fleet.tick() == ["shop review: pass"]


def test_a_remote_is_followed_without_fetching_into_the_checkout(fleet):
    fleet.configure(review=True, remote="origin", branch="main")
    fleet.tick()
    fleet.repo.commit({"fee.js": "const fee = 2\n"})
    assert fleet.tick() == []
    fleet.repo.git("push", "-q", "../shop.git", "main")
    assert fleet.tick() == ["shop review: pass"]
    assert fleet.repo.git("branch", "--remotes") == ""


def test_a_failure_leaves_no_commit_unread(fleet):
    fleet.configure(review=True)
    fleet.model.script = lambda request: http_error(503)
    failed = ["shop review: incomplete (AI_PROVIDER_UNAVAILABLE)"]
    assert [fleet.tick(), fleet.tick(), fleet.tick(), fleet.tick(retry=True)] == [failed, failed, [], failed]

    fleet.model.script = fleet.quiet
    fleet.repo.commit({"tax.js": "const tax = 7\n"})
    assert fleet.tick() == ["shop review: pass"]
    sent = text_of(fleet.model.requests[-1])
    assert "+const fee = 1" in sent and "+const tax = 7" in sent


def test_rewritten_history_is_read_against_what_was_last_seen(fleet):
    fleet.configure(review=True)
    fleet.tick()
    fleet.repo.write({"fee.js": "const fee = 3\n"})
    fleet.repo.git("commit", "-qa", "--amend", "-m", "Again")
    assert fleet.tick() == ["shop review: pass"]
    assert "-const fee = 1\n1 +const fee = 3" in text_of(fleet.model.requests[-1])


@pytest.mark.parametrize(
    ("state", "broken", "said"),
    [
        (None, {"repo": "gone"}, "is not a git repo"),
        (None, {"repo": "shop", "branch": "nope"}, "has no commit on nope"),
        ('{"format": 2}', {"repo": "shop"}, "needs a newer web3sentinel"),
        ('{"form', {"repo": "shop"}, "cannot be parsed"),
    ],
)
def test_one_broken_target_does_not_stop_the_rest(fleet, cli, state, broken, said):
    fleet.configure({"targets": {"bad": broken | {"review": True}}}, review=True, allow_models=False)
    file = fleet.folder / ".web3sentinel/fleet/targets/bad/state.json"
    if state:
        file.parent.mkdir(parents=True)
        file.write_text(state)
    code, printed = cli("tick")
    assert code == 3 and said in printed and "shop review: pass" in printed
    assert said in cli("status")[1]
    assert not state or file.read_text() == state


def test_a_tick_shuts_out_another_and_is_recovered_after_a_kill(fleet):
    fleet.configure(docs=True, review=True)
    asked = threading.Event()

    def hang(request):
        asked.set()
        return Reply(hang=True)

    fleet.model.script = [fleet.quiet, hang]
    with subprocess.Popen(TICK) as first:
        try:
            assert asked.wait(200)
            assert fleet.tick() == ["Another tick is running"]
            assert len(fleet.model.requests) == 2
        finally:
            first.kill()
    assert (fleet.target.home / "worktree").exists()
    (fleet.target.home / "mirror.git/config.lock").touch()

    fleet.model.script = fleet.quiet
    assert fleet.tick() == ["shop docs: incomplete (INTERRUPTED)", "shop docs: unchanged"]
    assert len(fleet.progress("review").runs) == 1
    assert not (fleet.target.home / "worktree").exists()


def test_old_runs_are_removed(fleet, monkeypatch):
    monkeypatch.setattr("web3sentinel.fleet.tick.RUNS_KEPT", 1)
    fleet.configure(review=True, allow_models=False)
    fleet.tick()
    fleet.repo.commit({})
    assert fleet.tick() == ["shop review: unchanged"]
    assert [folder.name for folder in (fleet.target.home / "runs").iterdir()] == [fleet.last("review").name]


@pytest.mark.parametrize(
    ("agent", "tip", "hours", "failures", "expected"),
    [
        ("qa", "old", 7, 0, True),
        ("qa", "new", 5, 0, False),
        ("docs", "old", 7, 0, False),
        ("docs", "new", 7, 0, True),
        ("docs", "old", 0.9, 3, False),
        ("docs", "old", 1, 3, True),
        ("docs", "old", 16, 500, True),
    ],
)
def test_what_is_due_every_six_hours(agent, tip, hours, failures, expected):
    then = datetime(2030, 1, 1, tzinfo=UTC)
    run = Run(agent=agent, started=then, base="older", commit="old")
    progress = Progress(baseline="old", completed=then, failures=failures, runs=[run])
    assert due(agent, Agent(every_hours=6), progress, tip, then + timedelta(hours=hours)).now is expected


def test_a_date_with_no_time_zone_is_utc(fleet, cli):
    fleet.configure(review={"every_hours": 6})
    fleet.tick()
    fleet.repo.commit({"fee.js": "const fee = 2\n"})
    state = json.loads(fleet.target.state_file.read_text())
    progress = state["agents"]["review"]

    def ticked_after(**ago):
        then = (datetime.now(UTC) - timedelta(**ago)).replace(tzinfo=None)
        progress["completed"] = progress["runs"][0]["started"] = then.isoformat()
        fleet.target.state_file.write_text(json.dumps(state))
        assert cli("status")[0] == 0
        return fleet.tick()

    assert ticked_after(hours=5) == []
    assert ticked_after(hours=7) == ["shop review: pass"]


@pytest.mark.parametrize(
    ("progress", "code", "said"),
    [({"completed": "9999-12-31T23:00:00Z"}, 3, "year 9999 is out of range"), ({"failures": 2}, 0, "pass")],
)
def test_a_state_that_was_edited_does_not_crash_a_tick(fleet, cli, progress, code, said):
    fleet.configure(review={"every_hours": 6})
    fleet.target.home.mkdir(parents=True)
    fleet.target.state_file.write_text(json.dumps({"agents": {"review": progress}}))
    ended, output = cli("tick")
    assert ended == code and said in output


def test_a_gitignore_in_the_state_folder_is_kept(fleet):
    fleet.configure({"fleet": {"state": "."}}, review=True)
    (ignore := fleet.folder / ".gitignore").write_text("keys.env\n")
    assert fleet.tick() == ["shop review: pass"]
    assert ignore.read_text() == "keys.env\n"
