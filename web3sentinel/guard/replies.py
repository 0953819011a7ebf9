"""The answers that the guard gives itself, and the two headers that it changes in others'."""

import json
import re
from collections.abc import Mapping
from typing import Any

from aiohttp import web
from multidict import CIMultiDict

from web3sentinel.guard.settings import Stub

OURS = "x-web3sentinel"
"""Marks a response that we made up, so that it is not taken for the app's failure."""
_CSP = ("Content-Security-Policy", "Content-Security-Policy-Report-Only")


def cors_for(request: web.BaseRequest) -> dict[str, str]:
    return {
        "Access-Control-Allow-Origin": request.headers.get("Origin", "*"),
        "Access-Control-Allow-Credentials": "true",
        "Access-Control-Expose-Headers": "Retry-After",
    }


def own_headers(request: web.BaseRequest, why: str) -> dict[str, str]:
    return {**cors_for(request), OURS: why, "Cache-Control": "no-store", "Content-Type": "application/json"}


def own_reply(request: web.BaseRequest, status: int, body: Any, *, why: str) -> web.Response:
    return web.Response(body=json.dumps(body).encode(), status=status, headers=own_headers(request, why))


def is_preflight(request: web.BaseRequest) -> bool:
    return request.method == "OPTIONS" and "Access-Control-Request-Method" in request.headers


def preflight_granted(request: web.BaseRequest, *, lasting: bool) -> web.Response:
    granted = {
        "Access-Control-Allow-Methods": request.headers["Access-Control-Request-Method"],
        "Access-Control-Allow-Headers": request.headers.get("Access-Control-Request-Headers", ""),
        "Access-Control-Max-Age": "600" if lasting else "0",
    }
    return web.Response(status=204, headers={**cors_for(request), **granted})


def grants_preflight(request: web.BaseRequest, status: int, headers: CIMultiDict[str] | Any) -> bool:
    """Whether the browser would accept this answer to its preflight for a POST."""
    allowed = set(re.split(r"\s*,\s*", ",".join(headers.getall("Access-Control-Allow-Headers", [])).lower()))
    asked = set(filter(None, request.headers.get("Access-Control-Request-Headers", "").split(",")))
    origins = headers.getall("Access-Control-Allow-Origin", [])
    is_origin = origins in (["*"], [request.headers.get("Origin")])
    return status in range(200, 300) and is_origin and ("*" in allowed or asked <= allowed)


def hang_up(request: web.BaseRequest) -> web.Response:
    """The page sees a network error, as it would with no proxy."""
    if request.transport:
        request.transport.abort()
    return web.Response(status=502)


def stub_body(stub: Stub, address: str) -> Any:
    return json.loads(json.dumps(stub.json_body, default=str).replace("{address}", address))


def admit_source(headers: CIMultiDict[str], source: str) -> None:
    """Let a page's content security policy connect to `source`, and leave the rest of it as it is."""
    for name in _CSP:
        for value in headers.popall(name, []):
            headers.add(name, ",".join(_admit(policy, source) for policy in value.split(",")))


def _admit(policy: str, source: str) -> str:
    directives = [words for directive in policy.split(";") if (words := directive.split())]
    sources: Mapping[str, list[str]] = {words[0].lower(): words[1:] for words in reversed(directives)}
    if (current := sources.get("connect-src", sources.get("default-src"))) is None:
        return policy
    # Only hosts and 'self' mean anything in connect-src, and the browser complains of other keywords.
    kept = [word for word in current if not word.startswith("'") or word.lower() == "'self'"]
    others = [" ".join(words) for words in directives if words[0].lower() != "connect-src"]
    return "; ".join([*others, " ".join(["connect-src", *kept, source])])
