"""Put a context's page errors on its timeline, and its requests that got no answer.

An error status is noted by the guard. To hear of responses here would double the cost of each request.
"""

import re
from typing import Any

from web3sentinel.records.stacks import frames_of
from web3sentinel.records.timeline import FailedRequest, PageError, Timeline

_MAX_MESSAGE = 2_000
# The browser's echo of a failed request, which has an entry of its own.
_ECHO = "Failed to load resource"
# The page or a navigation gave the request up, which is no failure.
_CANCELLED = "net::ERR_ABORTED"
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

    def on_failure(request: Any) -> None:
        if request.failure != _CANCELLED and request.url not in timeline.cut_urls:
            page_url = _url(context.pages[-1] if context.pages else None)
            timeline.add(
                FailedRequest(
                    method=request.method, url=request.url, page_url=page_url, error=request.failure
                )
            )

    context.on("weberror", on_exception)
    context.on("console", on_console)
    context.on("requestfailed", on_failure)


def _url(page: Any) -> str:
    return str(page.url) if page else ""
