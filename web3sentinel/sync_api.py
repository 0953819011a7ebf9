"""The sync API: the async classes, with verbs that wait for their result."""

from web3sentinel import async_api
from web3sentinel.async_api import GuardSettings
from web3sentinel.core import Blocking, blocking

__all__ = ["Anvil", "GuardSettings", "RemoteChain", "Sentinel", "Wallet", "connect", "type_text"]


class Anvil(Blocking, async_api.Anvil):
    __doc__ = async_api.Anvil.__doc__


class RemoteChain(Blocking, async_api.RemoteChain):
    __doc__ = async_api.RemoteChain.__doc__


class Wallet(Blocking, async_api.Wallet):
    __doc__ = async_api.Wallet.__doc__


class Sentinel(Blocking, async_api.Sentinel):
    __doc__ = async_api.Sentinel.__doc__
    _new_wallet = Wallet
    chain: Anvil | RemoteChain
    wallet: Wallet


connect = blocking(async_api.connect)
type_text = blocking(async_api.type_text)
