import json
import sys
import tomllib
from pathlib import Path

import pytest
import tomli_w

from tests.fleet.notes_app import PASSWORD, notes_app
from tests.support.servers import serve

pytestmark = pytest.mark.slow
EXAMPLE = Path(__file__).parents[2] / "examples/configs/no-wallet.toml"
PAGE = '<!doctype html><html lang="en"><title>Shop</title><main><h1>Shop</h1>{}</main>'
CONFIG = {
    "wallet": False,
    "explore": {"enabled": False},
    "app": {
        "url": "http://127.0.0.1:${PORT}",
        "has_actions": False,
        "services": [{"command": f'test -z "$HOOK" && "{sys.executable}" -m http.server -b 127.0.0.1 $PORT'}],
    },
}


@pytest.mark.timeout(600)
def test_an_app_with_a_login_and_no_wallet(cleanup, cli, monkeypatch, tmp_path):
    monkeypatch.setenv("APP_LOGIN", PASSWORD)  # a name that does not give it away
    login = tomllib.loads(EXAMPLE.read_text().replace("APP_PASSWORD", "APP_LOGIN"))["app"]["login"]
    app = {"url": cleanup.enter_context(serve(notes_app())), "login": login}
    Path("web3sentinel.toml").write_text(tomli_w.dumps({"wallet": False, "app": app}))
    code, printed = cli("run", "--out", "out")

    report = json.loads(Path("out/report.json").read_text())
    assert code == 1
    assert {(f["rule"], f["route"], f["status"]) for f in report["findings"]} == {
        ("broken-value", "/expenses", "confirmed"),
        ("failed-request", "/expenses", "confirmed"),
        ("failed-request", "/settings", "confirmed"),
        ("page-error", "/settings", "confirmed"),
    }
    assert ("Add note", "tested") in [(action["control"], action["status"]) for action in report["actions"]]
    assert "Tiger" not in printed
    assert [file for file in tmp_path.glob("out/*.*") if "Tiger" in file.read_text()] == []


def test_qa_boots_its_branch_in_a_worktree_and_run_takes_a_target(fleet, webhook, cli):
    repo = fleet.repo
    repo.commit({"index.html": PAGE.format("Fine"), "web3sentinel.toml": tomli_w.dumps(CONFIG)})
    repo.git("switch", "-qc", "next")
    repo.commit({"index.html": PAGE.format("<script>pay()</script>")})
    repo.git("switch", "-q", "main")
    hooked = {"fleet": {"webhook_env": "HOOK"}}
    fleet.configure(hooked, qa={"branch": "next"})
    fleet.model.script = lambda request: "no plan"

    assert fleet.tick() == ["shop qa: fail"]
    assert "pay is not defined" in webhook[0]["text"]
    assert fleet.file("qa", "report.html").exists()
    assert fleet.last("qa").usage.tokens == 120 * len(fleet.model.requests) > 0
    fleet.model.requests.clear()
    assert repo.git("status", "--porcelain", "--ignored") == ""
    assert fleet.tick() == []

    fleet.configure(hooked, qa=True, allow_models=False)
    assert cli("run", "shop")[0] == 0
    assert fleet.model.requests == []
    assert cli("run", "shpo") == (
        2,
        "error: shpo is neither an http:// or https:// URL nor a target. The targets are shop.\n",
    )


def test_an_app_that_does_not_boot_is_incomplete(fleet):
    config = CONFIG | {"app": CONFIG["app"] | {"services": [{"command": "exit 7"}]}}
    fleet.repo.commit({"web3sentinel.toml": tomli_w.dumps(config)})
    fleet.configure(qa=True, branch="main")
    assert fleet.tick() == ["shop qa: incomplete (BOOT_FAILED)"]
    assert "exited with code 7" in fleet.file("qa", "result.md").read_text()


def test_an_app_inherits_no_key_of_another_target(fleet, monkeypatch):
    monkeypatch.setenv("OTHER_NODE", "http://127.0.0.1:1/the-key")
    config = CONFIG | {"app": CONFIG["app"] | {"services": [{"command": "env > seen; exit 7"}]}}
    fleet.repo.commit({"web3sentinel.toml": tomli_w.dumps(config)})
    fleet.new_repo("other", {"web3sentinel.toml": '[chain]\nrpc_env = "OTHER_NODE"\n'})
    fleet.configure({"targets": {"other": {"repo": "other"}}}, qa=True)
    assert fleet.tick() == ["shop qa: incomplete (BOOT_FAILED)"]
    assert "the-key" not in (fleet.repo.path / "seen").read_text()


def test_a_bug_that_comes_back_is_announced_again(fleet, webhook):
    fleet.configure({"fleet": {"webhook_env": "HOOK"}}, qa=True, allow_models=False)
    broken, posts = "<script>pay()</script>", []
    for body in (broken, "Fine", broken):
        fleet.repo.commit({"index.html": PAGE.format(body), "web3sentinel.toml": tomli_w.dumps(CONFIG)})
        fleet.tick()
        posts.append(len(webhook))
    assert posts == [1, 1, 2]
