"""OpenAI's Responses API. Its newer models call tools while they reason only here."""

from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel

from web3sentinel.model.prompts import Message
from web3sentinel.model.replies import Completion
from web3sentinel.model.settings import ModelSettings

_FINISH_REASONS = {"max_output_tokens": "length", "content_filter": "content_filter"}


class _Usage(BaseModel):
    input_tokens: int | None = None
    output_tokens: int | None = None


class _Response(BaseModel):
    output: list[dict[str, Any]]
    incomplete_details: dict[str, Any] | None = None
    usage: _Usage | None = None


def url(base_url: str) -> str:
    return f"{base_url}/responses"


def body(request: dict[str, Any], settings: ModelSettings) -> dict[str, Any]:
    """With no temperature, which reasoning models refuse. Nothing is stored, so we carry the reasoning."""
    sent = {
        "input": [item for message in request["messages"] for item in _items(message)],
        "max_output_tokens": request["max_tokens"],
        "store": False,
        "include": ["reasoning.encrypted_content"],
    }
    # Strict schemas, the default here, allow no optional field.
    if tools := request.get("tools"):
        sent["tools"] = [{"type": "function", **tool["function"], "strict": False} for tool in tools]
    if wanted := request.get("response_format"):
        schema = wanted["json_schema"] | {"strict": False} if "json_schema" in wanted else {}
        sent["text"] = {"format": {"type": wanted["type"], **schema}}
    return sent


def completion(answer: str) -> Completion:
    response = _Response.model_validate_json(answer)
    messages = (item for item in response.output if item.get("type") == "message")
    parts = [part for message in messages for part in message.get("content") or [] if isinstance(part, dict)]
    calls = [item for item in response.output if item.get("type") == "function_call"]
    said = {
        "content": parts,
        "refusal": next((part["refusal"] for part in parts if part.get("refusal")), None),
        "tool_calls": [
            {
                "id": call.get("call_id"),
                "function": {"name": call.get("name"), "arguments": call.get("arguments")},
            }
            for call in calls
        ]
        or None,
        "output": response.output,
    }
    finish_reason = _FINISH_REASONS.get(str((response.incomplete_details or {}).get("reason")))
    usage = response.usage or _Usage()
    return Completion.model_validate(
        {
            "choices": [{"message": said, "finish_reason": finish_reason}],
            "usage": {"prompt_tokens": usage.input_tokens, "completion_tokens": usage.output_tokens},
        }
    )


def _items(message: Message) -> Iterator[dict[str, Any]]:
    content = message.get("content")
    if message["role"] == "tool":
        yield {"type": "function_call_output", "call_id": message["tool_call_id"], "output": content}
    elif output := message.get("output"):
        # Reasoning must come back beside the items that it led to. The calls are the ones that we answered.
        calls = iter(message.get("tool_calls") or [])
        for item in output:
            if item.get("type") != "function_call":
                yield item
            elif call := next(calls, None):
                yield item | {"call_id": call["id"], **call["function"]}
    elif isinstance(content, list):
        yield {"role": message["role"], "content": [_part(part) for part in content]}
    else:
        yield {"role": message["role"], "content": content}


def _part(part: dict[str, Any]) -> dict[str, Any]:
    if part["type"] == "image_url":
        return {"type": "input_image", "image_url": part["image_url"]["url"], "detail": "auto"}
    return {"type": "input_text", "text": part["text"]}
