"""A request of the page's fails."""

import re
from collections.abc import AsyncIterator
from urllib.parse import urlsplit

from web3sentinel.check.injected_faults import is_provoked
from web3sentinel.check.rule import Violation, rule
from web3sentinel.check.scene import Scene
from web3sentinel.page.routes import route_pattern
from web3sentinel.records.steps import Submit
from web3sentinel.records.timeline import FailedRequest
from web3sentinel.records.urls import origin_of

_ANSWERS = (401, 403, 429)
"""How a server says "not signed in" and "slow down"."""
_CODE = (".js", ".mjs", ".css", ".wasm", ".html")
_BROWSERS_OWN = re.compile(r"/(favicon[^/]*|apple-touch-icon[^/]*|\.well-known/.*)$|\.map$")


@rule("failed-request", "medium")
async def failed_request(scene: Scene) -> AsyncIterator[Violation]:
    own = scene.trace.origins
    for request in scene.timeline.of(FailedRequest, since=scene.since):
        path, is_own = urlsplit(request.url).path, origin_of(request.url) in own
        if request.status in _ANSWERS or _BROWSERS_OWN.search(path) or is_provoked(scene, request):
            continue
        # Another host may only be out of reach from here.
        if (not is_own and not request.status) or _is_a_refusal(scene, request):
            continue
        place = route_pattern(path) if is_own else f"{urlsplit(request.url).hostname}"
        yield Violation(
            title=f"{request.method} {place} fails with {request.status or request.error}",
            expected="The request succeeds.",
            actual=request.describe(),
            subject=f"{request.method} {place}",
            scope="site",
            requests=[request],
            severity=None if is_own and not _may_be_missing(request, path) else "low",
        )


def _is_a_refusal(scene: Scene, request: FailedRequest) -> bool:
    """A server may turn down what a form sent."""
    step = next((m.step for m in reversed(scene.trace.moments) if m.at <= request.at), None)
    return (
        isinstance(step, Submit) and request.method != "GET" and request.status in (400, 402, 409, 412, 422)
    )


def _may_be_missing(request: FailedRequest, path: str) -> bool:
    """Apps ask for a translation, a logo or a user's record in order to learn whether there is one."""
    is_a_file = "." in path.rpartition("/")[2] and not path.endswith(_CODE)
    is_a_record = route_pattern(request.url) != request.url
    return request.method == "GET" and request.status == 404 and (is_a_file or is_a_record)
