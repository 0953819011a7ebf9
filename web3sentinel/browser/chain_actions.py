"""Perform the steps that act on the chain."""

from web3sentinel.browser.tab import Tab
from web3sentinel.core import either
from web3sentinel.records.chain_steps import ChainStep


async def perform_on_chain(tab: Tab, step: ChainStep) -> None:
    await either(tab.session.chain.rpc("anvil_mine", step.blocks))
