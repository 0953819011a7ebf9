"""What a test may choose about its wallet, chain and app, in pytest and in TypeScript alike."""

import os
from collections.abc import Iterable, Mapping
from typing import Any, Self

from web3sentinel.errors import UsageError

OF_THE_WALLET = ("persona", "account", "approve", "connected", "accounts", "watch", "may_sign")
OF_THE_CHAIN = ("fork", "fork_block", "rpc", "anvil", "state", "chain_id")
NAMES = {
    *OF_THE_WALLET,
    *OF_THE_CHAIN,
    "private_key",
    "private_key_env",
    "fund",
    "rollback",
    "guard",
    "config",
    "signed_in",
}
SHARED_ROLLBACK = (
    "Several workers share your anvil, so rolling it back would undo another's test. "
    "Run on one worker, or without the anvil option, which gives each worker an anvil of its own."
)
_NODES = ("fork", "rpc", "anvil", "state")
_KEYS = ("private_key", "private_key_env", "watch")


class Options(dict[str, Any]):
    @classmethod
    def layered(cls, layers: Iterable[Mapping[str, Any]]) -> Self:
        """Each layer wins over those before it."""
        __tracebackhide__ = True
        options = cls()
        for layer in layers:
            if unknown := sorted(layer.keys() - NAMES):
                raise UsageError(
                    f"Unknown option {unknown[0]!r}. The options are {', '.join(sorted(NAMES))}."
                )
            for rivals in (_NODES, _KEYS):
                if len(named := [name for name in rivals if layer.get(name) is not None]) > 1:
                    raise UsageError(f"Give only one of {' and '.join(named)}.")
                if named:  # a nearer choice replaces a farther one, of whichever kind
                    options.update(dict.fromkeys(rivals))
            if "fork" in options and options["fork"] is None and not layer.get("fork"):
                options.pop("fork_block", None)
            options.update(layer)
        if options.get("chain_id") is not None:
            options["chain_id"] = _chain_id(options["chain_id"])
        return options

    def __repr__(self) -> str:
        # pytest prints a failing fixture's arguments, and these hold keys.
        return f"Options({', '.join(self)})"

    def only(self, *names: str) -> dict[str, Any]:
        return {name: self[name] for name in names if self.get(name) is not None}

    @property
    def private_key(self) -> Any:
        if (variable := self.get("private_key_env")) is None:
            return self.get("private_key")
        if not (key := os.environ.get(variable)):
            raise UsageError("The environment variable that private_key_env names is not set.")
        return key


def _chain_id(given: Any) -> int:
    from web3sentinel.records.strict import integer

    try:
        return integer(given)
    except ValueError as error:
        raise UsageError(f"chain_id: {error}.") from None
