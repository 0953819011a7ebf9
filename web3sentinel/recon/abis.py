"""ABIs in JSON files and in scripts, as objects or as signatures."""

import posixpath
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from web3sentinel.recon.code import Code
from web3sentinel.recon.items import Item
from web3sentinel.recon.project import Project
from web3sentinel.recon.values import data_of, plain_data

Abi = list[Any]

_KINDS = ("function", "event", "error")
_OBJECT_ENTRY = rb"type['\"]?:\s*['\"](?:function|event)['\"]"
_SIGNATURE_ENTRIES = (rb"function (?<=['\"`]function )\w+\(", rb"event (?<=['\"`]event )\w+\(")
_SIGNATURE = re.compile(r"(?:function|event|error) +\w+ *\([\w\s,()\[\]]+;?")
_ONE_LIST = re.compile(rb"(?s)export (?:default|const (\w+) =) (\[.*\])(?: as const)?;?\s*")
_MAX_DEPTH = 6


def abis(project: Project, found: list[Abi]) -> Iterator[Item]:
    """The ABIs themselves are added to `found`."""
    repo = project.repo
    for file in repo.ending(".json"):
        if any(re.search(entry, repo.read(file)) for entry in (_OBJECT_ENTRY, *_SIGNATURE_ENTRIES)):
            for name, abi in _in_json(repo.json(file), _stem(file), 0):
                found.append(abi)
                yield Item("abis", name, file, repo.line_of(file, f'"{name}"'), _writes(abi))
    for file, source in list(project.sources.items()):
        whole = _ONE_LIST.fullmatch(source)
        if whole and (abi := _entries(plain_data(whole[2].decode(errors="replace")))):
            del project.sources[file]  # it holds nothing else, so it need never be parsed
            found.append(abi)
            name = (whole[1] or b"abi").decode()
            yield Item("abis", _stem(file) if name.lower() == "abi" else name, file, 1, _writes(abi))
    for array in dict.fromkeys(_arrays(project)):
        if abi := _entries(data_of(array)):
            found.append(abi)
            yield array.item("abis", name_of(array), _writes(abi))


def name_of(code: Code) -> str:
    """The nearest key or variable that says what a value is, or else its file's name."""
    for holder in code.ancestors("pair", "variable_declarator", "public_field_definition", "enum_assignment"):
        name = holder.word("key") or holder.word("name")
        if re.fullmatch(r"[A-Za-z_$][\w$.-]*", name) and name.strip("_").lower() not in ("abi", "address"):
            return name
    return _stem(code.file)


def write_names(abi: Abi) -> Iterator[str]:
    for entry in abi:
        if isinstance(entry, str):
            if entry.startswith("function") and not re.search(r"\b(?:view|pure)\b", entry):
                yield re.split(r"[ (]+", entry)[1]
        elif entry["type"] == "function" and not _only_reads(entry):
            yield entry["name"]


def _arrays(project: Project) -> Iterator[Code]:
    yield from project.find(_OBJECT_ENTRY, "array")
    for entry in _SIGNATURE_ENTRIES:
        for signature in project.find(entry, "string_fragment"):
            yield from islice(signature.ancestors("array"), 1)


def _only_reads(entry: dict[str, Any]) -> bool:
    return entry.get("stateMutability") in ("view", "pure") or bool(entry.get("constant"))


def _writes(abi: Abi) -> str:
    return ", ".join(dict.fromkeys(write_names(abi)))


def _stem(file: str) -> str:
    return posixpath.basename(file).partition(".")[0]


def _in_json(data: Any, name: str, depth: int) -> Iterator[tuple[str, Abi]]:
    if abi := _entries(data):
        yield name, abi
    elif isinstance(data, dict) and depth < _MAX_DEPTH:
        for key, value in data.items():
            yield from _in_json(value, name if key in ("abi", "output") else key, depth + 1)


def _entries(data: Any) -> Abi:
    return list(filter(_is_entry, data)) if isinstance(data, list) else []


def _is_entry(entry: Any) -> bool:
    if isinstance(entry, str):
        return bool(_SIGNATURE.fullmatch(entry))
    if (
        not isinstance(entry, dict)
        or entry.get("type") not in _KINDS
        or not isinstance(entry.get("name"), str)
    ):
        return False
    return _are_parameters(entry.get("inputs")) and _are_parameters(entry.get("outputs") or [])


def _are_parameters(given: Any) -> bool:
    return isinstance(given, list) and all(
        isinstance(one, dict)
        and isinstance(one.get("type"), str)
        and _are_parameters(one.get("components", []))
        for one in given
    )
