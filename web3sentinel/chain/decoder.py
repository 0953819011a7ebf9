"""Says what a transaction or a signature request means."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from web3sentinel.chain.artifacts import abi_in, addresses_in, json_files
from web3sentinel.chain.catalog import Abi, Catalog
from web3sentinel.chain.directory import Directory, Read
from web3sentinel.errors import UsageError
from web3sentinel.records.files import read_data
from web3sentinel.records.intent import Intent


class Decoder:
    """Never raises: what cannot be decoded is described as it is."""

    def __init__(self, read: Read) -> None:
        self.catalog = Catalog()
        self.directory = Directory(read)

    def learn_abi(self, abi: Abi) -> None:
        self.catalog.learn(abi)

    def learn_address(self, name: str, address: str) -> None:
        self.directory.learn(name, address)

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

    def order(self, body: Any) -> Intent | None:
        return None

    async def transaction(self, transaction: dict[str, Any]) -> Intent:
        to, data = transaction.get("to"), transaction.get("data") or "0x"
        action = "deploy" if not to else "send" if data == "0x" else data[:10]
        return Intent(summary=f"{action} to {to}" if to else action, action=action, to=to)

    async def typed_data(self, data: dict[str, Any] | list[Any]) -> Intent:
        action = str(data.get("primaryType")) if isinstance(data, dict) else "typed data"
        return Intent(summary=f"sign {action}", action=action)

    async def message(self, message: bytes) -> Intent:
        return Intent(summary=f"sign {message.decode(errors='replace')[:80]!r}", action="message")
