"""What the chain told a page that tried its transaction out before asking for it."""

import contextlib

from web3sentinel.core import either
from web3sentinel.drive.user import User
from web3sentinel.errors import ChainError
from web3sentinel.records.requests import asks_of

_CALLS = 2


async def failed_estimate(user: User, *, since: float) -> tuple[dict[str, str], str | None]:
    """One of the last calls that the page made in the wallet's name that reverts, and why."""
    asked_at = max((request.at for request in asks_of(user.timeline, since)), default=since)
    own = [read for read in user.timeline.reads(since=asked_at) if read.sender == user.wallet.address.lower()]
    for read in reversed(own[-_CALLS:] if user.chains else ()):
        with contextlib.suppress(ChainError):
            if reason := await either(user.chain.revert_reason(read.as_call)):
                return read.as_call, reason
    return {}, None
