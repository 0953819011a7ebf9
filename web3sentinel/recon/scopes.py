"""Where names are declared, and what a module exports."""

from collections.abc import Iterator

from web3sentinel.recon.code import FUNCTIONS, Code

_SCOPES = ("program", "statement_block", "for_in_statement", *FUNCTIONS)
_NAMED = ("function_declaration", "class_declaration", "enum_declaration", "variable_declarator")
_NAMES = ("identifier", "type_identifier", "shorthand_property_identifier_pattern")
_HOLDS_NAMES = (
    *("lexical_declaration", "variable_declaration", "formal_parameters", "object_pattern", "array_pattern"),
    *("import_statement", "import_clause", "named_imports", "namespace_import", "import_require_clause"),
)
_NAME_FIELD = dict.fromkeys(_NAMED, "name") | {
    "export_statement": "declaration",
    "required_parameter": "pattern",
    "optional_parameter": "pattern",
    "pair_pattern": "value",
    "object_assignment_pattern": "left",
}
WHOLE_MODULE = "module.exports"


def declaration(use: Code, name: str) -> Code | None:
    """The name in the declaration that `name` means at `use`."""
    for scope in use.ancestors(*_SCOPES):
        tables = use.project.scopes
        if scope.node not in tables:
            tables[scope.node] = {found.text: found.node for found in _declared_in(scope)}
        if node := tables[scope.node].get(name):
            return use.at(node)
    return None


def parameters(function: Code) -> list[Code]:
    """Each parameter's name or pattern."""
    lone = function.field("parameter")
    return [lone] if lone else [p.field("pattern") or p for p in function.inside("parameters")]


def exports(module: Code) -> dict[str, Code]:
    """A module's own exports, both ES and CommonJS. The whole of `module.exports` is under WHOLE_MODULE."""
    tables = module.project.exports
    if module.file not in tables:
        statements = module.project.module(module.file).children
        tables[module.file] = dict(pair for statement in statements for pair in _exported_by(statement))
    return tables[module.file]


def star_sources(module: Code) -> list[str]:
    """What `export * from` names."""
    statements = (child for child in module.children if child.type == "export_statement")
    return [found.word("source") for found in statements if [c.type for c in found.children] == ["string"]]


def _declared_in(scope: Code) -> Iterator[Code]:
    if scope.type in FUNCTIONS:
        parts = parameters(scope)
    elif scope.type == "for_in_statement":
        parts = scope.children[:1]
    else:
        parts = scope.children
    for part in parts:
        yield from _names_in(part)


def _names_in(code: Code | None) -> Iterator[Code]:
    if code is None:
        return
    if code.type in _NAMES:
        yield code
    elif code.type == "import_specifier":
        yield code.children[-1]
    elif code.type in _NAME_FIELD:
        yield from _names_in(code.field(_NAME_FIELD[code.type]))
    elif code.type in _HOLDS_NAMES:
        for child in code.children:
            yield from _names_in(child)


def _exported_by(statement: Code) -> Iterator[tuple[str, Code]]:
    parts = statement.children
    if statement.type == "export_statement" and parts:
        keywords = {child.type for child in statement.node.children}
        if "default" in keywords or "=" in keywords:
            yield "default" if "default" in keywords else WHOLE_MODULE, parts[-1]
        elif parts[0].type == "export_clause":
            yield from ((s.word("alias") or s.word("name"), s) for s in parts[0].children)
        elif parts[0].type == "namespace_export":
            yield from ((name.text, parts[0]) for name in parts[0].children)
        else:
            yield from ((name.text, name) for name in _names_in(statement))
    elif statement.type in ("expression_statement", "lexical_declaration", "variable_declaration"):
        for assignment in statement.descendants(
            "assignment_expression", stop_at=(*FUNCTIONS, "object", "array")
        ):
            owner, _, name = assignment.word("left").rpartition(".")
            if (owner, name) == ("module", "exports"):
                yield WHOLE_MODULE, assignment
            elif owner in ("exports", WHOLE_MODULE):
                yield name, assignment
