"""The stages that every run begins and ends with: chain, app, browser, and the safety check."""

import contextlib
from collections.abc import AsyncIterator
from pathlib import Path

from playwright.async_api import Browser, async_playwright

from web3sentinel.chain.node import Chain, RemoteChain
from web3sentinel.config.schema import Config
from web3sentinel.drive.environment import Environment
from web3sentinel.drive.sentinel import launch_guarded
from web3sentinel.errors import AppUnreachable, NotConnected, StepFailed
from web3sentinel.process.services import probe
from web3sentinel.records.credentials import keep_secret, without_login
from web3sentinel.records.redact import redact
from web3sentinel.records.report import Report, Stage
from web3sentinel.records.steps import Connect, Open
from web3sentinel.records.urls import node_label
from web3sentinel.run.boot import RunningApp, chain_for
from web3sentinel.run.stages import Stages, leave_incomplete
from web3sentinel.run.traffic import record_traffic
from web3sentinel.wallet.call import READ_WITH_NO_NODE


@contextlib.asynccontextmanager
async def opened_environment(
    config: Config, out: Path, stage: Stages, *, headed: bool = False
) -> AsyncIterator[Environment]:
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
            keep_secret(app.url)
            report.url = redact(app.url, ())
            stage.progress("app", report.url)
        with stage("browser", essential=True):
            chromium = (await cleanup.enter_async_context(async_playwright())).chromium
            browser = await launch_guarded(
                chromium, executable_path=config.browser, headless=not headed, handle_sigint=False
            )
            cleanup.push_async_callback(browser.close)
        async with environment_of(app, browser, out, stage) as environment:
            yield environment


@contextlib.asynccontextmanager
async def environment_of(
    app: RunningApp, browser: Browser, out: Path, stage: Stages
) -> AsyncIterator[Environment]:
    """For an app and a browser that are running, and may outlast it."""
    config, chains = config_of(app), [app.chain] if app.chain else []
    async with contextlib.AsyncExitStack() as cleanup:
        environment = Environment(browser, without_login(app.url), chains, config, out)
        cleanup.push_async_callback(environment.aclose)
        cleanup.callback(record_traffic, environment, stage.report)
        if not config.chain and config.wallet:
            with stage("chain", essential=True) as learning:
                for url in await _endpoints_in_use(environment):
                    chains.append(await cleanup.enter_async_context(RemoteChain(url)))
                    _announce(chains[0], stage)
                if not chains:
                    learning.status = "skipped"
                    learning.detail = "The page calls no node itself. To transact, give --anvil or --fork."
        yield environment
        if not chains and any(visit.timeline.counts[READ_WITH_NO_NODE] for visit in environment.visits):
            _note_the_missing_chain(stage.report)
        with stage("safety"):
            if environment.failure:
                raise environment.failure
            if problem := await probe(app.url):
                raise AppUnreachable(f"The app stopped answering during the run: {problem}.")
            for chain in chains:
                await chain.rpc("eth_blockNumber")  # a node that died on the way makes every silence suspect


def config_of(app: RunningApp) -> Config:
    """With the URL that the app has now that its variables are filled in."""
    return app.config.model_copy(update={"app": app.config.app.model_copy(update={"url": app.url})})


def _note_the_missing_chain(report: Report) -> None:
    detail = "The page reads the chain through the wallet, which has no node. Give --anvil, --fork or --rpc."
    leave_incomplete(report.stages.setdefault("chain", Stage()), "NO_CHAIN", detail)
    for finding in report.findings:
        if finding.status == "confirmed":  # what follows from a failed read is not the app's fault
            finding.status, finding.note = "suspected", detail


def _announce(chain: Chain, stage: Stages) -> None:
    if not chain.accepts_sends:
        kind = f"{node_label(chain.url)}, read-only"
    else:
        kind = f"anvil, a fork of {node_label(chain.upstream_url)}" if chain.upstream_url else "anvil"
    stage.report.chain = f"{chain.chain_id} ({kind})"
    stage.progress("chain", stage.report.chain)


async def _endpoints_in_use(environment: Environment) -> list[str]:
    async with environment.visit("find the node") as driver:
        with contextlib.suppress(StepFailed, NotConnected):  # the crawl reports these
            await driver.perform_all([Open(url=environment.url), Connect()])
        return list(driver.tab.user.guard.seen_endpoints.values())
