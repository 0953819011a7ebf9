"""A model that calls tools, the same to its caller whether or not the endpoint has tool calls."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from operator import or_
from typing import Any, Literal

from pydantic import BaseModel, create_model

from web3sentinel.model.client import ModelClient
from web3sentinel.model.prompts import schema_request, system_message, user_message
from web3sentinel.model.replies import Said, json_object, parsed


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    arguments: type[BaseModel]


@dataclass(frozen=True)
class ToolCall:
    """Has `arguments`, or else a `problem` to answer it with."""

    id: str
    name: str
    arguments: BaseModel | None = None
    problem: str | None = None


@dataclass(frozen=True)
class Turn:
    text: str
    calls: list[ToolCall]
    """Empty if the model only talked."""


class Conversation:
    """`say` something, take a `turn`, `answer` each of its calls, and take the next turn."""

    def __init__(
        self,
        client: ModelClient,
        *,
        system: str,
        tools: Sequence[Tool],
        temperature: float | None = None,
        max_output_tokens: int | None = None,
    ) -> None:
        self._client = client
        self._tools = {tool.name: tool for tool in tools}
        self._native = client.settings.tool_calls
        self._options: dict[str, Any] = {"temperature": temperature, "max_output_tokens": max_output_tokens}
        self._calls_made = 0
        if self._native:
            self._options["tools"] = [_function(tool) for tool in tools]
            self._messages = [system_message(system)]
        else:
            self._options["schema"] = schema = _choice_schema(tools)
            self._messages = [system_message(system, "Call one tool in each reply.", schema_request(schema))]

    def say(self, text: str, *, images: Sequence[bytes] = ()) -> None:
        last = self._messages[-1]
        if last["role"] == "user" and isinstance(last["content"], str):
            # Some chat templates insist that roles alternate.
            text = f"{self._messages.pop()['content']}\n\n{text}"
        self._messages.append(user_message(text, images))

    def answer(self, call: ToolCall, result: str) -> None:
        if self._native:
            self._messages.append({"role": "tool", "tool_call_id": call.id, "content": result or "(nothing)"})
        else:
            self.say(f"Result of {call.name or 'your reply'}:\n{result}")

    async def turn(self) -> Turn:
        said = await self._client.send(self._messages, **self._options)
        return self._native_turn(said) if self._native else self._json_turn(said)

    def _native_turn(self, said: Said) -> Turn:
        calls: list[ToolCall] = []
        for raw in said.tool_calls or []:
            if not raw.id or any(call.id == raw.id for call in calls):
                raw.id = self._new_id()
            calls.append(self._call(raw.id, raw.function.name or "", raw.function.arguments))
            raw.function.name = raw.function.name or "unnamed"
            raw.function.arguments = _as_valid_json(raw.function.arguments)
        self._messages.append(said.in_history())
        return Turn(said.text, calls)

    def _json_turn(self, said: Said) -> Turn:
        said.tool_calls = None  # none was offered, so none will be answered
        self._messages.append(said.in_history())
        try:
            reply = json_object(said.text)
        except ValueError as error:
            if "{" not in said.text:
                return Turn(said.text, [])
            return Turn("", [ToolCall(self._new_id(), "", problem=f"That reply cannot be used: {error}")])
        chosen = reply["call"] if isinstance(reply.get("call"), dict) else reply
        arguments = json.dumps(chosen.get("arguments") or {})
        call = self._call(self._new_id(), str(chosen.get("tool") or ""), arguments)
        return Turn(str(reply.get("thought") or ""), [call])

    def _call(self, call_id: str, name: str, arguments: str) -> ToolCall:
        if name not in self._tools:
            problem = f"There is no tool named {name[:80]!r}. The tools are: {', '.join(self._tools)}."
            return ToolCall(call_id, name, problem=problem)
        try:
            return ToolCall(call_id, name, parsed(arguments, self._tools[name].arguments))
        except ValueError as error:
            return ToolCall(call_id, name, problem=f"The arguments of {name} cannot be used: {error}")

    def _new_id(self) -> str:
        self._calls_made += 1
        return f"call{self._calls_made:05}"


def _function(tool: Tool) -> dict[str, Any]:
    schema = tool.arguments.model_json_schema()
    function = {"name": tool.name, "description": tool.description, "parameters": schema}
    return {"type": "function", "function": function}


def _choice_schema(tools: Sequence[Tool]) -> dict[str, Any]:
    calls = []
    for tool in tools:
        fields: dict[str, Any] = {"tool": Literal[tool.name], "arguments": tool.arguments}
        calls.append(create_model(f"call_{tool.name}", __doc__=tool.description, **fields))
    return create_model("Reply", thought=str, call=reduce(or_, calls)).model_json_schema()


def _as_valid_json(arguments: str) -> str:
    """Endpoints refuse a history that holds broken arguments, even their own."""
    try:
        return json.dumps(json_object(arguments), ensure_ascii=False)
    except ValueError:
        return "{}"
