"""What each kind of server is sent, and what is read from its answer."""

import pytest
from aiohttp import web
from pydantic import BaseModel

from tests.support.model_server import Reply
from tests.support.servers import serve
from web3sentinel.core import block_on
from web3sentinel.model.budget import Budget
from web3sentinel.model.client import ModelClient
from web3sentinel.model.conversation import Conversation, Tool
from web3sentinel.model.errors import OutputInvalid, ProviderUnavailable
from web3sentinel.model.settings import ModelsConfig, ModelSettings


class Click(BaseModel):
    ref: int


@pytest.fixture
def answering(cleanup):
    def start(path, api, *answers, **settings):
        requests, left = [], list(answers)

        async def answer(request):
            requests.append(await request.json())
            return web.json_response(left.pop(0))

        app = web.Application()
        app.router.add_post(path, answer)
        url = f"{cleanup.enter_context(serve(app))}/v1"
        return ModelClient(ModelSettings(model="m", base_url=url, api=api, retries=0, **settings)), requests

    return start


def two_turns(client):
    async def converse():
        talk = Conversation(client, system="Test.", tools=[Tool("click", "Click.", Click)], temperature=0)
        talk.say("Go.", images=[b"\xff\xd8\xff"])
        first = await talk.turn()
        for call in first.calls:
            talk.answer(call, "Clicked.")
        if not first.calls:
            talk.say("Go on.")
        return first, await talk.turn()

    return block_on(converse())


def test_openai_gets_its_reasoning_back_beside_the_call(answering):
    reasoning = {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "sealed"}
    call = {
        "type": "function_call",
        "id": "fc_1",
        "call_id": "c1",
        "name": "click",
        "arguments": '{"ref": 7}',
    }
    said = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Done."}]}
    answers = [
        {"output": out, "usage": {"input_tokens": 9, "output_tokens": 4}}
        for out in ([reasoning, call], [said])
    ]
    client, requests = answering(
        "/v1/responses", "responses", *answers, extra={"reasoning": {"effort": "low"}}
    )

    first, second = two_turns(client)

    assert (first.calls[0].arguments, second.text, client.usage.tokens) == (Click(ref=7), "Done.", 26)
    sent = requests[1]
    assert sent["input"][2:] == [
        reasoning,
        call,
        {"type": "function_call_output", "call_id": "c1", "output": "Clicked."},
    ]
    assert sent["input"][1]["content"][1]["type"] == "input_image"
    assert (sent["store"], sent["max_output_tokens"], sent["reasoning"]) == (False, 32_000, {"effort": "low"})
    assert (sent["tools"][0]["name"], "temperature" in sent) == ("click", False)


def test_a_response_that_is_cut_off_says_so(answering):
    cut = {"output": [], "incomplete_details": {"reason": "max_output_tokens"}}
    client, _ = answering("/v1/responses", "responses", cut, max_output_tokens=900)
    with pytest.raises(OutputInvalid, match="at 900 output tokens"):
        two_turns(client)


def test_ollama_is_asked_for_a_context_that_holds_the_prompt(answering):
    call = {
        "message": {"content": "", "tool_calls": [{"function": {"name": "click", "arguments": {"ref": 7}}}]}
    }
    client, requests = answering(
        "/api/chat", "ollama", call, {"message": {"content": "Done."}}, extra={"options": {"seed": 1}}
    )

    first, _ = two_turns(client)

    sent = requests[1]
    assert first.calls[0].arguments == Click(ref=7)
    assert sent["options"] == {"num_ctx": 32_768, "num_predict": 32_000, "temperature": 0, "seed": 1}
    assert (sent["truncate"], sent["messages"][1]["images"]) == (False, ["/9j/"])
    assert sent["messages"][2]["tool_calls"][0]["function"]["arguments"] == {"ref": 7}


def test_reasoning_goes_back_on_a_turn_with_no_tool_call(answering):
    answer = {"choices": [{"message": {"content": "Hm.", "reasoning_content": "Let me see."}}]}
    client, requests = answering("/v1/chat/completions", "chat", answer, answer)
    two_turns(client)
    assert requests[1]["messages"][2] == {
        "role": "assistant",
        "content": "Hm.",
        "reasoning_content": "Let me see.",
    }


def test_a_prompt_that_the_server_has_cut_is_an_error(scripted):
    client = ModelClient(scripted(Reply('{"ref": 1}', usage=(4096, 5))).settings())
    with pytest.raises(ProviderUnavailable, match="read 4,096 tokens"):
        block_on(client.ask(Click, system="", prompt="word " * 6000))


def test_the_output_cap_shrinks_to_what_the_budget_has_left(scripted):
    server = scripted({"ref": 1})
    block_on(
        ModelClient(server.settings(), budget=Budget(max_tokens=10_000)).ask(Click, system="", prompt="")
    )
    assert server.requests[0]["max_tokens"] == 8000


@pytest.mark.parametrize(
    ("given", "api"),
    [
        ({"QA_PROVIDER": "openai"}, "responses"),
        ({"QA_BASE_URL": "https://api.openai.com/v1/"}, "responses"),
        ({"QA_PROVIDER": "openai", "QA_API": "chat"}, "chat"),
        ({"QA_BASE_URL": "http://127.0.0.1:11434/v1"}, "ollama"),
        ({"QA_BASE_URL": "http://127.0.0.1:8000/v1"}, "chat"),
        ({"QA_PROVIDER": "deepseek"}, "chat"),
    ],
)
def test_the_preset_chooses_the_protocol(given, api):
    assert ModelsConfig().settings("agent", environ={"QA_MODEL": "m"} | given).api == api
