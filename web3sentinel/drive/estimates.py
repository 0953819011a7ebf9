"""What the chain told a page that tried its transaction out before asking for it."""

import contextlib

from web3sentinel.core import either
from web3sentinel.drive.user import User
from web3sentinel.errors import ChainError
from web3sentinel.records.requests import asks_of

_CALLS = 2


async def failed_estimate(user: User, *, since: float) -> str | None:
    """Why one of the last calls that the page made in the wallet's name reverts, if it does."""
    asked_at = max((request.at for request in asks_of(user.timeline, since)), default=since)
    own = [read for read in user.timeline.reads(since=asked_at) if read.sender == user.wallet.address.lower()]
    reasons = []
    for read in own[-_CALLS:] if user.chains else ():
        with contextlib.suppress(ChainError):
            reasons.append(await either(user.chain.revert_reason(read.as_call)))
    return next(filter(None, reversed(reasons)), None)
