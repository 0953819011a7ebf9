"""The constant that an expression stands for, as far as that can be told without running it."""

import re
from typing import Any

from web3sentinel.recon.code import Code
from web3sentinel.recon.resolve import MAX_TRAIL, Trail, elements, key_of, member, resolve, returned
from web3sentinel.records.untrusted_json import load_json

_MAX_TEXT = 2000
_MAX_NODES = 200_000
_BARE_KEY = re.compile(r"\b([a-zA-Z]++)(?=:)")
_LAST_COMMA = re.compile(r",(?=\s*[\]}])")
_KEYWORDS = {"true": True, "false": False}


def text_of(code: Code | None, trail: Trail = ()) -> str | None:
    """A string, or None if it is only known at run time."""
    if code is None or (code := resolve(code)) in trail or len(trail) >= MAX_TRAIL:
        return None
    trail = (*trail, code)
    if code.type == "string":
        return code.text[1:-1]
    if code.type in ("string_fragment", "number"):
        return code.text
    if code.word("operator") in ("||", "??"):  # a setting, or else its default
        return text_of(code.field("left"), trail) or text_of(code.field("right"), trail)
    if code.type == "ternary_expression":  # the usual case is written last
        return text_of(code.field("alternative"), trail)
    if code.type == "call_expression" and code.callee and not code.arguments:
        results = returned(resolve(code.callee))
        return text_of(results[0], trail) if len(results) == 1 else None
    if code.type not in ("template_string", "template_substitution") and code.word("operator") != "+":
        return None
    text = ""
    for child in code.children:
        if (part := text_of(child, trail)) is None or len(text := text + part) > _MAX_TEXT:
            return None
    return text


def texts_of(code: Code | None) -> list[str]:
    """A string, or those in a list."""
    return [text for text in map(text_of, elements(code)) if text is not None]


def option(options: Code | None, name: str) -> str | None:
    return text_of(options and member(options, name))


def number_of(code: Code | None) -> int | None:
    try:
        return int((text_of(code) or "").removesuffix("n"), 0)
    except ValueError:
        return None


def plain_data(text: str) -> Any:
    """A literal that is JSON but for its quotes and last commas, as most ABIs are. Much the quicker way."""
    quoted = '"'.join(_BARE_KEY.split(text.replace("'", '"')))
    try:
        return load_json(_LAST_COMMA.sub("", quoted))
    except (ValueError, RecursionError):
        return None


def data_of(code: Code) -> Any:
    """Lists, objects, strings and booleans as JSON holds them. Any other part is None."""
    if data := plain_data(code.text):
        return data
    fuel = iter(range(_MAX_NODES))

    def read(code: Code, depth: int) -> Any:
        if code.type not in ("string", "object", "array"):
            code = resolve(code)
        if depth > MAX_TRAIL or next(fuel, None) is None:
            raise RecursionError
        if code.type == "string":
            return code.text[1:-1]
        if code.type == "object":
            pairs = [(key_of(entry), entry.field("value") or entry) for entry in code.children]
            return {key: read(value, depth + 1) for key, value in pairs}
        if code.type != "array":
            return _KEYWORDS.get(code.type, text_of(code))
        items = []
        for child in code.children:
            spread = child.type == "spread_element"
            value = read(child.children[0] if spread else child, depth + 1)
            items += value if spread and isinstance(value, list) else [value]
        return items

    try:
        return read(code, 0)
    except RecursionError:
        code.skip("a constant is too large or too deeply nested")
        return None
