"""The sync API: the async classes, with verbs that wait for their result."""

from web3sentinel import async_api
from web3sentinel.async_api import GuardSettings
from web3sentinel.core import Blocking, blocking

__all__ = [
    "Anvil",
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


class Anvil(Blocking, async_api.Anvil):
    __doc__ = async_api.Anvil.__doc__


class RemoteChain(Blocking, async_api.RemoteChain):
    __doc__ = async_api.RemoteChain.__doc__


class Wallet(Blocking, async_api.Wallet):
    __doc__ = async_api.Wallet.__doc__


class Market(Blocking, async_api.Market):
    __doc__ = async_api.Market.__doc__


class Sentinel(Blocking, async_api.Sentinel):
    __doc__ = async_api.Sentinel.__doc__
    _new_wallet = Wallet
    chain: Anvil | RemoteChain
    wallet: Wallet


class expect_chain(Blocking, async_api.expect_chain):
    __doc__ = async_api.expect_chain.__doc__


class expect_download(Blocking, async_api.expect_download):
    __doc__ = async_api.expect_download.__doc__


class expect_figure(Blocking, async_api.expect_figure):
    __doc__ = async_api.expect_figure.__doc__


class expect_wallet(Blocking, async_api.expect_wallet):
    __doc__ = async_api.expect_wallet.__doc__


connect = blocking(async_api.connect)
type_text = blocking(async_api.type_text)
