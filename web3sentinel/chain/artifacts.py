"""Find the ABIs and addresses in Foundry's and Hardhat's output, and in plain JSON files."""

import glob
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from eth_utils.address import is_hex_address

from web3sentinel.errors import UsageError

_NO_ABIS_INSIDE = {"build-info", "node_modules", "solcInputs"}


def json_files(pattern: str | Path) -> list[Path]:
    """The files that a file's name, a folder's name or a glob stands for."""
    matches = [pattern] if Path(pattern).exists() else glob.glob(str(pattern), recursive=True)  # noqa: PTH207
    if not matches:
        raise UsageError(f"No file matches {pattern}. Have the contracts been built?")
    return [file for match in sorted(map(Path, matches)) for file in _inside(match)]


def _inside(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    files = sorted([*path.rglob("*.json"), *path.rglob("*.abi")])
    return [file for file in files if _NO_ABIS_INSIDE.isdisjoint(file.relative_to(path).parts)]


def abi_in(data: Any) -> list[Any] | None:
    match data:
        case {"abi": list(abi)}:
            return abi
        case [{"type": str()}, *_]:
            return list(data)
        case [str(signature), *_] if "(" in signature:
            return list(data)
    return None


def addresses_in(data: Any, name: str) -> Iterator[tuple[str, str]]:
    """Each address with the key that it is under. `name` is the file's own."""
    match data:
        case str() if data.startswith(("0x", "0X")) and is_hex_address(data):
            yield name, data
        case {"contractName": str(contract), "contractAddress": address}:  # a Foundry broadcast
            yield from addresses_in(address, contract)
        case {"transactions": list(transactions), "receipts": _}:
            yield from addresses_in([sent for sent in transactions if sent.get("contractName")], name)
        case {"address": str(address)}:
            own_name = data.get("name") or data.get("symbol")
            yield from addresses_in(address, own_name if isinstance(own_name, str) else name)
        case dict():
            for key, value in data.items():
                yield from addresses_in(value, key.rpartition("#")[2])  # Ignition writes Module#Contract
        case list():
            for item in data:
                if isinstance(item, dict):
                    yield from addresses_in(item, name)
