"""A chain's state as a file that `anvil --load-state` takes, complete without the node that was forked."""

import gzip
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from web3sentinel.chain.node import Chain
from web3sentinel.chain.phrases import quantity
from web3sentinel.errors import UsageError
from web3sentinel.records.atomic import write_atomically
from web3sentinel.records.files import read_data


async def save_state(chain: Chain, fetched: Mapping[str, set[int]], path: Path) -> None:
    if not (state := await _dump(chain))["blocks"]:  # anvil cannot load a fork that has no block of its own
        await chain.rpc("evm_mine")
        state = await _dump(chain)
    # anvil dumps only what transactions have touched. What a page has merely read is added here.
    for address, slots in list(fetched.items()):
        account = state["accounts"].get(address) or await _account(chain, address)
        for slot in slots - set(map(quantity, account["storage"])):
            account["storage"][f"{slot:#066x}"] = await chain.rpc(
                "eth_getStorageAt", address, hex(slot), "latest"
            )
        state["accounts"][address] = account
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, json.dumps({"chain_id": chain.chain_id, **state}))
    except OSError as error:
        raise UsageError(f"Cannot write {path}: {error.strerror}.") from None


async def _dump(chain: Chain) -> Any:
    return json.loads(gzip.decompress(bytes.fromhex((await chain.rpc("anvil_dumpState"))[2:])))


async def _account(chain: Chain, address: str) -> dict[str, Any]:
    return {
        "nonce": quantity(await chain.rpc("eth_getTransactionCount", address, "latest")),
        "balance": await chain.rpc("eth_getBalance", address, "latest"),
        "code": await chain.rpc("eth_getCode", address, "latest"),
        "storage": {},
    }


def state_file(path: str | Path) -> Path:
    if Path(path).suffix != ".json":
        raise UsageError(f"A state file's name must end in .json, and {path} does not.")
    return Path(path)


def chain_id_in(path: Path) -> int | None:
    """None if anvil itself wrote the file."""
    match read_data(path):
        case {"accounts": dict()} as state:
            return int(state["chain_id"]) if "chain_id" in state else None
    raise UsageError(f"{path} is not a saved state: write one with save_state().")
