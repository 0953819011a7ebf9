"""An account that EIP-7702 has upgraded to MetaMask's delegator, so that it can send a batch."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Literal

from eth_abi.abi import encode

from web3sentinel.chain.node import Chain
from web3sentinel.chain.phrases import quantity
from web3sentinel.chain.well_known import DELEGATOR, place_delegator
from web3sentinel.errors import SentinelError
from web3sentinel.wallet.envelope import authorization
from web3sentinel.wallet.js_values import hex_bytes
from web3sentinel.wallet.keys import Account
from web3sentinel.wallet.transaction_fields import Transaction

_DELEGATION = "0xef0100" + DELEGATOR[2:].lower()
_EXECUTE, _ALL_OR_NOTHING = "0xe9ae5c53", b"\x01".ljust(32, b"\0")  # ERC-7821


async def status_of(chain: Chain, address: str) -> Literal["ready", "supported"] | None:
    """None for an account that has other code."""
    code = await chain.read("eth_getCode", [address, "latest"])
    return "ready" if code == "0x" else "supported" if code == _DELEGATION else None


async def upgrade(chain: Chain, address: str) -> bool:
    """Whether it was a plain account until now. Its code is written, so that it never signs a delegation."""
    await place_delegator(chain)
    if is_plain := await status_of(chain, address) == "ready":
        await chain.rpc("anvil_setCode", address, _DELEGATION)
    return is_plain


def as_batch(address: str, calls: list[Transaction], upgrades_on: int | None) -> Transaction:
    """`upgrades_on` is a chain id. The authorization only keeps the form: its key is thrown away."""
    executions = [(one["to"], quantity(one.get("value")), hex_bytes(one["data"])) for one in calls]
    arguments = encode(
        ["bytes32", "bytes"], [_ALL_OR_NOTHING, encode(["(address,uint256,bytes)[]"], [executions])]
    )
    batch: Transaction = {"from": address.lower(), "to": address.lower(), "data": _EXECUTE + arguments.hex()}
    if upgrades_on:
        batch["authorizationList"] = [authorization(Account.fresh(), upgrades_on, DELEGATOR)]
    return batch


@asynccontextmanager
async def undone_on_error(chain: Chain, transaction: Transaction) -> AsyncIterator[None]:
    try:
        yield
    except SentinelError:
        if "authorizationList" in transaction:
            await chain.rpc("anvil_setCode", transaction["from"], "0x")
        raise
