import pytest

from web3sentinel.agent.tools import TOOLS


@pytest.mark.parametrize("name", TOOLS)
def test_a_tools_schema_has_nothing_that_ollama_refuses(name):
    schema = TOOLS[name].model_json_schema()
    assert schema["description"]
    for argument in schema["properties"].values():
        assert argument.keys() & {"type", "anyOf"}
        assert "maxLength" not in argument
