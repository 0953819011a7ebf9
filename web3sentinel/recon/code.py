"""A place in a parsed file, with the few moves that recon makes from one."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple, Protocol

import tree_sitter_typescript
from tree_sitter import Language, Node, Parser

from web3sentinel.recon.items import Item, Kind
from web3sentinel.recon.repo import Repo

FUNCTIONS = ("arrow_function", "function_expression", "function_declaration", "method_definition")


class Sources(Protocol):
    """What a place needs of the project around it."""

    repo: Repo
    sources: dict[str, bytes]
    scopes: dict[Node, dict[str, Node]]
    exports: dict[str, dict[str, "Code"]]
    objects: dict[Node, tuple[dict[str, Node], list[Node]]]

    def module(self, file: str) -> "Code": ...

    def imported(self, importer: str, specifier: str) -> "Code | None": ...

    def step(self) -> None: ...


class Code(NamedTuple):
    project: Sources
    file: str
    node: Node
    bindings: tuple[tuple[Node, "Code"], ...] = ()
    """What loop variables stand for, on this pass through their loops."""

    @property
    def type(self) -> str:
        return self.node.type

    @property
    def text(self) -> str:
        return (self.node.text or b"").decode(errors="replace")

    @property
    def line(self) -> int:
        return self.node.start_point[0] + 1

    @property
    def parent(self) -> "Code | None":
        parent = self.node.parent
        return parent and self.at(parent)

    @property
    def children(self) -> list["Code"]:
        return [self.at(child) for child in self.node.named_children if not child.is_extra]

    @property
    def arguments(self) -> list["Code"]:
        return self.inside("arguments")

    @property
    def callee(self) -> "Code | None":
        callee = self.field("function") or self.field("constructor")
        # The grammar reads `await a.b<T>()` as a call of `await a.b`.
        return callee.children[0] if callee and callee.type == "await_expression" else callee

    @property
    def called(self) -> str:
        """The last name of what a call calls: `get` for `app.get()`."""
        callee = self.callee
        name = callee and (callee.field("property") or callee)
        return name.text if name and name.type.endswith("identifier") else ""

    def at(self, node: Node) -> "Code":
        return Code(self.project, self.file, node, self.bindings)

    def field(self, name: str) -> "Code | None":
        child = self.node.child_by_field_name(name)
        return child and self.at(child)

    def word(self, field: str) -> str:
        """A field's text, without quotes."""
        child = self.field(field)
        return child.text.strip("\"'") if child else ""

    def inside(self, field: str) -> list["Code"]:
        child = self.field(field)
        return child.children if child else []

    def ancestors(self, *types: str) -> Iterator["Code"]:
        node = self.node
        while parent := node.parent:
            node = parent
            if not types or node.type in types:
                yield self.at(node)

    def descendants(self, *types: str, stop_at: tuple[str, ...] = ()) -> Iterator["Code"]:
        stack = self.node.named_children[::-1]
        while stack:
            node = stack.pop()
            if node.type in types:
                yield self.at(node)
            if node.type not in stop_at:
                stack += node.named_children[::-1]

    def item(self, kind: Kind, name: str, detail: str = "") -> Item:
        return Item(kind, name, self.file, self.line, detail)

    def skip(self, cause: str) -> None:
        self.project.repo.skip(f"{self.file}:{self.line}", cause)


def parse(file: str, source: bytes) -> Node:
    # Plain JavaScript may hold JSX; only .ts files may hold `<Type>value`.
    return Parser(_language(jsx=not file.endswith("ts"))).parse(source).root_node


@cache
def _language(*, jsx: bool) -> Language:
    grammar = tree_sitter_typescript
    return Language(grammar.language_tsx() if jsx else grammar.language_typescript())
