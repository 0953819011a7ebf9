import json

import pytest
from pydantic import BaseModel

from tests.support.model_server import Reply, call, http_error, text_of
from web3sentinel.core import block_on
from web3sentinel.model.client import ModelClient
from web3sentinel.model.conversation import Conversation, Tool
from web3sentinel.model.errors import ProviderUnavailable


class Click(BaseModel):
    ref: int


class Nothing(BaseModel):
    pass


TOOLS = [Tool("click", "Press a control.", Click), Tool("look", "Read the screen.", Nothing)]
both_modes = pytest.mark.parametrize("tool_calls", [True, False])


def conversation(server, tool_calls=True):
    client = ModelClient(server.settings(tool_calls=tool_calls), secrets=["hunter2"])
    chat = Conversation(client, system="Test the app.", tools=TOOLS)
    chat.say("Begin.")
    return chat


@both_modes
def test_a_call_and_its_answer(scripted, tool_calls):
    server = scripted(call("click", ref=4), call("look"), "All done.")
    chat = conversation(server, tool_calls)
    for name, arguments in [("click", Click(ref=4)), ("look", Nothing())]:
        [made] = block_on(chat.turn()).calls
        assert (made.name, made.arguments, made.problem) == (name, arguments, None)
        chat.answer(made, "The field holds hunter2")
    last = block_on(chat.turn())
    assert (last.text, last.calls) == ("All done.", [])
    request = server.requests[-1]
    assert text_of(request, last=True).endswith("The field holds [redacted]")
    assert ("tools" in request, "response_format" in request) == (tool_calls, not tool_calls)
    assert "Press a control." in json.dumps(request.get("tools") or text_of(request))


@both_modes
@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (call("click", ref="first"), "ref: Input should be a valid integer"),
        (call("click", '{"ref": '), "not valid JSON"),
        (call("click", "[4]"), "no JSON object"),
        (call("shell", command="ls"), "The tools are: click, look"),
    ],
)
def test_a_bad_call_is_a_problem_to_tell_the_model(scripted, tool_calls, reply, words):
    server = scripted(reply, "Sorry.")
    chat = conversation(server, tool_calls)
    [made] = block_on(chat.turn()).calls
    assert made.arguments is None
    chat.answer(made, made.problem)
    block_on(chat.turn())
    assert words in text_of(server.requests[1], last=True)
    for raw in server.requests[1]["messages"][2].get("tool_calls", []):
        assert isinstance(json.loads(raw["function"]["arguments"]), dict)


def test_loose_calls_are_mended_and_a_providers_own_fields_go_back(scripted):
    signed = {"google": {"thought_signature": "abc"}}
    raw = [
        {"id": "", "function": {"name": "click", "arguments": {"ref": 1}}, "extra_content": signed},
        {"function": {"name": "look", "arguments": ""}},
    ]
    server = scripted(Reply(body=json.dumps({"choices": [{"message": {"tool_calls": raw}}]})), "Done.")
    chat = conversation(server)
    calls = block_on(chat.turn()).calls
    assert [made.arguments for made in calls] == [Click(ref=1), Nothing()]
    for made in calls:
        chat.answer(made, "ok")
    block_on(chat.turn())
    _, _, said, *answers = server.requests[1]["messages"]
    assert said["tool_calls"][0]["extra_content"] == signed
    assert [raw["id"] for raw in said["tool_calls"]] == [answer["tool_call_id"] for answer in answers]
    assert len({made.id for made in calls}) == 2


def test_an_endpoint_without_tools_names_the_setting(scripted):
    chat = conversation(scripted(http_error(400, "smollm2 does not support tools")))
    with pytest.raises(ProviderUnavailable, match="tool_calls = false"):
        block_on(chat.turn())
