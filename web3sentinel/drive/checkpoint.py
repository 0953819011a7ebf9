"""A user at one point of their visit: chain, browser storage and wallet. Any number can go on from it."""

from dataclasses import dataclass
from typing import Self

from playwright.async_api import StorageState

from web3sentinel.chain.forks import Fork, SavedState
from web3sentinel.drive.tab import Tab
from web3sentinel.records.intent import TokenAmount
from web3sentinel.wallet.keys import Account
from web3sentinel.wallet.state import Permission
from web3sentinel.wallet.wallet import Wallet


@dataclass(frozen=True)
class Checkpoint:
    chain: SavedState
    storage: StorageState
    account: Account
    permissions: dict[str, Permission | None]
    connect_labels: frozenset[str]
    steps_to_connect: frozenset[str]
    balance_changes: list[list[TokenAmount]]

    @classmethod
    async def of(cls, tab: Tab) -> Self | None:
        """None for a user on the run's own chain, which is never rolled back."""
        user = tab.user
        if not user.chains or not isinstance(user.chain, Fork):
            return None
        state = user.wallet.state
        return cls(
            chain=await user.chain.saved(),
            storage=await tab.page.context.storage_state(),
            account=state.accounts[0],
            permissions=dict(state.permissions),
            connect_labels=frozenset(user.connect_labels),
            steps_to_connect=frozenset(user.steps_to_connect),
            balance_changes=tab.timeline.balance_changes(),
        )

    def restore_wallet(self, wallet: Wallet) -> None:
        wallet.state.accounts, wallet.state.by_recency = [self.account], [self.account]
        wallet.state.permissions = dict(self.permissions)

    def restore_page(self, tab: Tab) -> None:
        tab.user.connect_labels.update(self.connect_labels)
        tab.user.steps_to_connect.update(self.steps_to_connect)
        tab.timeline.earlier_changes = self.balance_changes
