import json
import re
from pathlib import Path

import pytest

from web3sentinel.config.load import load_config

EXAMPLES = Path(__file__).parents[2] / "examples/configs"
APP = {
    "start_cmd": "npm run dev",
    "port": 3000,
    "start_path": "/trade",
    "branch": "next",
    "worktree": True,
    "install_cmd": "npm ci",
    "post_cmd": "make clean",
    "qa_env": "",
    "login": {"email_env": "EMAIL", "password_env": "PASS"},
    "web3": {
        "enabled": True,
        "rpc": "https://node.test/v2/hunter2",
        "allow_broadcast": True,
        "stubs": [{"url": "**/gate", "json": {"ok": True}, "whitelist": True}],
    },
}
AGENTS = {
    "qa": {"enabled": True, "cadence": "every:90m", "app": APP, "issues": {"repo": "a/b"}},
    "review": {"enabled": True},
    "docs-sync": {"enabled": True},
    "brain-sync": {"enabled": False},
}


@pytest.fixture
def import_(cli):
    def import_(registry):
        Path("targets.json").write_text(json.dumps(registry))
        return cli("init", "--from", "targets.json")

    return import_


def test_each_example_loads():
    configs = list(map(load_config, EXAMPLES.iterdir()))
    assert len(configs) == 4 and all(config.app.url or config.targets for config in configs)


@pytest.mark.parametrize(
    ("table", "said"),
    [
        ("docs = true", "need allow_models = true"),
        ("allow_models = true\nbrain = true", "needs a [fleet.knowledge] table"),
        ('allow_models = true\ndocs.deliver = "pr"', "needs a remote"),
        ("qa.every_hours = 0", "targets.a.qa.every_hours"),
        ('branch = "--all"', "targets.a.branch"),
        ("reveiw = true", 'Did you mean "review"?'),
    ],
)
def test_a_mistake_is_named(cli, table, said):
    Path("web3sentinel.toml").write_text(f'[targets.a]\nrepo = "."\n{table}\n')
    code, printed = cli("tick")
    assert code == 2 and said in printed


def test_a_registry_is_imported_and_what_is_lost_is_named(import_, tmp_path):
    registry = {"version": 2, "targets": {"dex": {"path": "dex", "agents": AGENTS}}}
    code, printed = import_(registry)
    assert code == 0
    assert set(re.findall(r"Not carried over: (?:targets.dex.agents.)?(\S+)", printed)) == {
        "version",
        "docs-sync.enabled",
        "qa.issues.repo",
        "qa.app.post_cmd",
        "qa.app.web3.allow_broadcast",
        "qa.app.web3.stubs[0].whitelist",
    }
    assert "allow_broadcast (on purpose" in printed and "whitelist (on purpose" in printed

    target = load_config().targets["dex"]
    assert (list(target.agents), target.allow_models) == (["review", "qa"], False)
    assert (target.qa.every_hours, target.qa.branch) == (1.5, "next")
    qa = load_config(Path(target.qa.config))
    assert (qa.root, qa.app.url) == (tmp_path / "dex", "http://127.0.0.1:3000/trade")
    assert (qa.app.setup[0].command, qa.app.services[0].env["PORT"]) == ("npm ci", "3000")
    assert (qa.chain.rpc_env, qa.chain.chain_id) == ("RPC_URL_DEX", 42161)
    assert (qa.guard.stubs[0].json_body, qa.app.login[2].text_env) == ({"ok": True}, "PASS")
    assert "hunter2" not in Path(target.qa.config).read_text() + printed
    assert "exists already" in import_(registry)[1]


@pytest.mark.parametrize(("worktree", "branch"), [(False, None), (True, "main")])
def test_an_app_that_was_booted_in_place_still_is(import_, worktree, branch):
    qa = {"enabled": True, "app": {"start_cmd": "npm start", "port": 3000, "worktree": worktree}}
    import_({"targets": {"a": {"path": ".", "base": "main", "agents": {"qa": qa}}}})
    assert load_config().targets["a"].source_for("qa").branch == branch


@pytest.mark.parametrize(
    ("targets", "said"),
    [
        ([], "is not a registry"),
        ({"a": {}}, "has no path"),
        ({"a": 5}, "The target a"),
        ({"a": {"path": ".", "agents": {"review": {"enabled": True, "cadence": "daily"}}}}, "'daily'"),
        ({"../a": {"path": ".", "agents": AGENTS}}, "targets.../a"),
    ],
)
def test_a_bad_registry_writes_nothing(import_, tmp_path, targets, said):
    code, printed = import_({"targets": targets})
    assert code == 2 and said in printed
    assert [path.name for path in tmp_path.iterdir()] == ["targets.json"]


def test_a_goal_for_a_target_that_allows_no_model_is_refused(fleet, cli):
    fleet.configure(qa=True, allow_models=False)
    code, printed = cli("run", "shop", "--goal", "Buy something")
    assert code == 2 and "allow_models" in printed
