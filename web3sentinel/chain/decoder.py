"""Says what a transaction or a signature request means."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from eth_utils.address import to_checksum_address
from eth_utils.conversions import to_bytes

from web3sentinel.chain.artifacts import abi_in, addresses_in, json_files
from web3sentinel.chain.calls import CallReader
from web3sentinel.chain.catalog import Abi, Catalog
from web3sentinel.chain.directory import Directory, Read
from web3sentinel.chain.phrases import one_line, quantity
from web3sentinel.chain.signatures import message_intent, typed_data_intent
from web3sentinel.errors import UsageError
from web3sentinel.records.files import read_data
from web3sentinel.records.intent import Intent

# What a page's request can raise when it has the wrong shape.
_MALFORMED = (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RecursionError)


class Decoder:
    """Decoding never raises: what cannot be decoded is described as it is."""

    def __init__(self, read: Read) -> None:
        self.catalog = Catalog()
        self.directory = Directory(read)
        self._calls = CallReader(self.catalog, self.directory)

    def learn_abi(self, abi: Abi) -> None:
        self.catalog.learn(abi)

    def learn_address(self, name: str, address: str) -> None:
        self.directory.learn(name, address)

    def learn_from(self, other: "Decoder") -> None:
        self.catalog.learn_from(other.catalog)
        self.directory.learn_from(other.directory)

    def load(self, paths: str | Path | Iterable[str | Path]) -> None:
        """Learn the ABIs and addresses in JSON files, given by name, folder or glob."""
        for pattern in [paths] if isinstance(paths, str | Path) else paths:
            if not sum(map(self._load_file, json_files(pattern))):
                raise UsageError(f"{pattern} holds no ABI and no address.")

    def _load_file(self, file: Path) -> bool:
        data = read_data(file)
        abi = abi_in(data)
        is_bare_artifact = abi is not None and "address" not in data
        addresses = [] if is_bare_artifact else list(addresses_in(data, file.stem))
        try:
            self.learn_abi(abi or ())
        except UsageError as error:
            raise UsageError(f"{file}: {error}") from None
        for name, address in addresses:
            self.learn_address(name, address)
        return abi is not None or bool(addresses)

    async def transaction(self, transaction: dict[str, Any]) -> Intent:
        to, data = transaction.get("to"), transaction.get("data") or transaction.get("input") or "0x"
        if not to:
            return Intent(summary="deploy a contract", action="deploy")
        with suppress(*_MALFORMED):
            value = quantity(transaction.get("value"))
            return await self._calls.intent(to_checksum_address(to), to_bytes(hexstr=data), value)
        selector = str(data)[:10]
        return Intent(summary=one_line(f"call {selector} on {to}"), action=selector, to=str(to))

    async def typed_data(self, data: dict[str, Any] | list[Any]) -> Intent:
        with suppress(*_MALFORMED):
            return await typed_data_intent(data, self.directory)
        kind = str(data.get("primaryType", "typed data")) if isinstance(data, dict) else "typed data"
        return Intent(summary=one_line(f"sign {kind}"), action=kind)

    async def message(self, message: bytes) -> Intent:
        return message_intent(message)
