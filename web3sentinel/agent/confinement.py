"""Keep a model's steps inside the app, and their failures out of the verdict."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from web3sentinel.check.rulebook import Rulebook
from web3sentinel.confirm.replay import verify
from web3sentinel.core import all_of
from web3sentinel.drive.environment import Environment
from web3sentinel.errors import SentinelError
from web3sentinel.records.findings import Finding
from web3sentinel.records.redact import redact
from web3sentinel.records.urls import origin_of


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


async def verify_advice(findings: Sequence[Finding], environment: Environment, rulebook: Rulebook) -> None:
    """Steps that cannot be taken again leave their finding suspected, whatever the cause."""

    async def settle(finding: Finding) -> None:
        try:
            await verify([finding], environment, rulebook)
        except SentinelError as error:
            finding.status, finding.note = "suspected", redact(str(error))

    await all_of(map(settle, findings))
