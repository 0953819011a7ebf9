"""Says what a transaction or a signature request means."""

from typing import Any

from web3sentinel.records.intent import Intent


class Decoder:
    """Never raises: what cannot be decoded is described as it is."""

    async def transaction(self, transaction: dict[str, Any]) -> Intent:
        to, data = transaction.get("to"), transaction.get("data") or "0x"
        action = "deploy" if not to else "send" if data == "0x" else data[:10]
        return Intent(summary=f"{action} to {to}" if to else action, action=action, to=to)

    async def typed_data(self, data: dict[str, Any] | list[Any]) -> Intent:
        action = str(data.get("primaryType")) if isinstance(data, dict) else "typed data"
        return Intent(summary=f"sign {action}", action=action)

    async def message(self, message: bytes) -> Intent:
        return Intent(summary=f"sign {message.decode(errors='replace')[:80]!r}", action="message")
