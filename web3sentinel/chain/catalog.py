"""Every function, event and error that is known, by selector and by name."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from difflib import get_close_matches
from typing import Any

from web3sentinel.chain.abi import Fragment, Undecodable
from web3sentinel.chain.standards import SIGNATURES
from web3sentinel.errors import UsageError

Abi = Iterable[Mapping[str, Any] | str]
"""JSON entries, or signatures."""
_KINDS = ("function", "event", "error")
_BUILT_IN = list(map(Fragment.parse, SIGNATURES))


class Catalog:
    def __init__(self) -> None:
        self._by_selector: defaultdict[tuple[str, bytes], list[Fragment]] = defaultdict(list)
        self._by_name: defaultdict[tuple[str, str], list[Fragment]] = defaultdict(list)
        self._add(_BUILT_IN)
        self.state_changing: set[Fragment] = set()
        """The functions of the learnt ABIs that take a transaction."""

    def learn(self, abi: Abi) -> None:
        try:
            for item in abi:
                if isinstance(item, str) or item.get("type", "function") in _KINDS:
                    fragment = Fragment.parse(item) if isinstance(item, str) else Fragment.from_json(item)
                    self._add([fragment])
                    if fragment.kind == "function" and not _only_reads(item):
                        self.state_changing.add(fragment)
        except (KeyError, TypeError, AttributeError) as error:
            raise UsageError(f"This is not an ABI ({type(error).__name__}: {error}).") from None

    def learn_from(self, other: "Catalog") -> None:
        self._add(fragment for known in other._by_selector.values() for fragment in reversed(known))

    def _add(self, fragments: Iterable[Fragment]) -> None:
        for fragment in fragments:
            kind = fragment.kind
            for known in self._by_selector[kind, fragment.selector], self._by_name[kind, fragment.name]:
                if fragment not in known:
                    known.insert(0, fragment)  # the user's own names come before the built-in ones

    def decode(self, kind: str, data: bytes) -> tuple[Fragment, dict[str, Any]] | None:
        """A call's or a revert's data."""
        for fragment in self._by_selector.get((kind, data[:4]), ()):
            with suppress(Undecodable):
                return fragment, fragment.arguments(data)
        return None

    def decode_log(self, topics: Sequence[bytes], data: bytes) -> tuple[Fragment, dict[str, Any]] | None:
        for fragment in self._by_selector.get(("event", topics[0]), ()) if topics else ():
            with suppress(Undecodable):
                return fragment, fragment.event_arguments(topics, data)
        return None

    def functions_in(self, code: str) -> list[Fragment]:
        """Those whose selector the bytecode pushes. The compiler drops a selector's leading zeros."""
        pushes = {
            f"{0x5F + len(short):x}{short.hex()}": known[0]
            for (kind, selector), known in self._by_selector.items()
            if kind == "function" and (short := selector.lstrip(b"\0"))
        }
        return [fragment for push, fragment in pushes.items() if push in code]

    def find(self, kind: str, name_or_signature: str) -> list[Fragment]:
        """The overloads that a name may mean, or the one that a signature does."""
        if "(" in name_or_signature:
            given = Fragment.parse(f"{kind} {name_or_signature.strip().removeprefix(f'{kind} ')}")
            if kind == "event" and any(parameter.name for parameter in given.inputs):
                self._add([given])
            known = () if given.outputs else self._by_selector.get((kind, given.selector), ())
            return [next(iter(known), given)]
        if overloads := self._by_name.get((kind, name_or_signature)):
            return list({fragment.selector: fragment for fragment in reversed(overloads)}.values())
        names = [name for its_kind, name in self._by_name if its_kind == kind]
        guess = "".join(f' Did you mean "{n}"?' for n in get_close_matches(name_or_signature, names, n=1))
        raise UsageError(
            f'No {kind} named "{name_or_signature}" is known: load its ABI, or give its signature.{guess}'
        )


def _only_reads(item: Mapping[str, Any] | str) -> bool:
    if isinstance(item, str):
        return bool(re.search(r"\)[\w\s]*\b(?:view|pure)\b", item))
    return item.get("stateMutability") in ("view", "pure") or bool(item.get("constant"))


STANDARD = Catalog()
"""Never taught anything, so its argument names can be relied on."""
