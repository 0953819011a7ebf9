"""The guard's memory over 100,000 requests: python -m bench.guard_memory"""

import asyncio
import gc

import aiohttp
import psutil
from aiohttp import web

from tests.support.servers import serve
from web3sentinel import GuardSettings
from web3sentinel.core import on_core
from web3sentinel.guard.guard import Guard
from web3sentinel.records.timeline import Timeline
from web3sentinel.wallet.bridge import Bridge

ROUNDS, REQUESTS_IN_A_ROUND = 5, 20_000


async def answer(request):
    await request.read()
    return web.json_response({"jsonrpc": "2.0", "id": 1, "result": "0x1"})


def requests_to(server, number):
    """An asset, a read, a send and a write to a third party, each unlike any before."""
    return [
        ("GET", f"{server}/asset/{number}", None),
        ("POST", f"{server}/rpc", {"id": number, "method": "eth_getBalance", "params": [number]}),
        ("POST", f"{server}/rpc", {"id": number, "method": "eth_sendRawTransaction", "params": [number]}),
        ("POST", f"{server}/log/{number}", {"seen": number}),
    ]


async def measure(server):
    timeline = Timeline()
    async with Guard([], GuardSettings()) as guard:
        proxy = await on_core(guard.open_proxy(timeline, Bridge([], timeline)))
        async with aiohttp.ClientSession(proxy=proxy.url) as session:
            for done in range(0, ROUNDS * REQUESTS_IN_A_ROUND, REQUESTS_IN_A_ROUND):
                for number in range(done, done + REQUESTS_IN_A_ROUND, 4):
                    for method, url, body in requests_to(server, number):
                        async with session.request(method, url, json=body) as reply:
                            await reply.read()
                gc.collect()
                megabytes = psutil.Process().memory_info().rss / 2**20
                objects = len(gc.get_objects())
                print(f"{done + REQUESTS_IN_A_ROUND:>7} requests  {megabytes:.1f} MB  {objects} objects")
    print(dict(timeline.counts))


if __name__ == "__main__":
    app = web.Application()
    app.router.add_route("*", "/{path:.*}", answer)
    with serve(app) as url:
        asyncio.run(measure(url))
