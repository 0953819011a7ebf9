"""What a user may change in a transaction's prompt: an approval's cap, and the gas."""

from dataclasses import dataclass

from web3sentinel.chain.amounts import Amount, to_base_units
from web3sentinel.errors import UsageError
from web3sentinel.records.intent import Intent, TokenAmount
from web3sentinel.records.requests import SENDING
from web3sentinel.records.timeline import WalletRequest

# The word of the calldata that holds the cap, and its bits: approve, increaseAllowance and Permit2's approve.
_CAPS = {"0x095ea7b3": (1, 256), "0x39509351": (1, 256), "0x87517c45": (2, 160)}


@dataclass(frozen=True)
class Edit:
    cap: Amount | None = None
    gas: int | None = None
    max_fee: int | None = None

    def __post_init__(self) -> None:
        for name, value in {"gas": self.gas, "max_fee": self.max_fee}.items():
            if value is not None and (type(value) is not int or not 0 < value < 2**64):
                raise UsageError(f"{name} must be a positive whole number, not {value!r}")
        if self.cap is not None and to_base_units(self.cap, 36) < 0:
            raise UsageError(f"A cap cannot be negative: {self.cap}")

    def __bool__(self) -> bool:
        return (self.cap, self.gas, self.max_fee) != (None, None, None)

    def fits(self, request: WalletRequest) -> bool:
        intent = request.intent
        parts = intent.calls if intent and intent.action == "batch" else [intent] if intent else []
        return request.method in SENDING and (self.cap is None or any(map(_cap_in, parts)))

    def capped(self, data: str, intent: Intent) -> str:
        """The calldata with the new cap, if it has one."""
        if self.cap is None or data[:10] not in _CAPS or not (old := _cap_in(intent)):
            return data
        word, bits = _CAPS[data[:10]]
        if (raw := to_base_units(self.cap, old.decimals or 0)) >> bits:
            raise UsageError(f"{self.cap} is too large for this approval.")
        return f"{data[: 10 + 64 * word]}{raw:064x}{data[74 + 64 * word :]}"

    def with_its_gas(self, priced: dict[str, str]) -> dict[str, str]:
        changes = {"gas": self.gas} if self.gas else {}
        if self.max_fee and "gasPrice" in priced:
            changes["gasPrice"] = self.max_fee
        elif self.max_fee:
            tip = min(int(priced["maxPriorityFeePerGas"], 16), self.max_fee)
            changes |= {"maxFeePerGas": self.max_fee, "maxPriorityFeePerGas": tip}
        return priced | {name: hex(value) for name, value in changes.items()}


def _cap_in(intent: Intent) -> TokenAmount | None:
    amounts = intent.amounts if intent.action in ("approve", "increaseAllowance") else ()
    return next((amount for amount in amounts if amount.token_id is None), None)
