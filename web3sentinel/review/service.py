"""The test audit over HTTP."""

import asyncio
import hmac
import ipaddress
from collections.abc import Callable

from aiohttp import web
from aiohttp.typedefs import Handler

from web3sentinel.errors import UsageError
from web3sentinel.records.untrusted_json import load_json
from web3sentinel.review.audit import audit_diff
from web3sentinel.review.opinion import NewClient, with_opinion

MAX_BODY_BYTES = 2_000_000
TOKEN_VARIABLE = "WEB3SENTINEL_AUDIT_TOKEN"


def audit_app(*, token: str | None = None, new_client: NewClient = lambda: None) -> web.Application:
    """`new_client` is called for each request, so that each has a budget of its own."""

    @web.middleware
    async def admit(request: web.Request, handler: Handler) -> web.StreamResponse:
        if token and not hmac.compare_digest(
            _bytes(request.headers.get("Authorization", "")), _bytes(f"Bearer {token}")
        ):
            return _refusal(401, "Send the token as `Authorization: Bearer TOKEN`.")
        # Any web page can post to loopback, and would spend the model's budget.
        if not token and "Origin" in request.headers:
            return _refusal(403, "Requests from web pages need the service to have a token.")
        return await handler(request)

    async def audit(request: web.Request) -> web.Response:
        try:
            diff = (await request.read()).decode(errors="replace")
            if request.content_type == "application/json":
                diff = _diff_field(diff)
        except web.HTTPRequestEntityTooLarge:
            return _refusal(413, f"The body is larger than {MAX_BODY_BYTES:,} bytes.")
        except (ValueError, RecursionError):
            return _refusal(400, 'A JSON body must be {"diff": "…"}.')
        answer = await with_opinion(await asyncio.to_thread(audit_diff, diff), diff, new_client())
        return web.json_response(
            text=answer.model_dump_json(), status=422 if answer.risk == "unknown" else 200
        )

    async def health(request: web.Request) -> web.Response:
        return web.json_response({"status": "ok"})

    app = web.Application(client_max_size=MAX_BODY_BYTES, middlewares=[admit])
    app.add_routes([web.post("/audit", audit), web.get("/health", health)])
    return app


async def serve(
    host: str, port: int, token: str | None, new_client: NewClient, ready: Callable[[str], None]
) -> None:
    if not token and not _is_loopback(host):
        raise UsageError(
            f"{host} is not a loopback address, so the service needs a token in {TOKEN_VARIABLE}."
        )
    runner = web.AppRunner(audit_app(token=token, new_client=new_client), access_log=None)
    await runner.setup()
    try:
        await web.TCPSite(runner, host, port).start()
        ready(f"http://{f'[{host}]' if ':' in host else host}:{runner.addresses[0][1]}")
        await asyncio.Event().wait()
    except OSError as error:
        raise UsageError(f"Cannot listen on {host}:{port}: {error.strerror}.") from None
    finally:
        await runner.cleanup()


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _diff_field(body: str) -> str:
    match load_json(body):
        case {"diff": str(diff)}:
            return diff.encode(errors="replace").decode()
    raise ValueError(body)


def _bytes(text: str) -> bytes:
    return text.encode(errors="replace")


def _refusal(status: int, summary: str) -> web.Response:
    return web.json_response({"risk": "unknown", "summary": summary}, status=status)
