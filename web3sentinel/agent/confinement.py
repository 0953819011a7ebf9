"""Keep a model's steps inside the app, and their failures out of the verdict."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from web3sentinel.browser.site import Site
from web3sentinel.core import all_of
from web3sentinel.errors import SentinelError
from web3sentinel.records.findings import Finding
from web3sentinel.records.redact import redact
from web3sentinel.records.urls import origin_of
from web3sentinel.verdict.rulebook import Rulebook
from web3sentinel.verdict.verify import verify


@contextmanager
def confined(site: Site) -> Iterator[None]:
    """In the contexts opened meanwhile, no link or redirect takes a tab to another origin."""
    config = site.config
    origins = [origin_of(site.url), *config.guard.app_origins]
    guard = config.guard.model_copy(update={"confine_tabs": True, "app_origins": origins})
    site.config = config.model_copy(update={"guard": guard})
    try:
        yield
    finally:
        site.config = config


async def verify_advice(findings: Sequence[Finding], site: Site, rulebook: Rulebook) -> None:
    """Steps that cannot be taken again leave their finding suspected, whatever the cause."""

    async def settle(finding: Finding) -> None:
        try:
            await verify([finding], site, rulebook)
        except SentinelError as error:
            finding.status, finding.note = "suspected", redact(str(error))

    await all_of(map(settle, findings))
