"""Find the read behind a price that the page shows."""

import contextlib
from typing import Any

from web3sentinel.chain.prices import price_move_for
from web3sentinel.drive.tab import Tab
from web3sentinel.errors import ChainError, UsageError
from web3sentinel.page.terms import prices_on

_READS_TRACED = 40


async def move_of_the_shown_price(tab: Tab, percent: str) -> dict[str, Any]:
    """The fields of a `move_price` step, for the caller to validate."""
    chain, traces = tab.user.chain, list[dict[str, Any]]()
    for read in tab.timeline.reads()[-_READS_TRACED:]:
        with contextlib.suppress(ChainError):
            traces.append(
                await chain.rpc("debug_traceCall", read.as_call, "latest", {"tracer": "callTracer"})
            )
    if move := await price_move_for(chain, {"calls": traces}, prices_on(await tab.read()), "0"):
        return move.model_dump() | {"percent": percent.removesuffix("%")}
    raise UsageError("The page shows no price that it reads from the chain.")
