"""Test Web3 dApps with a faithful wallet, a guard that lets no send escape, and anvil forks."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from web3sentinel.sync_api import (
        Anvil,
        Dapp,
        GuardSettings,
        Market,
        RemoteChain,
        Sentinel,
        Wallet,
        connect,
        expect_chain,
        expect_download,
        expect_figure,
        expect_wallet,
        type_text,
    )

__all__ = [
    "Anvil",
    "Dapp",
    "GuardSettings",
    "Market",
    "RemoteChain",
    "Sentinel",
    "Wallet",
    "connect",
    "expect_chain",
    "expect_download",
    "expect_figure",
    "expect_wallet",
    "type_text",
]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that `--help` and an unrelated pytest run stay quick.
    if name in __all__:
        return getattr(import_module("web3sentinel.sync_api"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
