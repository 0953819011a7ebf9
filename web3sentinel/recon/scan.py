"""Recon's entry."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from web3sentinel.recon import onchain
from web3sentinel.recon.abis import abis, write_names
from web3sentinel.recon.entities import entities, services
from web3sentinel.recon.file_routes import file_routes, server_actions
from web3sentinel.recon.items import KINDS, Item, Recon
from web3sentinel.recon.page_routes import page_routes
from web3sentinel.recon.project import Project
from web3sentinel.recon.repo import Repo
from web3sentinel.recon.server_routes import server_routes
from web3sentinel.recon.solidity import contracts


def scan(folder: str | Path) -> Recon:
    """Read a repo, or any folder. Nothing in it is run."""
    repo = Repo(Path(folder))
    project = Project(repo)
    found_abis = list(abis(project))
    writes = {name for _, abi in found_abis for name in write_names(abi)}
    readers: dict[str, Callable[[Project], Iterable[Item]]] = {
        "routes in files": file_routes,
        "routes of pages": page_routes,
        "routes of servers": server_routes,
        "server actions": server_actions,
        "services": services,
        "entities": entities,
        "contracts": contracts,
        "contract calls": partial(onchain.contract_calls, writes=writes),
        "typed data": onchain.typed_data,
        "wallet libraries": onchain.wallet_libs,
        "chains": onchain.chains,
        "addresses": onchain.addresses,
    }
    items = {item for item, _ in found_abis}
    for subject, read in readers.items():
        try:
            items.update(read(project))
        except RecursionError:
            repo.skip(subject, "some code is nested too deeply, so the list is not complete")
    ordered = sorted(items, key=lambda item: (KINDS.index(item.kind), item))
    return Recon(ordered, [abi for _, abi in found_abis], len(repo.listed), sorted(repo.skipped))
