"""Ollama's own chat API. Unlike its OpenAI-compatible one, it takes the size of the context."""

import json
from typing import Any

from pydantic import BaseModel

from web3sentinel.model.prompts import Message
from web3sentinel.model.replies import Choice, Completion, Counts, Said
from web3sentinel.model.settings import ModelSettings


class _Answer(BaseModel):
    message: Said
    done_reason: str | None = None
    prompt_eval_count: int | None = None
    eval_count: int | None = None


def url(base_url: str) -> str:
    return f"{base_url.removesuffix('/v1')}/api/chat"


def body(request: dict[str, Any], settings: ModelSettings) -> dict[str, Any]:
    options = {"num_ctx": settings.context_tokens, "num_predict": request["max_tokens"]}
    if "temperature" in request:
        options["temperature"] = request["temperature"]
    sent = {
        "messages": [_message(message) for message in request["messages"]],
        "options": options,
        "stream": False,
        "truncate": False,  # or it drops the oldest messages, and says nothing
    }
    if tools := request.get("tools"):
        sent["tools"] = tools
    if wanted := request.get("response_format"):
        sent["format"] = wanted["json_schema"]["schema"] if "json_schema" in wanted else "json"
    return sent


def completion(answer: str) -> Completion:
    given = _Answer.model_validate_json(answer)
    return Completion(
        choices=[Choice(message=given.message, finish_reason=given.done_reason)],
        usage=Counts(prompt_tokens=given.prompt_eval_count, completion_tokens=given.eval_count),
    )


def _message(message: Message) -> Message:
    sent = dict(message)
    if isinstance(parts := message.get("content"), list):
        sent["content"] = "\n".join(part["text"] for part in parts if part["type"] == "text")
        sent["images"] = [part["image_url"]["url"].partition(",")[2] for part in parts if "image_url" in part]
    if calls := message.get("tool_calls"):
        sent["tool_calls"] = [
            call | {"function": call["function"] | {"arguments": json.loads(call["function"]["arguments"])}}
            for call in calls
        ]
    return sent
