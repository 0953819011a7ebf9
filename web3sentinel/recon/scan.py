"""Scan a repo, and gather all that recon finds in it."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from web3sentinel.recon import onchain
from web3sentinel.recon.abis import Abi, abis
from web3sentinel.recon.entities import entities, services
from web3sentinel.recon.file_routes import file_routes, server_actions
from web3sentinel.recon.items import KINDS, Item, Recon
from web3sentinel.recon.page_routes import page_routes
from web3sentinel.recon.project import Project, TooTangled
from web3sentinel.recon.repo import Repo
from web3sentinel.recon.server_routes import server_routes
from web3sentinel.recon.solidity import contracts


def scan(folder: str | Path) -> Recon:
    """Read a repo, or any folder. Nothing in it is run."""
    repo = Repo(Path(folder))
    project = Project(repo)
    found_abis: list[Abi] = []
    readers: dict[str, Callable[[Project], Iterable[Item]]] = {
        "ABIs": partial(abis, found=found_abis),
        "routes in files": file_routes,
        "routes of pages": page_routes,
        "routes of servers": server_routes,
        "server actions": server_actions,
        "services": services,
        "entities": entities,
        "contracts": contracts,
        "contract calls": partial(onchain.contract_calls, abis=found_abis),
        "typed data": onchain.typed_data,
        "wallet libraries": onchain.wallet_libs,
        "chains": onchain.chains,
        "addresses": onchain.addresses,
    }
    items: set[Item] = set()
    for subject, read in readers.items():
        project.steps = 0
        try:
            items.update(read(project))
        except (RecursionError, TooTangled):
            repo.skip(subject, "some code is too deep or too tangled to follow, so the list is not complete")
    ordered = sorted(items, key=lambda item: (KINDS.index(item.kind), item))
    return Recon(ordered, found_abis, len(repo.listed), sorted(repo.skipped))
