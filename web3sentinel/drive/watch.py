"""Put a context's page errors and failed requests on its timeline."""

import contextlib
import re
from typing import Any
from urllib.parse import urlsplit

from playwright.async_api import Error as PlaywrightError
from playwright.async_api import Response

from web3sentinel.guard.replies import OURS
from web3sentinel.records.stacks import frames_of
from web3sentinel.records.timeline import FailedRequest, PageError, Timeline
from web3sentinel.records.urls import is_loopback, origin_of

_MAX_MESSAGE = 2_000
# The browser's echo of a failed request, which has an entry of its own.
_ECHO = "Failed to load resource"
# The page or a navigation gave the request up, which is no failure.
_CANCELLED = "net::ERR_ABORTED"
_ADDRESS = re.compile(rb"0x[0-9a-fA-F]{40}")
_A_FILE = re.compile(r"\.|^(?!0x)\w{44,}$")  # by its extension, or by the hash of its content
_SOCKET_FAILED = re.compile(r"WebSocket connection to '(.*?)' failed")


def watch(context: Any, timeline: Timeline) -> None:
    def on_exception(thrown: Any) -> None:
        message = ": ".join(filter(None, [thrown.error.name, thrown.error.message]))
        url, stack = _url(thrown.page), frames_of(thrown.error.stack)
        timeline.add(PageError(source="exception", message=message[:_MAX_MESSAGE], url=url, stack=stack))

    def on_console(line: Any) -> None:
        if line.type == "error" and not line.text.startswith(_ECHO) and not tells_of_a_cut(line.text):
            at = line.location
            stack = frames_of(f"{line.text}\n at {at['url']}:{at['lineNumber'] + 1}:{at['columnNumber'] + 1}")
            timeline.add(
                PageError(
                    source="console", message=line.text[:_MAX_MESSAGE], url=_url(line.page), stack=stack
                )
            )

    def tells_of_a_cut(text: str) -> bool:
        return (socket := _SOCKET_FAILED.match(text)) is not None and socket[1] in timeline.cut_urls

    def on_response(response: Any) -> Any:
        if response.status >= 400 and OURS not in response.headers:
            add_failure(response.request, status=response.status)
        elif not timeline.uses_local_server and "json" in response.headers.get("content-type", ""):
            return note_server(response) if _is_from_a_local_server(response) else None
        return None

    async def note_server(response: Response) -> None:
        """A service on another port that names no address, such as a feed of prices, is not the app's own."""
        is_own = origin_of(response.url) in [origin_of(page.url) for page in context.pages]
        is_a_query = response.request.method != "GET"
        with contextlib.suppress(PlaywrightError):  # the page has moved on
            if is_own or is_a_query or _ADDRESS.search(response.url.encode() + await response.body()):
                timeline.uses_local_server = True

    def on_failure(request: Any) -> None:
        if request.failure != _CANCELLED and request.url not in timeline.cut_urls:
            add_failure(request, error=request.failure)

    def add_failure(request: Any, **outcome: Any) -> None:
        page_url = _url(context.pages[-1] if context.pages else None)
        timeline.add(FailedRequest(method=request.method, url=request.url, page_url=page_url, **outcome))

    context.on("weberror", on_exception)
    context.on("console", on_console)
    context.on("response", on_response)
    context.on("requestfailed", on_failure)


def _is_from_a_local_server(response: Any) -> bool:
    """Whether it is data that a server may have from the chain: no file, upload, node's answer or stub's."""
    name = urlsplit(response.url).path.rpartition("/")[2]
    if _A_FILE.search(name) or OURS in response.headers or not is_loopback(response.url):
        return False
    if not isinstance(response, Response):  # only the explorer asks, and it has no sync pages
        return False
    return response.request.method == "GET" or b'"query"' in (response.request.post_data_buffer or b"")


def _url(page: Any) -> str:
    return str(page.url) if page else ""
