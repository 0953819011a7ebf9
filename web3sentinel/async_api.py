"""The async API: the names of `web3sentinel`, awaited."""

from web3sentinel.chain.anvil import Anvil
from web3sentinel.chain.node import RemoteChain
from web3sentinel.drive.assertions import ChainAssertions, DownloadAssertions, WalletAssertions
from web3sentinel.drive.figures import FigureAssertions
from web3sentinel.drive.helpers import connect, type_text
from web3sentinel.drive.market import Market
from web3sentinel.drive.sentinel import Sentinel
from web3sentinel.guard.settings import GuardSettings
from web3sentinel.run.dapp import Dapp
from web3sentinel.wallet.wallet import Wallet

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

expect_chain = ChainAssertions
expect_download = DownloadAssertions
expect_figure = FigureAssertions
expect_wallet = WalletAssertions
