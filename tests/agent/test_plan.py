import pytest

from tests.support.model_server import cut_off, http_error, text_of
from tests.support.repos import Repo
from web3sentinel.agent import plan
from web3sentinel.cli import app
from web3sentinel.errors import UsageError
from web3sentinel.model.client import ModelClient
from web3sentinel.model.errors import ModelError
from web3sentinel.recon.scan import scan

pytestmark = pytest.mark.slow
PLAN = {"flows": [{"name": "Buy", "goal": "Buy one apple"}]}


@pytest.fixture
def repo(tmp_path):
    repo = Repo(tmp_path)
    repo.commit({"server.js": 'const app = require("express")();\napp.post("/api/buy", buy);', "NOTES": "a"})
    return repo


@pytest.fixture
def is_cached(repo, wait):
    def ask(server, **settings):
        client = ModelClient(server.settings(**settings))
        planned, cached = wait(
            plan.plan_for(repo.path, scan(repo.path), client, flows=3, out=repo.path / "out")
        )
        assert planned.flows[0].name == "Buy"
        return cached

    return ask


def test_a_plan_is_kept_until_the_code_the_prompt_or_the_model_changes(repo, model, is_cached, monkeypatch):
    server = model(lambda request: PLAN)
    assert not is_cached(server)
    repo.write({"out/report.json": "{}", ".web3sentinel/run/plan.json": "{}"})
    assert is_cached(server)
    for change in [
        lambda: repo.write({"NOTES": "b"}),
        lambda: repo.write({"untracked": "new"}),
        lambda: repo.commit({}),
        lambda: monkeypatch.setattr(plan, "SYSTEM", "Plan differently."),
    ]:
        change()
        assert [is_cached(server), is_cached(server)] == [False, True]
    assert not is_cached(server, model="another")
    assert len(server.requests) == 6
    assert "POST /api/buy" in text_of(server.requests[0]).partition('source="repo">')[2]


@pytest.mark.parametrize(
    ("replies", "reason"),
    [
        ([{"flows": []}] * 2, "AI_OUTPUT_INVALID"),
        ([{"flows": [{"name": "Nothing to do"}]}] * 2, "AI_OUTPUT_INVALID"),
        ([cut_off()], "AI_OUTPUT_INVALID"),
        ([http_error(500)], "AI_PROVIDER_UNAVAILABLE"),
    ],
)
def test_a_failed_or_empty_plan_is_not_cached(model, is_cached, replies, reason):
    server = model([*replies, PLAN])
    with pytest.raises(ModelError) as failure:
        is_cached(server)
    assert failure.value.reason == reason
    assert not is_cached(server)


def test_a_damaged_cache_is_planned_again(model, is_cached):
    server = model([PLAN, PLAN])
    is_cached(server)
    [file] = plan.user_cache_path("web3sentinel").glob("plans/*")
    file.write_text("{")
    assert [is_cached(server), is_cached(server)] == [False, True]


@pytest.mark.parametrize(
    ("arguments", "environment", "complaint"),
    [
        (["--goal", "Buy", "--no-model"], {}, "only one of"),
        (["--goal", "Buy", "--plan", "plan.json"], {}, "only one of"),
        (["--goal", " "], {}, "--goal is empty"),
        (["--goal", "Buy"], {"QA_MODEL": ""}, "need a model"),
        (["--goal", "Buy"], {"FLOW_STEPS": "many"}, "flow_steps: Input should be a valid integer"),
        (["--plan", "missing.json"], {}, "Cannot read missing.json"),
        (["--plan", "plan.toml"], {}, 'Did you mean "edge_cases"'),
    ],
)
def test_wrong_usage_is_refused_before_anything_boots(
    model, site, tmp_path, monkeypatch, arguments, environment, complaint
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "plan.toml").write_text('[[flows]]\nname = "Buy"\ngoal = "Buy"\nedgecases = []')
    model([], **environment)
    monkeypatch.setattr("asyncio.run", lambda work: work.send(None))  # it must not come to an await
    with pytest.raises(UsageError, match=complaint):
        app(["run", site(), *arguments], standalone_mode=False)
