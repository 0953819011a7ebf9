"""Ten times the work, against ten times the time of the usual amount."""

import asyncio
import gc
import random
import tracemalloc
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import aiohttp
from aiohttp import web

from bench.guard_memory import answer, requests_to
from bench.rows import Row, medians, milliseconds
from tests.review.test_growth import EDITS, rewritten
from tests.support.servers import serve
from web3sentinel import GuardSettings
from web3sentinel.core import on_core
from web3sentinel.guard.guard import Guard
from web3sentinel.guard.sends import send_in
from web3sentinel.recon.scan import scan
from web3sentinel.records.timeline import Timeline
from web3sentinel.review.audit import audit_diff
from web3sentinel.wallet.bridge import Bridge

USUAL_ROUTES, USUAL_REQUESTS = 30, 200
USUAL_UPLOAD_BYTES, USUAL_TESTS = 1_000_000, 100
# Work that grows in step has a ratio of 1, which noise alone would miss half of the time.
IN_STEP = 1.25
_FEATURE = {
    "app/thing{n}/page.tsx": """import {{ useWriteContract }} from "wagmi";
import {{ abi }} from "../../lib/abi{n}";
export default function Page() {{
  const {{ writeContract }} = useWriteContract();
  return <button onClick={{() => writeContract({{ abi, functionName: "put{n}" }})}}>Put</button>;
}}""",
    "app/api/thing{n}/route.ts": "export async function GET() {{ return Response.json({n}); }}",
    "lib/abi{n}.ts": """export const abi = [
  {{ type: "function", name: "put{n}", inputs: [], outputs: [], stateMutability: "nonpayable" }},
] as const;""",
    "contracts/Thing{n}.sol": "contract Thing{n} {{ uint held; function put{n}() external {{ held++; }} }}",
}


def growth(rounds):
    rounds = min(rounds, 3)
    with TemporaryDirectory() as folder:
        repos = {size: _repo(Path(folder, str(size)), size * USUAL_ROUTES) for size in (1, 10)}
        yield _row("Recon, 10x the routes and files", lambda size: scan(repos[size]), rounds)
        yield Row("  its peak memory", _peak(repos[10]), 10 * _peak(repos[1]), "10x the usual", IN_STEP, "MB")
    app = web.Application()
    app.router.add_route("*", "/{path:.*}", answer)
    with serve(app) as url:
        yield _row("The guard, 10x the requests", lambda size: asyncio.run(_relay(url, size)), rounds)
    bodies = {size: random.Random(size).randbytes(size * USUAL_UPLOAD_BYTES) for size in (1, 10)}
    yield _row("The guard, 10x an upload's size", lambda size: send_in(bodies[size]), rounds)
    diffs = {size: rewritten(size * USUAL_TESTS, *EDITS["renamed and loosened"][:2]) for size in (1, 10)}
    yield _row("audit-diff, 10x the renamed tests", lambda size: audit_diff(diffs[size]), rounds)


def _row(work, do, rounds):
    times = medians({size: partial(milliseconds, do, size) for size in (1, 10)}, rounds)
    return Row(work, times[10], 10 * times[1], "10x the usual", IN_STEP)


def _repo(folder, routes):
    files = {name.format(n=n): text.format(n=n) for n in range(routes) for name, text in _FEATURE.items()}
    for name, text in {"package.json": '{"dependencies": {"next": "15", "wagmi": "2"}}', **files}.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    assert len(scan(folder).as_json()["pages"]) == routes
    return folder


def _peak(repo):
    gc.collect()
    tracemalloc.start()
    scan(repo)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak / 2**20


async def _relay(server, size):
    timeline = Timeline()
    async with Guard([], GuardSettings()) as guard:
        proxy = await on_core(guard.open_proxy(timeline, Bridge([], timeline)))
        async with aiohttp.ClientSession(proxy=proxy.url) as session:
            for number in range(0, size * USUAL_REQUESTS, 4):
                for method, url, body in requests_to(server, number):
                    async with session.request(method, url, json=body) as reply:
                        await reply.read()
