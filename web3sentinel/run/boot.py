"""The chain and the app, started as a config describes them."""

import re
from contextlib import AsyncExitStack
from functools import partial
from pathlib import Path
from typing import Any

from web3sentinel.chain.anvil import Anvil
from web3sentinel.chain.node import Chain, RemoteChain
from web3sentinel.config.schema import ChainConfig, Config, secret_from
from web3sentinel.core import Resource
from web3sentinel.errors import AppUnreachable, UsageError
from web3sentinel.guard.node_keys import redirected
from web3sentinel.guard.read_relay import ReadRelay
from web3sentinel.process import services
from web3sentinel.process.scratch import scratch_folder
from web3sentinel.process.services import Launcher
from web3sentinel.records.report import Write
from web3sentinel.records.urls import node_label, origin_of, require_http_url


def chain_for(
    config: ChainConfig, anvil: type[Anvil] = Anvil, remote: type[RemoteChain] = RemoteChain
) -> Chain:
    rpc = secret_from(config.rpc_env) if config.rpc_env else config.rpc
    fork = secret_from(config.fork_env) if config.fork_env else config.fork
    if rpc:
        if config.fund:
            raise UsageError("Only an anvil can fund a wallet: give fork instead of rpc.")
        return remote(rpc, chain_id=config.chain_id)
    if config.anvil:
        chain = anvil.attach(config.anvil, chain_id=config.chain_id)
    else:
        chain = anvil(fork_url=fork, fork_block=config.fork_block, chain_id=config.chain_id)
        chain.port = config.port or 0
    chain.funding = dict(config.fund)
    return chain


class RunningApp(Resource):
    """Runs the set-up commands, starts the services, and ends them all when it closes."""

    url: str

    def __init__(self, config: Config, chain: Chain | None, *, refused: list[Write] | None = None) -> None:
        self.config = config
        """Once started, it counts the services among the app's own origins."""
        self.chain = chain
        self.refused = [] if refused is None else refused
        """What its commands tried to send to a real node. It is added to as they run."""
        self._refusals: dict[tuple[str, str | None], Write] = {}

    async def _open(self, cleanup: AsyncExitStack) -> None:
        app, folder = self.config.app, str(cleanup.enter_context(scratch_folder()))
        launcher = self._launcher(folder, await self._node_for_commands(cleanup))
        self.url = require_http_url(launcher.expand(app.url or ""), "The app's URL")
        ready_urls = [
            launcher.expand(service.ready_url or (self.url if service is app.services[-1] else ""))
            for service in app.services
        ]
        for service, url in zip(app.services, ready_urls, strict=True):
            if url:
                await services.require_free_port(service, url)
        for setup in app.setup:
            if not setup.transacts or (self.chain and self.chain.accepts_sends):
                await services.wait_until_done(setup, await cleanup.enter_async_context(launcher.tree(setup)))
        for service, url in zip(app.services, ready_urls, strict=True):
            tree = await cleanup.enter_async_context(launcher.tree(service))
            if url:
                await services.wait_until_ready(service, tree, url)
        if problem := await services.probe(self.url):
            raise AppUnreachable(f"The app at {node_label(self.url)} does not answer: {problem}.")
        self._teach_decoder(launcher)
        origins = [*self.config.guard.app_origins, *(origin_of(url) for url in ready_urls if url)]
        guard = self.config.guard.model_copy(update={"app_origins": origins})
        self.config = self.config.model_copy(update={"guard": guard})

    async def _node_for_commands(self, cleanup: AsyncExitStack) -> str | None:
        """Never a real node's URL: a backend may hold a key, and send with it."""
        if not self.chain or self.chain.accepts_sends:
            return self.chain.url if self.chain else None
        relay = ReadRelay(self.chain, self.config.guard, self._note_refusal)
        return (await cleanup.enter_async_context(relay)).url

    def _note_refusal(self, decision: dict[str, Any]) -> None:
        reason = f"from the app's own process: {decision['reason']}"
        write = Write.model_validate(decision | {"reason": reason, "count": 0})
        if (kind := (write.method, write.rpc_method)) not in self._refusals:
            self._refusals[kind] = write
            self.refused.append(write)
        self._refusals[kind].count += 1

    def _launcher(self, folder: str, node: str | None) -> Launcher:
        real = self.chain.upstream_url if self.chain else None
        return Launcher(
            self.config.root,
            self._variables(folder, node),
            secrets=self.config.secret_variables,
            screen=partial(redirected, node_url=real, local_url=node) if real and node else dict,
        )

    def _variables(self, folder: str, node: str | None) -> dict[str, str]:
        names = sorted(set(re.findall(r"\$\{?(PORT\w*)", self.config.app.model_dump_json())))
        variables = dict(zip(names, map(str, services.free_ports(len(names))), strict=True)) | {
            "RUN_DIR": folder
        }
        if self.chain and node:
            variables |= {"RPC_URL": node, "CHAIN_ID": str(self.chain.chain_id)}
        return variables

    def _teach_decoder(self, launcher: Launcher) -> None:
        if self.chain and (config := self.config.chain):
            files = [
                self.config.root / Path(launcher.expand(name)) for name in config.abis + config.deployments
            ]
            self.chain.decoder.load(files)
            for name, address in config.addresses.items():
                self.chain.decoder.learn_address(name, address)
