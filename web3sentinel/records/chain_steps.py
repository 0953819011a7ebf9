"""Steps that act on the chain."""

from typing import Literal

from web3sentinel.records.strict import Strict


class Mine(Strict):
    do: Literal["mine"] = "mine"
    blocks: int = 1

    def __str__(self) -> str:
        return f"mine {self.blocks} block(s)"


ChainStep = Mine
