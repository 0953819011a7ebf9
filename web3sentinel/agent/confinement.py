"""Keep a model's steps inside the app, and their failures out of the verdict."""

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from web3sentinel.agent.shrinking import shrink
from web3sentinel.check.rulebook import Rulebook
from web3sentinel.confirm.replay import verify
from web3sentinel.core import all_of
from web3sentinel.drive.environment import Environment
from web3sentinel.errors import SentinelError
from web3sentinel.records.findings import Finding
from web3sentinel.records.redact import redact
from web3sentinel.records.urls import origin_of

_SHRINKING_SECONDS = 120


@contextmanager
def confined(environment: Environment) -> Iterator[None]:
    """In the contexts opened meanwhile, no link or redirect takes a tab to another origin."""
    config = environment.config
    origins = [origin_of(environment.url), *config.guard.app_origins]
    guard = config.guard.model_copy(update={"confine_tabs": True, "app_origins": origins})
    environment.config = config.model_copy(update={"guard": guard})
    try:
        yield
    finally:
        environment.config = config


async def verify_advice(
    findings: Sequence[Finding], environment: Environment, rulebook: Rulebook, *, is_new: bool = True
) -> None:
    """Steps that cannot be taken again leave their finding suspected, whatever the cause.

    A new finding is replayed on a fork where the model has had one, and then shrunk.
    """

    async def settle(finding: Finding) -> None:
        try:
            await verify(
                [finding], environment, rulebook, {} if is_new and works_on_forks(environment) else None
            )
        except SentinelError as error:
            finding.status, finding.note = "suspected", redact(str(error))

    async def shorten(finding: Finding) -> None:
        with suppress(SentinelError):
            await shrink(finding, environment, rulebook, may_fork=works_on_forks(environment))

    await all_of(map(settle, findings))
    with suppress(TimeoutError):
        async with asyncio.timeout(_SHRINKING_SECONDS):
            await all_of(shorten(one) for one in findings if is_new and one.status == "confirmed")


def works_on_forks(environment: Environment) -> bool:
    """Each flow and each replay then starts from the same chain, so that a check can name a figure."""
    return environment.forks_by_default and bool(environment.visits)
