"""Which contract functions a script calls, as the app serves it: bundled, minified or inside an eval."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from web3sentinel.chain.abi import Fragment

_QUOTE = r"""\\?["'`]"""
_NAME = r"[\w$]{1,100}"
_STRING = re.compile(rf"{_QUOTE}({_NAME}){_QUOTE}")
_OPTION = re.compile(rf"functionName(?:{_QUOTE})?\s*:([^,;}}]{{1,200}})")
_METHOD = re.compile(rf"\.({_NAME})(?:\.(?:send|populateTransaction|estimateGas|staticCall))?\s*(?=\()")
_LIBRARY_METHOD = re.compile(rf"\.(?:write|simulate|methods)\.({_NAME})\s*\(")
# As in send("stake", …) or send(vault, "stake"). A class's field is defined as in define(this, "name").
_ARGUMENT = re.compile(
    rf"\((?<=[\w$]\()\s*(?:(?!this\b)[\w$.]{{1,100}}\s*,\s*)?{_QUOTE}({_NAME}){_QUOTE}\s*[,)]"
)
_OVERLOAD = re.compile(rf"\[{_QUOTE}({_NAME})\([\w,()\[\]]{{0,500}}{_QUOTE}\]\s*\(")
_SELECTOR = re.compile(rf"{_QUOTE}0x([0-9a-fA-F]{{8}})(?:{_QUOTE}|\$\{{)")
_PUNCTUATION = re.compile(r""""[^"\n]*"|'[^'\n]*'|[()\[\]{},]""")
_LONGEST_ARGUMENTS = 2_000


def functions_called(script: str, functions: Iterable[Fragment]) -> set[str]:
    """The names of those that it uses in a call. One that only stands in an ABI is not among them."""
    counts, by_selector = defaultdict[str, set[int]](set), dict[str, str]()
    for function in functions:
        counts[function.name] |= {len(function.inputs), len(function.inputs) + 1}  # the last may be options
        by_selector[function.selector.hex()] = function.name
    called = set(_names_given(script)) | {
        by_selector.get(one.lower(), "") for one in _SELECTOR.findall(script)
    }
    for call in _METHOD.finditer(script):
        # Libraries have methods named `transfer` or `execute` too, and mostly with other arguments.
        if (name := call[1]) in counts and name not in called and _arity(script, call.end()) in counts[name]:
            called.add(name)
    return called & counts.keys()


def _names_given(script: str) -> Iterator[str]:
    for value in _OPTION.findall(script):
        yield from _STRING.findall(value)
    for pattern in _LIBRARY_METHOD, _ARGUMENT, _OVERLOAD:
        yield from pattern.findall(script)


def _arity(script: str, opening: int) -> int | None:
    depth, count, last = 0, 0, opening + 1
    for mark in _PUNCTUATION.finditer(script, opening, opening + _LONGEST_ARGUMENTS):
        depth += (mark[0] in ("(", "[", "{")) - (mark[0] in (")", "]", "}"))
        if depth == 0:
            return count + bool(script[last : mark.start()].strip())
        if depth == 1 and mark[0] == ",":
            count, last = count + 1, mark.end()
    return None
