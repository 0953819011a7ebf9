from typing import get_args

import pytest

from web3sentinel.agent.tools import TOOLS, Action
from web3sentinel.records.steps import Step

STEPS = {step.model_fields["do"].default: step for step in get_args(get_args(Step)[0])}


@pytest.mark.parametrize("name", [name for name, tool in TOOLS.items() if issubclass(tool, Action)])
def test_an_action_has_only_the_fields_of_its_step(name):
    tool = TOOLS[name]
    assert tool.model_fields.keys() - {"ref"} <= STEPS[tool.do].model_fields.keys() - {"text_env", "sender"}


@pytest.mark.parametrize("name", TOOLS)
def test_a_tools_schema_has_nothing_that_ollama_refuses(name):
    schema = TOOLS[name].model_json_schema()
    assert schema["description"]
    for argument in schema["properties"].values():
        assert argument.keys() & {"type", "anyOf"}
        assert "maxLength" not in argument
