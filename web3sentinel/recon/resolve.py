"""Follow a name to what it stands for: through declarations, properties, imports and exports."""

from collections.abc import Iterator

from tree_sitter import Node

from web3sentinel.recon.code import FUNCTIONS, Code
from web3sentinel.recon.scopes import WHOLE_MODULE, declaration, exports, parameters, star_sources

# Code can refer to itself, so every search carries the trail that led to it.
Trail = tuple[Code | tuple[Code, str], ...]
MAX_TRAIL = 60

CLASSES = ("class_declaration", "class")
_WRAPPERS = (
    *("parenthesized_expression", "as_expression", "satisfies_expression", "non_null_expression"),
    *("await_expression", "jsx_expression", "computed_property_name"),
)
_USES = (
    "identifier",
    "shorthand_property_identifier",
    "shorthand_property_identifier_pattern",
    "type_identifier",
)


def resolve(code: Code, trail: Trail = ()) -> Code:
    """The furthest that `code` can be followed: a literal, a call, a function, a parameter, a module."""
    while code not in trail and len(trail) < MAX_TRAIL:
        code.project.step()
        trail = (*trail, code)
        code = _step(code, trail) or code
    return code


def member(code: Code, name: str, trail: Trail = ()) -> Code | None:
    """A property of an object, a module, an enum or an instance."""
    owner = resolve(code, trail)
    if (owner, name) in trail or len(trail) >= MAX_TRAIL:
        return None
    trail = (*trail, (owner, name))
    if owner.type == "program":
        return _export(owner, name, trail)
    if owner.type == "new_expression" and owner.callee:
        owner = resolve(owner.callee, trail)
    if owner.type in CLASSES:
        return _class_member(owner, name)
    if owner.type not in ("object", "enum_declaration"):
        return None
    entries, spreads = _entries(owner, trail)
    if name in entries:
        entry = owner.at(entries[name])
        return entry.field("value") or entry
    return next(filter(None, (member(owner.at(spread), name, trail) for spread in spreads)), None)


def key_of(entry: Code, trail: Trail = ()) -> str:
    key = entry.field("key") or entry.field("name") or entry
    if key.type == "computed_property_name":
        key = resolve(key, trail)
    return key.text.strip("\"'")


def elements(code: Code | None, trail: Trail = ()) -> Iterator[Code]:
    """What a list may hold, whichever way its conditions go. Anything else stands for itself."""
    if code is None or (code := resolve(code)) in trail or len(trail) >= MAX_TRAIL:
        return
    receiver = code.callee and code.callee.field("object")
    if code.type in ("array", "spread_element"):
        parts = code.children
    elif code.type == "ternary_expression" or code.word("operator") == "&&":
        parts = code.children[1:]
    elif receiver and code.called in ("filter", "concat"):
        parts = [receiver, *(code.arguments if code.called == "concat" else [])]
    else:
        yield code
        return
    for part in parts:
        yield from elements(part, (*trail, code))


def returned(function: Code) -> list[Code]:
    body = function.field("body") if function.type in FUNCTIONS else None
    if body is None or body.type != "statement_block":
        return [body] if body else []
    return [
        value for found in body.descendants("return_statement", stop_at=FUNCTIONS) for value in found.children
    ]


def passes(code: Code) -> list[Code]:
    """`code` once for each element of the list that it is looped over, or else just once."""
    for loop in code.ancestors("for_in_statement", *FUNCTIONS):
        if loop.type == "for_in_statement":
            variables, source = loop.children[:1], loop.field("right")
        else:
            call = loop.parent and loop.parent.parent
            if not call or not call.callee or call.called not in ("forEach", "map", "flatMap"):
                break
            variables, source = parameters(loop), call.callee.field("object")
        if variables and source:
            return [code._replace(bindings=((variables[0].node, item),)) for item in elements(source)] or [
                code
            ]
    return [code]


