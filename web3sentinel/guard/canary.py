"""Prove that a browser sends a context's traffic to the guard, before any app is loaded in it."""

from typing import Any

from playwright.async_api import Error as PlaywrightError

from web3sentinel.core import either
from web3sentinel.errors import SafetyError
from web3sentinel.guard.proxy import Proxy

_TIMEOUT_MS = 30_000


async def prove_guarded(page: Any, proxy: Proxy) -> None:
    """One navigation, by TLS and then to loopback, which a browser is the most likely to reach directly."""
    problem = "its traffic did not come to the proxy"
    try:
        await either(page.goto(proxy.canary_url, timeout=_TIMEOUT_MS))
    except PlaywrightError as error:
        untrusted = "ERR_CERT" in error.message
        problem = "it was launched without the guard's flags" if untrusted else error.message.splitlines()[0]
    if not proxy.canary_arrived:
        raise SafetyError(f"This browser cannot be guarded: {problem}. Launch it with `sentinel.launch`.")
