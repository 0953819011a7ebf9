import pytest

from web3sentinel.config.schema import Config
from web3sentinel.errors import UsageError
from web3sentinel.model.settings import PROVIDERS, ModelsConfig

QA = {"QA_PROVIDER": "OpenAI", "QA_API_KEY": " qa-key\n", "QA_MODEL": "big"}
PRICES = {"input_price": 1, "output_price": 2}


def settings(stage, environ=QA, **config):
    return ModelsConfig(**config).settings(stage, environ=environ)


def test_the_environment_is_enough():
    found = settings("plan", QA | {"QA_TOOL_CALLS": "false"})
    assert (found.model, found.base_url, found.tool_calls) == ("big", PROVIDERS["openai"], False)
    assert found.api_key.get_secret_value() == "qa-key"
    assert "qa-key" not in repr(found) + found.model_dump_json()


def test_a_stage_runs_only_when_its_model_is_set():
    assert settings("plan", {"QA_MODEL": " ", "QA_PROVIDER": "nobody"}) is None
    assert settings("auditor") is None
    assert settings("second_opinion") is None
    assert settings("agent", agent={"enabled": False}) is None
    assert settings("second_opinion", second_opinion={"model": "other"}).model == "other"


def test_a_key_stays_with_its_endpoint():
    vision = QA | {"VISION_MODEL": "eyes"}
    assert settings("auditor", vision).api_key.get_secret_value() == "qa-key"
    assert settings("auditor", vision | {"VISION_BASE_URL": "http://127.0.0.1:9/v1"}).api_key is None
    assert settings("docs", docs={"provider": "groq"}).api_key is None
    assert settings("docs", docs={"base_url": PROVIDERS["openai"] + "/"}).api_key is not None
    own = settings("docs", QA | {"OWN": "own-key"}, docs={"provider": "groq", "api_key_env": "OWN"})
    assert (own.base_url, own.api_key.get_secret_value()) == (PROVIDERS["groq"], "own-key")


def test_prices_stay_with_their_model():
    assert settings("plan", default=PRICES).cost(10**6, 10**6) == 3
    assert settings("plan", default=PRICES, plan={"model": "small"}).cost(1, 1) is None


@pytest.mark.parametrize(
    ("environ", "config", "words"),
    [
        ({"QA_MODEL": "big"}, {}, "Set QA_BASE_URL or QA_PROVIDER"),
        (QA | {"QA_PROVIDER": "opnai"}, {}, 'Unknown provider "opnai"'),
        (QA | {"QA_BASE_URL": "localhost:11434"}, {}, "base_url"),
        (QA | {"QA_INPUT_PRICE": "cheap"}, {}, "input_price"),
        (QA, {"plan": {"api_key_env": "ABSENT"}}, "ABSENT, which is not set"),
        (QA, {"max_dollars": 5}, "needs input_price and output_price"),
    ],
)
def test_wrong_settings_name_the_cause(environ, config, words):
    with pytest.raises(UsageError, match=words):
        settings("plan", environ, **config)


def test_the_apps_commands_do_not_inherit_a_named_key():
    assert "OWN" in Config(models={"brain": {"api_key_env": "OWN"}}).secret_variables
