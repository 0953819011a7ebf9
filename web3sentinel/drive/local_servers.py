"""Notice that a page gets data from a server on this machine, which may be reading the run's chain."""

import contextlib
import re
from urllib.parse import urlsplit

from playwright.async_api import BrowserContext, Response
from playwright.async_api import Error as PlaywrightError

from web3sentinel.drive.traffic import DATA
from web3sentinel.guard.replies import OURS
from web3sentinel.records.timeline import Timeline
from web3sentinel.records.urls import is_loopback, origin_of

_ADDRESS = re.compile(rb"0x[0-9a-fA-F]{40}")
_HASH = re.compile(r"0x[0-9a-fA-F]{64}")
_A_FILE = re.compile(r"\.|^(?!0x)\w{44,}$")  # by its extension, or by the hash of its content


def watch_for_a_local_server(context: BrowserContext, timeline: Timeline, account: str | None) -> None:
    async def on_response(response: Response) -> None:
        """A service on another port that names no address, such as a feed of prices, is not the app's own."""
        timeline.server_knows_the_user |= _is_about(account, response)
        if timeline.uses_local_server or not _may_be_from_the_chain(response):
            return
        is_own = origin_of(response.url) in [origin_of(page.url) for page in context.pages]
        is_a_query = response.request.method != "GET"
        with contextlib.suppress(PlaywrightError):  # the page has moved on
            if is_own or is_a_query or _ADDRESS.search(response.url.encode() + await response.body()):
                timeline.uses_local_server = True

    context.on("response", on_response)


def _is_about(account: str | None, response: Response) -> bool:
    """Whether a loopback server was written to, or asked about the account or a transaction."""
    request = response.request
    if request.resource_type not in DATA or OURS in response.headers or not is_loopback(request.url):
        return False
    is_named = bool(account and account[2:].lower() in request.url.lower()) or bool(_HASH.search(request.url))
    return response.status < 400 and (is_named or request.method != "GET")


def _may_be_from_the_chain(response: Response) -> bool:
    """Whether it is data, and no file, upload, node's answer or stub's."""
    headers, name = response.headers, urlsplit(response.url).path.rpartition("/")[2]
    is_data = response.status < 400 and "json" in headers.get("content-type", "")
    if not is_data or _A_FILE.search(name) or OURS in headers or not is_loopback(response.url):
        return False
    return response.request.method == "GET" or b'"query"' in (response.request.post_data_buffer or b"")
