"""What recon finds."""

from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any, Literal, get_args

from web3sentinel.errors import UsageError

if TYPE_CHECKING:
    from web3sentinel.chain.decoder import Decoder

Kind = Literal[
    "pages",
    "api",
    "server_actions",
    "contracts",
    "contract_write_functions",
    "contract_calls",
    "typed_data",
    "entities",
    "wallet_libs",
    "chains",
    "services",
    "abis",
    "addresses",
]
KINDS: tuple[Kind, ...] = get_args(Kind)


@dataclass(frozen=True, order=True)
class Item:
    kind: Kind
    name: str
    file: str
    line: int
    detail: str = ""


@dataclass(frozen=True)
class Recon:
    items: list[Item]
    abis: list[list[Any]]
    """Each a list of JSON entries or of signatures."""
    files: int
    skipped: list[str]
    """What was too large or could not be worked out, each with its place and cause."""

    def names(self, kind: Kind) -> list[str]:
        return sorted({item.name for item in self.items if item.kind == kind})

    @property
    def static_routes(self) -> list[str]:
        """The pages that can be opened without knowing a parameter."""
        routes = set()
        for page in self.names("pages"):
            needed = [part for part in page.split("/") if not part.endswith("?")]
            if not any(":" in part for part in needed):
                routes.add("/".join(needed) or "/")
        return sorted(routes)

    def teach(self, decoder: "Decoder") -> None:
        """Give a decoder the repo's ABIs. An entry that it cannot read costs only that entry."""
        for entry in (entry for abi in self.abis for entry in abi):
            with suppress(UsageError):
                decoder.learn_abi([entry])

    def as_json(self) -> dict[str, Any]:
        details = {"items": [asdict(item) for item in self.items], "skipped": self.skipped}
        return {"format": 1, "files": self.files} | {kind: self.names(kind) for kind in KINDS} | details