def package_of(code: Code | None) -> str:
    """The outside package that an expression starts from: `express` for `express.Router()`."""
    for _ in range(MAX_TRAIL):
        if code is None:
            break
        code = resolve(code)
        if specifier := _required(code):
            return specifier
        if code.type in _USES:
            holder = next(
                code.ancestors("import_require_clause", "import_statement", "variable_declarator"), None
            )
            if holder is None or holder.type != "variable_declarator":
                return holder.word("source") if holder else ""
            value = holder.field("value")
            code = value if value and code.node.end_byte <= value.node.start_byte else None
        else:
            code = code.callee or code.field("object")
    return ""


def _entries(owner: Code, trail: Trail) -> tuple[dict[str, Node], list[Node]]:
    """An object's entries by key, and what it spreads, the last first."""
    tables = owner.project.objects
    if owner.node not in tables:
        parts = owner.inside("body") or owner.children
        spreads = [part.children[0].node for part in reversed(parts) if part.type == "spread_element"]
        tables[owner.node] = {key_of(part, trail): part.node for part in parts}, spreads
    return tables[owner.node]


def _step(code: Code, trail: Trail) -> Code | None:
    kind = code.type
    if kind in _USES:
        name = declaration(code, code.text)
        return name and (_meaning(name, trail) or name)
    if kind in _WRAPPERS:
        return next(iter(code.children), None)
    if kind in ("assignment_expression", "type_assertion"):
        return code.children[-1]
    if kind == "this":
        return next(code.ancestors(*CLASSES), None)
    if kind in ("member_expression", "subscript_expression"):
        owner, key = code.children[0], code.children[-1]
        return member(
            owner, (key if kind == "member_expression" else resolve(key, trail)).text.strip("\"'"), trail
        )
    if kind in ("export_specifier", "namespace_export"):
        if source := next(code.ancestors("export_statement"), code).word("source"):
            return _import(code, source, code.word("name"), trail)
        return code.field("name")
    if specifier := _required(code):
        return _import(code, specifier, "", trail)
    if code.called == "freeze" and code.arguments:
        return code.arguments[0]
    return None


def _meaning(name: Code, trail: Trail) -> Code | None:
    """The value of a declared name, or of a pattern."""
    if bound := dict(name.bindings).get(name.node):
        return bound
    holder = name.parent
    match holder and holder.type:
        case _ if holder is None:
            return None
        case "variable_declarator":
            return holder.field("value") or _assigned(
                next(holder.ancestors("statement_block", "program")), name.text
            )
        case "function_declaration" | "class_declaration" | "enum_declaration":
            return holder
        case "object_pattern" | "pair_pattern":
            pattern = next(name.ancestors("object_pattern"))
            whole = _meaning(pattern, trail)
            return whole and member(whole, holder.word("key") or name.text, trail)
        case "import_clause" | "import_specifier" | "namespace_import" | "import_require_clause":
            source = holder.word("source") or next(holder.ancestors("import_statement"), holder).word(
                "source"
            )
            return _import(
                name, source, "default" if holder.type == "import_clause" else holder.word("name"), trail
            )
    return None


def _assigned(scope: Code, target: str) -> Code | None:
    assignments = scope.descendants("assignment_expression")
    return next((found for found in assignments if found.word("left") == target), None)


def _required(code: Code) -> str:
    if code.type == "call_expression" and code.word("function") in ("require", "import") and code.arguments:
        return code.arguments[0].text.strip("\"'`")
    return ""


def _import(place: Code, specifier: str, name: str, trail: Trail) -> Code | None:
    """An export of another module, or with no `name` the whole of it."""
    if not (module := place.project.imported(place.file, specifier)):
        return None
    return member(module, name, trail) if name else exports(module).get(WHOLE_MODULE, module)


def _export(module: Code, name: str, trail: Trail) -> Code | None:
    table = exports(module)
    if name in table:
        return table[name]
    if whole := table.get(WHOLE_MODULE):
        return whole if name == "default" else member(whole, name, trail)
    return next(filter(None, (_import(module, source, name, trail) for source in star_sources(module))), None)


def _class_member(owner: Code, name: str) -> Code | None:
    for entry in owner.inside("body"):
        if entry.word("name") == name and (entry.type in FUNCTIONS or entry.field("value")):
            return entry.field("value") or entry
    return _assigned(owner, f"this.{name}")
