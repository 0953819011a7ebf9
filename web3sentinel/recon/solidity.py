"""The contracts that the repo can deploy, and the functions by which users change their state."""

import warnings
from collections import defaultdict
from collections.abc import Iterator
from functools import cache

import tree_sitter_solidity
from tree_sitter import Language, Parser

from web3sentinel.recon.code import Code
from web3sentinel.recon.items import Item
from web3sentinel.recon.project import Project

_NOT_DEPLOYED = {"Test", "Script", "DSTest"}


def contracts(project: Project) -> Iterator[Item]:
    by_name: dict[str, list[Code]] = defaultdict(list)
    for file in project.repo.ending(".sol"):
        root = Code(project, file, Parser(_language()).parse(project.repo.read(file)).root_node)
        if root.node.has_error:
            project.repo.skip(file, "a part of it could not be parsed")
        for contract in root.descendants("contract_declaration", stop_at=("contract_declaration",)):
            by_name[contract.word("name")].append(contract)
    for contract in (contract for same_name in by_name.values() for contract in same_name):
        lineage = _lineage(contract, by_name)
        bases = {base for ancestor in lineage for base in _bases(ancestor)}
        if contract.text.startswith("abstract") or bases & _NOT_DEPLOYED:
            continue
        name = contract.word("name")
        yield contract.item("contracts", name, ", ".join(f"is {base}" for base in _bases(contract)))
        functions = [function for ancestor in reversed(lineage) for function in ancestor.inside("body")]
        for function in {_overload(f): f for f in functions if _writes(f)}.values():
            yield function.item(
                "contract_write_functions", f"{name}.{function.word('name')}", _shape(function)
            )


@cache
def _language() -> Language:
    with warnings.catch_warnings(
        action="ignore", category=DeprecationWarning
    ):  # the grammar's binding is old
        return Language(tree_sitter_solidity.language())


def _parts(code: Code, *types: str) -> list[Code]:
    return [child for child in code.children if child.type in types]


def _bases(contract: Code) -> list[str]:
    return [base.word("ancestor") for base in _parts(contract, "inheritance_specifier")]


def _lineage(contract: Code, by_name: dict[str, list[Code]]) -> list[Code]:
    """The contract, then those of its ancestors that are in the repo."""
    lineage = [contract]
    for known in lineage:
        lineage += [
            found for base in _bases(known) for found in by_name.get(base, [])[:1] if found not in lineage
        ]
    return lineage


def _writes(function: Code) -> bool:
    words = {part.text for part in _parts(function, "visibility", "state_mutability")}
    is_open = function.type == "function_definition" and bool(words & {"public", "external"})
    return is_open and not words & {"view", "pure"}


def _overload(function: Code) -> tuple[str, ...]:
    return function.word("name"), *(parameter.word("type") for parameter in _parts(function, "parameter"))


def _shape(function: Code) -> str:
    parameters = ", ".join(
        f"{p.word('type')} {p.word('name')}".strip() for p in _parts(function, "parameter")
    )
    guards = [part.text for part in _parts(function, "state_mutability", "modifier_invocation")]
    return " ".join(" ".join([f"({parameters})", *guards]).split())
