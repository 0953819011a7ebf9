"""Feeds over HTTP: replies that the page polls for, and server-sent events."""

import asyncio
import re
from collections.abc import Mapping
from functools import partial

import aiohttp
from aiohttp import web

from web3sentinel.guard import replies
from web3sentinel.guard.content import Content
from web3sentinel.guard.feed_recording import Message, source_of
from web3sentinel.guard.guarded_context import GuardedContext
from web3sentinel.guard.network_faults import Feed
from web3sentinel.guard.upstream import NETWORK_ERRORS, end_to_end

EVENT_STREAM = "text/event-stream"
_END_OF_EVENT = re.compile(rb"\r\n\r\n|\n\n|\r\r")
# The times and random numbers with which a page gets past caches.
_VOLATILE = re.compile(r"\b1\d{9}(\d{3})?\b|\b0\.\d{8,}")
_MAX_HELD = 1_000


async def poll(
    guarded: GuardedContext, request: web.BaseRequest, url: str, content: Content, feeds: list[Feed]
) -> web.StreamResponse:
    """Answer a read at a feed that a test has taken over."""
    source = guarded.log.timeline.redact(source_of(url, content.text))
    frozen = next((feed for feed in feeds if feed.frozen), None)
    held_as = _VOLATILE.sub("", source)

    async def answer(message: Message, headers: Mapping[str, str]) -> web.Response:
        if frozen and len(frozen.held) < _MAX_HELD:
            frozen.held.setdefault(held_as, message)
        if (result := await guarded.faults.rewritten(feeds, message)) is None:
            return guarded.faults.cut(url, request)
        return web.Response(body=result.body, headers=headers)

    if frozen and held_as in frozen.held:
        return await answer(frozen.held[held_as], replies.own_headers(request, "feed"))
    if recording := next((feed.recording for feed in feeds if feed.recording), None):
        if not (recorded := recording.messages_from(source)):
            return guarded.faults.cut(url, request)
        if recorded[0].event is not None or EVENT_STREAM in request.headers.get("Accept", ""):
            return await _replay_events(guarded, request, url)
        return await answer(recording.next_reply(recorded), replies.own_headers(request, "feed"))
    sent = end_to_end(request.headers, without=["content-length", "accept-encoding", "if-"])
    try:
        async with await guarded.upstream.request(
            request.method, url, sent, content.raw, decompress=True
        ) as got:
            guarded.log.answer(request, url, got.status)
            headers = end_to_end(got.headers, without=["content-length", "content-encoding", "etag"])
            headers["Cache-Control"] = "no-store"
            if got.content_type == EVENT_STREAM:
                response = web.StreamResponse(status=got.status, headers=headers)
                return await relay_events(guarded, request, url, got, response)
            body = await _read(got, guarded.settings.max_body_bytes)
    except NETWORK_ERRORS:
        return replies.hang_up(request)
    if got.status != 200:
        return web.Response(status=got.status, body=body, headers=headers)
    guarded.faults.record(feeds, source, message := Message(_decoded(body)))
    return await answer(message, headers)


async def relay_events(
    guarded: GuardedContext,
    request: web.BaseRequest,
    url: str,
    answer: aiohttp.ClientResponse,
    response: web.StreamResponse,
) -> web.StreamResponse:
    """Byte for byte, until a test takes the feed over."""
    await response.prepare(request)
    faults, pending = guarded.faults, b""
    with faults.stream(url, partial(_write_event, response)):
        async for chunk in answer.content.iter_any():
            pending += chunk
            if not faults.feeds_at(url) or len(pending) > guarded.settings.max_body_bytes:
                await response.write(pending)
                pending = b""
            *events, pending = _END_OF_EVENT.split(pending)
            for event in events:
                if (message := _parse_event(event)) is None:
                    await response.write(event + b"\n\n")
                elif passed := await faults.passed(url, message):
                    await _write_event(response, passed)
    return response


async def _replay_events(guarded: GuardedContext, request: web.BaseRequest, url: str) -> web.StreamResponse:
    stream = web.StreamResponse(
        headers={**replies.own_headers(request, "feed"), "Content-Type": EVENT_STREAM}
    )
    await stream.prepare(request)
    with guarded.faults.stream(url, partial(_write_event, stream)):
        await asyncio.Event().wait()  # until the page leaves
    return stream


async def _read(answer: aiohttp.ClientResponse, limit: int) -> bytes:
    body = bytearray()
    async for chunk in answer.content.iter_any():
        body += chunk
        if len(body) > limit:
            raise aiohttp.ClientPayloadError("a feed's reply is over the limit")
    return bytes(body)


def _parse_event(event: bytes) -> Message | None:
    """None for a comment, which only keeps the stream open."""
    lines = [line.decode(errors="replace") for line in event.splitlines()]
    data = [line[5:].removeprefix(" ") for line in lines if line.startswith("data:")]
    others = "".join(f"{line}\n" for line in lines if line and not line.startswith("data:"))
    return Message("\n".join(data), others) if data else None


async def _write_event(response: web.StreamResponse, message: Message) -> None:
    data = b"".join(b"data: %s\n" % line for line in message.body.split(b"\n"))
    await response.write((message.event or "").encode() + data + b"\n")


def _decoded(body: bytes) -> str | bytes:
    try:
        return body.decode()
    except UnicodeDecodeError:
        return body
