"""Scripts and CI jobs that no longer run the tests, or no longer fail with them."""

import re
from collections.abc import Iterator

from web3sentinel.review.diff import DiffLine, FileChange
from web3sentinel.review.weakening.checks import Level

RUNNER = (
    r"(?<![\w/.-])(?:[\w./$(){}-]*/)?"
    r"(pytest|unittest|tox|nox|jest|vitest|mocha|ava|node\b.* --test|cypress run"
    r"|(playwright|forge|hardhat|truffle|react-scripts|ng|turbo|nx|deno|make|just|npm|pnpm|yarn|bun)"
    r"( run)? test)(?![\w./=<>~@-])"
)
_SCRIPTS = re.compile(
    r"(^|/)(package\.json|Makefile|[jJ]ustfile|tox\.ini|\.github/workflows/[^/]+|\.gitlab-ci\.yml)$"
)
_TEST_SCRIPT = re.compile(r'\s*"(test[\w:-]*)"\s*:\s*"((?:[^"\\]|\\.)*)"')
_ANY_SCRIPT = re.compile(r'\s*"[^"]+"\s*:\s*"(?![\^~<>=*\d]|\w+:|latest)(.*)"')
_DOES_NOTHING = re.compile(r"\s*((echo|printf)\b[^;&|]*|true|:|exit( 0)?|)\s*")
_NOT_A_COMMAND = re.compile(
    r"\s*(#|\[|-?\s*(name|uses|description|image):|[\w.-]+:\s*$)|.*\b(install|add)\b[^;&|]*$"
)
_MAY_FAIL = re.compile(r"\s*-?\s*(continue-on-error|allow_failure|ignore_outcome) *[:=] *[tT]rue")
_NEVER = re.compile(r"\s*-?\s*(if: *(\$\{\{ *)?false\b|when: *(never|manual))")


def idle_commands(file: FileChange, others: list[FileChange]) -> Iterator[tuple[DiffLine, Level, str]]:
    """Each such line, with what it does. A command may have moved to one of `others`."""
    if not (_SCRIPTS.search(file.path) and file.old_path):
        return
    had = {found[1]: found[2] for line in file.removed if (found := _TEST_SCRIPT.match(line.text))}
    idle = [
        line
        for line in file.added
        if (script := _TEST_SCRIPT.match(line.text))
        and _does_nothing(script[2])
        and not _does_nothing(had.get(script[1], ""))
    ]
    yield from ((line, "high", "no longer runs the tests") for line in idle)
    gone = [line for line in file.removed if _runs_tests(line, file)]
    come = (
        line
        for other in others
        if _SCRIPTS.search(other.path)
        for line in other.added
        if _runs_tests(line, other)
    )
    if gone and not idle and not any(come):
        # What took its place may be a script of the project's own, which runs them.
        replaced = any(map(_is_a_command, file.added)) or any(_runs_tests(line, file) for line in _kept(file))
        yield gone[0], "medium" if replaced or not file.new_path else "high", "ran the tests, and is gone"
    earlier = {line.text.strip() for line in file.removed}
    for hunk in file.hunks:
        kept = [line for line in hunk.lines if line.new]
        for at, line in enumerate(kept):
            if line.old is None and line.text.strip() not in earlier:
                if _MAY_FAIL.match(line.text) or _NEVER.match(line.text):
                    block = _block_around(kept, at)
                    if any(one.old and _runs_tests(one, file) for one in block):
                        yield line, "high", "lets the tests fail, or keeps them from running"
                    elif block[-1] is kept[-1] and _NEVER.match(line.text):  # it may go on out of view
                        yield line, "medium", "may keep the tests from running"
                elif gone and re.match(r"\t@?-", line.text) and _runs_tests(line, file):
                    yield line, "high", "lets the tests fail"


def _kept(file: FileChange) -> Iterator[DiffLine]:
    return (line for hunk in file.hunks for line in hunk.lines if line.old and line.new)


def _does_nothing(command: str) -> bool:
    return all(map(_DOES_NOTHING.fullmatch, re.split(r"&&|\|\||;", command)))


def _command_in(line: DiffLine) -> str:
    if script := _ANY_SCRIPT.match(line.text[:1000]):
        return script[1]
    is_command = not (_NOT_A_COMMAND.match(line.text[:1000]) or line.text.lstrip().startswith('"'))
    return re.sub(r"^\s*(-\s*)?(run:|commands *=)?[\s@-]*", "", line.text[:1000]) if is_command else ""


def _is_a_command(line: DiffLine) -> bool:
    return not _does_nothing(_command_in(line)) or "uses:" in line.text


def _runs_tests(line: DiffLine, file: FileChange) -> bool:
    command = _command_in(line)
    is_listed = file.path.endswith("tox.ini") and " " not in command.strip() and "commands" not in line.text
    return not (is_listed or _does_nothing(command)) and bool(re.search(RUNNER, command))


def _block_around(lines: list[DiffLine], at: int) -> list[DiffLine]:
    """The YAML step or job that holds the key at `at`."""

    def depth(line: DiffLine) -> int:
        return len(line.text) - len(line.text.lstrip()) if line.text.strip() else 1_000

    own = len(lines[at].text) - len(lines[at].text.lstrip(" -"))
    start = next((place for place in range(at, -1, -1) if depth(lines[place]) < own), 0)
    end = next((place for place in range(at + 1, len(lines)) if depth(lines[place]) < own), len(lines))
    return lines[start:end]
