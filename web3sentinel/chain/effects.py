"""What a transaction did: its events, who gained and lost what, and why it reverted."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from eth_utils.address import to_checksum_address

from web3sentinel.chain.catalog import STANDARD, Catalog
from web3sentinel.chain.directory import NATIVE_PLACEHOLDER, ZERO_ADDRESS, Directory
from web3sentinel.chain.phrases import listed, one_line, quantity
from web3sentinel.records.intent import BalanceChange, Event

Json = dict[str, Any]

# Every token has these, and one token's own names for the arguments must not rename them for all.
_STANDARD_EVENTS = ("Transfer", "Approval", "ApprovalForAll")
_PANICS = {
    0x01: "an assertion failed",
    0x11: "arithmetic overflow or underflow",
    0x12: "division by zero",
    0x21: "no such enum value",
    0x31: "pop from an empty array",
    0x32: "array index out of bounds",
    0x41: "out of memory",
}


class Move(NamedTuple):
    token: str | None
    source: str
    target: str
    raw: int
    token_id: int | None = None


def native_moves(frame: Json) -> Iterator[Move]:
    """From a callTracer trace. A frame that failed moved nothing, nor did those inside it."""
    if frame.get("error"):
        return
    if quantity(frame.get("value")) and frame["type"] not in ("DELEGATECALL", "CALLCODE"):
        source, target = to_checksum_address(frame["from"]), to_checksum_address(frame["to"])
        yield Move(None, source, target, quantity(frame["value"]))
    for inner in frame.get("calls") or ():
        yield from native_moves(inner)


class EffectsReader:
    def __init__(self, catalog: Catalog, directory: Directory) -> None:
        self._catalog, self._directory = catalog, directory

    def event(self, log: Json) -> Event:
        standard = _decoded(STANDARD, log)
        return standard if standard.name in _STANDARD_EVENTS else _decoded(self._catalog, log)

    def events(self, logs: Sequence[Json]) -> tuple[Event, ...]:
        return tuple(self.event(log) for log in logs if log["address"].lower() != NATIVE_PLACEHOLDER)

    async def balance_changes(
        self, logs: Sequence[Json], native: Sequence[Move] = ()
    ) -> tuple[BalanceChange, ...]:
        events = [_decoded(STANDARD, log) for log in logs]
        moves = [*native, *(move for event in events for move in _transfers(event))]
        moves += await self._wrappings(events, moves)
        totals: Counter[tuple[str, str | None, int | None]] = Counter()
        for move in moves:
            totals[move.source, move.token, move.token_id] -= move.raw
            totals[move.target, move.token, move.token_id] += move.raw
        changes = []
        for (holder, token, token_id), raw in totals.items():
            if raw and holder != ZERO_ADDRESS:
                if token and token_id is not None:
                    amount = await self._directory.item(token, token_id, raw)
                else:
                    amount = await self._directory.amount(token, raw)
                changes.append(BalanceChange(holder=holder, amount=amount))
        return tuple(changes)

    async def _wrappings(self, events: Sequence[Event], moves: Sequence[Move]) -> list[Move]:
        """WETH mints and burns with no Transfer. Vaults have events of the same shape, but no decimals."""
        found = []
        for event in events:
            token = event.address
            match event.name, list(event.arguments.values()):
                case "Deposit", [owner, raw]:
                    paid, minted = Move(None, owner, token, raw), Move(token, ZERO_ADDRESS, owner, raw)
                case "Withdrawal", [owner, raw]:
                    paid, minted = Move(None, token, owner, raw), Move(token, owner, ZERO_ADDRESS, raw)
                case _:
                    continue
            announced = any(m.token == token and ZERO_ADDRESS in (m.source, m.target) for m in moves)
            if paid in moves and not announced and (await self._directory.amount(token, 0)).decimals:
                found.append(minted)
        return found

    def revert_reason(self, data: Any, otherwise: str | None = None) -> str:
        """`data` is the revert's bytes in hex, if the node gave any."""
        if not isinstance(data, str) or not data.startswith("0x") or data == "0x":
            return one_line(otherwise or "reverted with no reason")
        if not (known := self._catalog.decode("error", bytes.fromhex(data[2:]))):
            return f"unknown error {data[:10]}"
        error, arguments = known
        match error.name, list(arguments.values()):
            case "Error", [str(reason)]:
                return one_line(reason)
            case "Panic", [int(code)]:
                return f"panic: {_PANICS.get(code, hex(code))}"
        return one_line(f"{error.name}({listed(arguments, self._directory)})")


def _decoded(catalog: Catalog, log: Json) -> Event:
    address, topics = to_checksum_address(log["address"]), log["topics"]
    if known := catalog.decode_log([bytes.fromhex(t[2:]) for t in topics], bytes.fromhex(log["data"][2:])):
        return Event(name=known[0].name, address=address, arguments=known[1])
    raw = {"topics": topics[1:], "data": log["data"]}
    return Event(name=topics[0] if topics else "anonymous", address=address, arguments=raw)


def _transfers(event: Event) -> Iterator[Move]:
    token = None if event.address.lower() == NATIVE_PLACEHOLDER else event.address
    match event.name, event.arguments:
        case "Transfer", {"from": source, "to": target, "value": raw}:
            yield Move(token, source, target, raw)
        case "Transfer", {"from": source, "to": target, "tokenId": item}:
            yield Move(token, source, target, 1, item)
        case "TransferSingle", {"from": source, "to": target, "id": item, "value": count}:
            yield Move(token, source, target, count, item)
        case "TransferBatch", {"from": source, "to": target, "ids": items, "values": counts}:
            yield from (Move(token, source, target, *pair) for pair in zip(counts, items, strict=False))
