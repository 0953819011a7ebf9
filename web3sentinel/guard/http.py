"""An HTTP request's way through the guard."""

import json
from collections.abc import Mapping

import aiohttp
from aiohttp import web

from web3sentinel.guard import http_feeds, replies
from web3sentinel.guard.calls import error_for, sort_calls
from web3sentinel.guard.compression import TooLarge
from web3sentinel.guard.content import Content
from web3sentinel.guard.endpoints import Undecided
from web3sentinel.guard.guarded_context import KEPT_FROM_LOCAL, GuardedContext
from web3sentinel.guard.judge import Ruling
from web3sentinel.guard.network_faults import Feed, Venue
from web3sentinel.guard.origins import is_navigation
from web3sentinel.guard.settings import Stub
from web3sentinel.guard.stand_in import answer_beside
from web3sentinel.guard.upstream import NETWORK_ERRORS, end_to_end
from web3sentinel.records.timeline import ABORTED
from web3sentinel.records.urls import origin_of

_MAX_REMEMBERED_PREFLIGHTS = 1_000
_OUT_OF_THE_APP = Ruling("refuse", "tabs are kept to the app's origins, which guard.app_origins lists")


class HttpRelay:
    def __init__(self, guarded: GuardedContext) -> None:
        self._guarded = guarded
        self._failed_preflights: dict[tuple[str, str | None], None] = {}

    async def relay(self, request: web.BaseRequest, url: str) -> web.StreamResponse:
        guarded = self._guarded
        if replies.is_preflight(request):
            return await self._preflight(request, url)
        if guarded.origins.strays(url, request.headers):  # on a 204, the tab stays where it is
            return self._refuse(request, url, None, _OUT_OF_THE_APP, status=204)
        try:
            content = await self._read(request)
            ruling = guarded.rule(request.method, url, content)
        except TooLarge as limit:
            refusal = self._refuse(request, url, None, Ruling("refuse", str(limit)), status=413)
            refusal.force_close()
            return refusal
        if ruling.kind in ("write", "refuse") and (venue := guarded.faults.venue_at(url)):
            return await self._order(request, url, content, venue)
        if stub := guarded.settings.stub_for(request.method, url):
            return self._stub(request, url, content, stub, ruling)
        if ruling.kind == "refuse":
            return self._refuse(request, url, content, ruling)
        may_reach = await guarded.origins.may_reach(url, request.headers)
        if ruling.kind == "rpc":
            return await self._rpc(request, url, content, may_reach=may_reach)
        if not may_reach:
            return self._refuse(request, url, content, KEPT_FROM_LOCAL)
        feeds = self._feeds(request, url, content)
        if any(feed.recording for feed in feeds):
            return await http_feeds.poll(guarded, request, url, content, feeds)
        if request.method == "POST" and (url, request.headers.get("Origin")) in self._failed_preflights:
            return web.Response(text="Its CORS preflight failed.")  # with no CORS headers, the page sees that
        if ruling.kind == "write":
            guarded.log.request("allowed", request.method, url, content, ruling)
        if feeds:
            return await http_feeds.poll(guarded, request, url, content, feeds)
        await guarded.origins.note_navigation(url, request.headers)
        return await self._forward(request, url, content.raw)

    def _feeds(self, request: web.BaseRequest, url: str, content: Content) -> list[Feed]:
        feeds = [] if is_navigation(request.headers) else self._guarded.faults.feeds_at(url)
        is_stream = http_feeds.EVENT_STREAM in request.headers.get("Accept", "")
        return [feed for feed in feeds if is_stream or feed.covers(f"{url} {content.text}")]

    async def _read(self, request: web.BaseRequest) -> Content:
        settings = self._guarded.settings
        too_large = TooLarge(f"its body is over the limit of {settings.max_body_mb} MB")
        if (request.content_length or 0) > settings.max_body_bytes:
            raise too_large
        body = bytearray()
        async for chunk in request.content.iter_any():
            body += chunk
            if len(body) > settings.max_body_bytes:
                raise too_large
        headers = request.headers
        return Content(
            bytes(body),
            limit=settings.max_body_bytes,
            encoding=headers.get("Content-Encoding", ""),
            frame_encoding=headers.get("Grpc-Encoding") or headers.get("Connect-Content-Encoding", ""),
        )

    async def _preflight(self, request: web.BaseRequest, url: str) -> web.StreamResponse:
        """Only a body shows whether a URL is a node's, so a failed preflight is granted for now.

        If what follows is not JSON-RPC, it is not forwarded, and fails in the page as it would have.
        """
        guarded, method = self._guarded, request.headers["Access-Control-Request-Method"]
        is_refused = guarded.rule("GET", url, Content(b"", limit=0)).kind == "refuse"
        if is_refused or guarded.endpoints.is_node(url) or guarded.settings.stub_for(method, url):
            return replies.preflight_granted(request, lasting=True)
        is_scripted = guarded.faults.venue_at(url) or any(f.recording for f in guarded.faults.feeds_at(url))
        if is_scripted or not await guarded.origins.may_reach(url, request.headers):
            return replies.preflight_granted(request, lasting=False)
        if method != "POST":
            return await self._forward(request, url, b"")

        key = (url, request.headers.get("Origin"))
        try:
            async with await guarded.upstream.request(
                "OPTIONS", url, end_to_end(request.headers), b""
            ) as answer:
                if replies.grants_preflight(request, answer.status, answer.headers):
                    self._failed_preflights.pop(key, None)
                    return web.Response(status=204, headers=end_to_end(answer.headers, without=["content-"]))
        except NETWORK_ERRORS:
            pass
        if len(self._failed_preflights) >= _MAX_REMEMBERED_PREFLIGHTS:
            del self._failed_preflights[next(iter(self._failed_preflights))]
        self._failed_preflights[key] = None
        return replies.preflight_granted(request, lasting=False)

    async def _rpc(
        self, request: web.BaseRequest, url: str, content: Content, *, may_reach: bool
    ) -> web.Response:
        guarded = self._guarded
        guarded.log.hide_key_in(url, request.headers)
        try:
            anvil = await guarded.endpoints.anvil_for(url, request.headers, may_ask=may_reach)
        except Undecided as undecided:
            return self._refuse(request, url, None, undecided.ruling, status=503)
        chain = anvil or guarded.endpoints.chain_at(url)
        if not (chain or may_reach):
            return self._refuse(request, url, content, KEPT_FROM_LOCAL)
        calls = sort_calls(
            content.calls, guarded.judge, guarded.log, request.method, url, to_anvil=bool(anvil)
        )
        await answer_beside(anvil, calls, guarded, url, request.headers, may_reach=may_reach)
        responses, status, headers = calls.answered, 200, end_to_end({})
        if calls.passed:
            node, sent = (anvil.url, {}) if anvil else (url, request.headers)
            try:
                reply = await guarded.client.ask(
                    node, sent, list(calls.passed.values()), batch=content.is_batch
                )
            except NETWORK_ERRORS:
                if chain:
                    guarded.on_node_lost(chain, "")
                return replies.hang_up(request)
            status, headers = reply.status, end_to_end(reply.headers, without=["access-control-"])
            guarded.log.answer(request, url, status)
            if not reply.by_position:
                if chain and (status == 429 or status >= 500):  # still, after every retry
                    guarded.on_node_lost(chain, "")
                headers.update(replies.cors_for(request))
                return web.Response(status=status, body=reply.body, headers=headers)
            for number, (position, call) in enumerate(calls.passed.items()):
                if number in reply.by_position:
                    responses[position] = {**reply.by_position[number], "id": call.id}
                    result, error = responses[position].get("result"), str(responses[position].get("error"))
                    if chain and chain.outage_in(error):
                        guarded.on_node_lost(chain, error)
                    if anvil and (limit := await anvil.diagnosis(call.method, call.params, result)):
                        responses[position] = {"jsonrpc": "2.0", "id": call.id, "error": limit.to_json()}
        ordered = [response for _, response in sorted(responses.items())]
        headers.update({**replies.cors_for(request), "Content-Type": "application/json"})
        body = json.dumps(ordered if content.is_batch else next(iter(ordered), None))
        return web.Response(status=status, body=body.encode(), headers=headers)

    async def _forward(self, request: web.BaseRequest, url: str, body: bytes) -> web.StreamResponse:
        sent = end_to_end(request.headers, without=["content-length"])
        if sent.get("Accept") == http_feeds.EVENT_STREAM:  # a test may come to read it
            sent.popall("Accept-Encoding", None)
        try:
            async with await self._guarded.upstream.request(request.method, url, sent, body) as answer:
                return await self._stream(request, url, answer)
        except NETWORK_ERRORS:
            return replies.hang_up(request)

    async def _stream(
        self, request: web.BaseRequest, url: str, answer: aiohttp.ClientResponse
    ) -> web.StreamResponse:
        self._guarded.log.answer(request, url, answer.status)
        headers = end_to_end(answer.headers)
        headers.setdefault("Content-Type", "")  # or aiohttp would say application/octet-stream
        if _may_be_a_page(request.headers, answer):
            replies.admit_source(headers, self._bridge_source(url))
            if (ahead := self._guarded.bridge.clock_ahead) is not None:  # a page's first script can read this
                headers.add("Server-Timing", f'web3sentinel-clock;desc="{ahead}"')
        is_a_stream = answer.content_type == http_feeds.EVENT_STREAM
        if request.method == "GET" and answer.content.is_eof() and not is_a_stream:  # one write will do
            body = answer.content.read_nowait()
            return web.Response(status=answer.status, reason=answer.reason, headers=headers, body=body)
        response = web.StreamResponse(status=answer.status, reason=answer.reason, headers=headers)
        if is_a_stream and "Content-Encoding" not in headers:
            return await http_feeds.relay_events(self._guarded, request, url, answer, response)
        await response.prepare(request)
        async for chunk in answer.content.iter_any():
            await response.write(chunk)
        return response

    def _bridge_source(self, url: str) -> str:
        path = self._guarded.bridge.path
        return f"{origin_of(url).replace('http', 'ws', 1)}{path} wss://wallet.invalid{path}"

    async def _order(
        self, request: web.BaseRequest, url: str, content: Content, venue: Venue
    ) -> web.Response:
        faults = self._guarded.faults
        if not (
            answers := await faults.answers(venue, request.method, url, content, self._guarded.bridge.address)
        ):
            return faults.cut(url, request)
        response = web.Response(
            status=venue.status, body=answers[0].body, headers=replies.own_headers(request, "stub")
        )
        await response.prepare(request)
        await response.write_eof()
        for later in answers[1:]:
            await faults.push(venue.glob, later)
        return response

    def _stub(
        self, request: web.BaseRequest, url: str, content: Content, stub: Stub, due: Ruling
    ) -> web.Response:
        reads = due.kind == "read" or (
            due.kind == "rpc" and not any(map(self._guarded.judge.refusal_of, content.calls))
        )
        ruling = Ruling("read" if reads else "refuse", ABORTED if stub.abort else "answered by a stub")
        self._guarded.log.request("stubbed", request.method, url, content, ruling)
        if stub.abort:
            return self._guarded.faults.cut(url, request)
        return replies.own_reply(
            request, stub.status, replies.stub_body(stub, self._guarded.bridge.address), why="stub"
        )

    def _refuse(
        self,
        request: web.BaseRequest,
        url: str,
        content: Content | None,
        ruling: Ruling,
        *,
        status: int = 403,
    ) -> web.Response:
        self._guarded.log.request("blocked", request.method, url, content, ruling)
        calls = content.calls if content and "jsonrpc" in content.text[:200] else []
        errors = [error_for(call, ruling.reason) for call in calls]
        if errors and content:  # in the shape that its client expects
            return replies.own_reply(request, 200, errors if content.is_batch else errors[0], why="blocked")
        return replies.own_reply(request, status, error_for(None, ruling.reason), why="blocked")


def _may_be_a_page(headers: Mapping[str, str], answer: aiohttp.ClientResponse) -> bool:
    """A service worker may fetch a page now and show it later."""
    return is_navigation(headers) or answer.content_type == "text/html"
