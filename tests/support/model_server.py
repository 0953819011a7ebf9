"""A scripted OpenAI-compatible endpoint on loopback.

    with model_server([call("click", name="Buy"), {"risk": "low"}, "plain text", http_error(503)]) as server:
        client = ModelClient(server.settings())   # or a subprocess with server.environ()
        server.requests[0]["messages"]

A script is a list of replies, or a function from a request's body to a reply. A reply is a string, a dict
(sent as JSON text), a `Reply`, or in a list also such a function.
"""

import asyncio
import json
from contextlib import contextmanager
from dataclasses import dataclass, field

from aiohttp import web

from tests.support.servers import serve
from web3sentinel.model.settings import ModelSettings

API_KEY = "scripted-model-key"


@dataclass
class Reply:
    text: str | None = None
    calls: list = field(default_factory=list)
    """Pairs of a tool's name and its arguments: a dict, or text to send as it is."""
    finish_reason: str | None = None
    usage: tuple[int, int] | None = (100, 20)
    status: int = 200
    headers: dict = field(default_factory=dict)
    body: str | None = None
    """Sent in place of a completion."""
    hang: bool = False


def call(tool, arguments=None, /, **named):
    """A tool call. To a request that offers no tools, it goes as the JSON reply that stands for one."""
    return Reply(calls=[(tool, named if arguments is None else arguments)])


def cut_off(text='{"findings": [{"ti'):
    return Reply(text, finish_reason="length")


def http_error(status, message="scripted failure"):
    body = json.dumps({"error": {"message": message}})
    return Reply(status=status, body=body, headers={"retry-after-ms": "1"})


def text_of(request, *, last=False):
    """The words of a request's messages, or of its last one."""
    contents = [message.get("content") or "" for message in request["messages"][-1 if last else 0 :]]
    return "\n".join(c if isinstance(c, str) else "\n".join(p.get("text", "") for p in c) for c in contents)


class ModelServer:
    def __init__(self, script):
        self.script = script if callable(script) else list(script)
        self.requests = []
        self.headers = []
        self.url = None

    def settings(self, **changes):
        given = {"model": "scripted", "base_url": self.url, "api_key": API_KEY, "retries": 0}
        return ModelSettings(**given | changes)

    def environ(self, prefix="QA"):
        return {f"{prefix}_BASE_URL": self.url, f"{prefix}_API_KEY": API_KEY, f"{prefix}_MODEL": "scripted"}

    async def _complete(self, http_request):
        request = await http_request.json()
        self.requests.append(request)
        self.headers.append(http_request.headers)
        reply = await self._next_reply(request)
        if reply.hang:
            while http_request.transport:  # until the client gives up
                await asyncio.sleep(0.01)
        body = json.dumps(self._completion(reply, request)) if reply.body is None else reply.body
        return web.json_response(text=body, status=reply.status, headers=reply.headers)

    async def _next_reply(self, request):
        reply = self.script
        if isinstance(reply, list):
            reply = reply.pop(0) if reply else http_error(410, "the script has run out")
        if callable(reply):
            reply = await asyncio.to_thread(reply, request)
        if isinstance(reply, Reply):
            return reply
        return Reply(reply if isinstance(reply, str) else json.dumps(reply))

    def _completion(self, reply, request):
        message = {"role": "assistant", "content": reply.text}
        calls = [
            (tool, given if isinstance(given, str) else json.dumps(given)) for tool, given in reply.calls
        ]
        if calls and "tools" in request:
            message["tool_calls"] = [
                {
                    "id": f"call_{len(self.requests)}_{index}",
                    "type": "function",
                    "function": {"name": tool, "arguments": arguments},
                }
                for index, (tool, arguments) in enumerate(calls)
            ]
        elif calls:
            [(tool, arguments)] = calls
            chosen = f'{{"tool": {json.dumps(tool)}, "arguments": {arguments}}}'
            message["content"] = f'{{"thought": {json.dumps(reply.text or "")}, "call": {chosen}}}'
        finish_reason = reply.finish_reason or ("tool_calls" if "tool_calls" in message else "stop")
        choice = {"index": 0, "message": message, "finish_reason": finish_reason}
        completion = {"id": "scripted", "object": "chat.completion", "created": 0, "choices": [choice]}
        if reply.usage:
            names = ("prompt_tokens", "completion_tokens", "total_tokens")
            completion["usage"] = dict(zip(names, (*reply.usage, sum(reply.usage)), strict=True))
        return completion | {"model": request["model"]}


@contextmanager
def model_server(script=()):
    server = ModelServer(script)
    app = web.Application(client_max_size=64 * 2**20)
    app.router.add_post("/v1/chat/completions", server._complete)
    with serve(app) as url:
        server.url = f"{url}/v1"
        yield server
