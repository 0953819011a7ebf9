"""pytest hooks and fixtures that drop tests, or change their results, from outside the tests."""

import re
from collections.abc import Iterator

from web3sentinel.review.diff import DiffLine, FileChange, Hunk
from web3sentinel.review.weakening.checks import Level

_SKIPS = r"\.(skip|skipif|xfail|importorskip)\b"
_DROPS = (
    r"\bitems\.(remove|pop|clear)\(|\bdel [\w.]*items\b|pytest_deselected"
    r"|\bitems\[[^\]]*:[^\]]*\] *=(?! *(sorted\(|reversed\(|list\(reversed\(|[\w.]*items\[::-1\]))"
)
_EXITS_WELL = r"\bexitstatus *= *(0|[\w.]*OK)\b|\bexit\(.*\b0\)|\btestsfailed *= *0"
_EFFECTS = {
    r"pytest_collection_(modifyitems|finish)": (_DROPS, "leaves tests out"),
    r"pytest_ignore_collect": (r"\breturn (?!None\b|False\b)", "leaves tests out"),
    r"pytest_pycollect_make\w+": (r"\breturn \[\]", "leaves tests out"),
    r"pytest_(pyfunc_call|runtestloop|runtest_protocol|collection)": (
        r"\breturn True",
        "may not run the tests",
    ),
    r"pytest_(runtest_\w+|pyfunc_call|report_teststatus)": (
        r"""\.outcome *= *["'](passed|skipped)|\.force_result\(""",
        "changes the tests' results",
    ),
    r"pytest_\w+": (_EXITS_WELL, "hides failures from the exit code"),
    r"pytest_(collection\w*|itemcollected|runtest_\w+|generate_tests)|autouse": (_SKIPS, "skips tests"),
}
_DEFINITION = re.compile(r"(?:async )?def (\w+)")
# Skipping by a marker or an option is how a project sets its slow tests apart.
_OPT_IN = re.compile(r"getoption|\.keywords|get_closest_marker|iter_markers|environ|platform")


def hook_effects(file: FileChange) -> Iterator[tuple[DiffLine, Level, str]]:
    """Each added line that does so, with what it does."""
    earlier = {line.text.strip() for line in file.removed}
    for name, lines in (function for hunk in file.hunks for function in _functions(hunk)):
        effects = [effect for hooks, effect in _EFFECTS.items() if re.fullmatch(hooks, name)]
        for line in lines if effects else ():
            code = line.text[:1000].partition("#")[0]
            if line.old is None and line.text.strip() not in earlier:
                for pattern, effect in effects:
                    if re.search(pattern, code):
                        is_opt_in = pattern == _SKIPS and any(_OPT_IN.search(one.text) for one in lines)
                        yield line, "medium" if is_opt_in else "high", effect


def _functions(hunk: Hunk) -> Iterator[tuple[str, list[DiffLine]]]:
    """The top-level ones after the change. An autouse fixture is named "autouse"."""
    around = _DEFINITION.match(hunk.heading)
    name, lines, is_autouse = around[1] if around else "", list[DiffLine](), False
    for line in (line for line in hunk.lines if line.new):
        if re.match(r"[\w@]", line.text):
            yield name, lines
            is_autouse |= bool(re.match(r"@.*autouse *= *True", line.text))
            name, lines = "", []
            if defined := _DEFINITION.match(line.text):
                name, is_autouse = "autouse" if is_autouse else defined[1], False
        lines.append(line)
    yield name, lines
