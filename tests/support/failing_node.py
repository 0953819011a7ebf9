"""A provider in front of a real node, which fails as providers do."""

from contextlib import contextmanager

import aiohttp
from aiohttp import web

from tests.support.servers import serve


def _error(code, message):
    return lambda call: web.json_response({"id": call["id"], "error": {"code": code, "message": message}})


FAILURES = {
    "pruned": _error(-32000, "missing trie node 5f1c (path ) state 0x5f1c is not available"),
    "429": lambda call: web.Response(status=429, text="Slow down"),
    "429 for an hour": lambda call: web.Response(status=429, headers={"Retry-After": "3600"}),
    "limit in a 200": _error(-32005, "daily request count exceeded, request rate limited"),
    "502": lambda call: web.Response(status=502, text="Bad gateway"),
    "its own words": _error(-32099, "the shard is asleep"),
}


@contextmanager
def failing_node(url, failure, when):
    """Yield a URL that leads to the node, but for the calls of which `when` holds."""

    async def relay(request):
        if when(call := await request.json()):
            return FAILURES[failure](call)
        async with aiohttp.request("POST", url, json=call) as response:
            return web.json_response(await response.json())

    app = web.Application()
    app.router.add_post("/v2/{key}", relay)
    with serve(app) as base:
        yield f"{base}/v2/secret-api-key"
