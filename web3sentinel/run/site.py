"""The stages that every run begins and ends with: chain, app, browser, and the safety check."""

import contextlib
from collections.abc import AsyncIterator
from pathlib import Path

from playwright.async_api import Browser, async_playwright

from web3sentinel.browser.sentinel import launch_guarded
from web3sentinel.browser.site import Site
from web3sentinel.chain.node import Chain, RemoteChain
from web3sentinel.config.schema import Config
from web3sentinel.errors import NotConnected, StepFailed
from web3sentinel.records.redact import redact
from web3sentinel.records.steps import Connect, Open
from web3sentinel.records.urls import node_label
from web3sentinel.run.rig import RunningApp, chain_for
from web3sentinel.run.stages import Stages
from web3sentinel.run.tally import tally


@contextlib.asynccontextmanager
async def opened_site(config: Config, out: Path, stage: Stages) -> AsyncIterator[Site]:
    """Raises `Halted` if it cannot be opened. On closing, what happened in it is put into the report."""
    report, chain = stage.report, None
    report.url = redact(config.app.url or "", ())
    async with contextlib.AsyncExitStack() as cleanup:
        if config.chain:
            with stage("chain", essential=True):
                chain = await cleanup.enter_async_context(chain_for(config.chain))
                _announce(chain, stage)
        with stage("app", essential=True):
            if config.app.services:
                stage.progress("app", "starting")
            app = await cleanup.enter_async_context(RunningApp(config, chain, refused=report.writes))
            report.url = redact(app.url, ())
            stage.progress("app", report.url)
        with stage("browser", essential=True):
            chromium = (await cleanup.enter_async_context(async_playwright())).chromium
            browser = await launch_guarded(chromium, executable_path=config.browser, handle_sigint=False)
            cleanup.push_async_callback(browser.close)
        async with site_of(app, browser, out, stage) as site:
            yield site


@contextlib.asynccontextmanager
async def site_of(app: RunningApp, browser: Browser, out: Path, stage: Stages) -> AsyncIterator[Site]:
    """For an app and a browser that are running, and may outlast it."""
    config, chains = app.config, [app.chain] if app.chain else []
    async with contextlib.AsyncExitStack() as cleanup:
        site = Site(browser, app.url, chains, config, out)
        cleanup.callback(tally, site, stage.report)
        if not config.chain and config.wallet:
            with stage("chain", essential=True) as learning:
                for url in await _endpoints_in_use(site):
                    chains.append(await cleanup.enter_async_context(RemoteChain(url)))
                    _announce(chains[0], stage)
                if not chains:
                    learning.status = "skipped"
                    learning.detail = "The page calls no node itself. To transact, give --anvil or --fork."
        yield site
        with stage("safety"):
            if site.failure:
                raise site.failure
            for chain in chains:
                await chain.rpc("eth_blockNumber")  # a node that died on the way makes every silence suspect


def _announce(chain: Chain, stage: Stages) -> None:
    if not chain.accepts_sends:
        kind = f"{node_label(chain.url)}, read-only"
    else:
        kind = f"anvil, a fork of {node_label(chain.upstream_url)}" if chain.upstream_url else "anvil"
    stage.report.chain = f"{chain.chain_id} ({kind})"
    stage.progress("chain", stage.report.chain)


async def _endpoints_in_use(site: Site) -> list[str]:
    async with site.visit("find the node") as driver:
        with contextlib.suppress(StepFailed, NotConnected):  # the crawl reports these
            await driver.perform_all([Open(url=site.url), Connect()])
        return list(driver.tab.session.guard.seen_endpoints.values())
