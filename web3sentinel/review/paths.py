"""What a file is, going by its path."""

import re
from pathlib import PurePosixPath
from typing import Literal

from web3sentinel.review.diff import FileChange

Language = Literal["python", "javascript", "solidity"]
_LANGUAGES: dict[str, Language] = {
    ".py": "python",
    ".sol": "solidity",
    **dict.fromkeys((".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts"), "javascript"),
}
_LOCK_FILE = re.compile(r"(\.lockb?|[-.]lock\.(json|ya?ml)|npm-shrinkwrap\.json|go\.sum|pylock\.toml)$")
_GENERATED_FILE = re.compile(r"(\.(min\.(js|css)|map|snap|gas-snapshot)|\.(gen|generated)\.\w+|_pb2\.pyi?)$")
_VENDORED = re.compile(r"(^|/)(node_modules|vendor|site-packages|\.yarn|lib/forge-std)/")
_OUTPUT = re.compile(r"(^|/)(dist|build|out|\.next|coverage|(__)?generated(__)?|typechain(-types)?)/")
_TEST_FOLDER = re.compile(r"(^|/)(_*tests?_*|specs?|e2e|testing|cypress|[\w.]+[-_]tests?)/", re.IGNORECASE)
_TEST_NAME = re.compile(r"(^|[-_.])((conf)?tests?|spec|e2e|cy)[-_.]|\.t\.sol$|Tests?\.\w+$")
_COLLECTED = re.compile(
    r"(^|/)(test_[^/]*|[^/]*_test|tests)\.py$"
    r"|([./](test|spec)(-d)?|(^|/)__tests__/.*)\.[cm]?[jt]sx?$"
    r"|(\.t|(^|/)test/.*)\.sol$"
)


def language_of(path: str) -> Language | None:
    return _LANGUAGES.get(PurePosixPath(path).suffix)


def is_test_path(path: str) -> bool:
    """A test file, or one of its helpers."""
    return bool(_TEST_FOLDER.search(path) or _TEST_NAME.search(PurePosixPath(path).name))


def is_collected(path: str) -> bool:
    """Whether a runner with its default settings looks for tests in this file."""
    return bool(_COLLECTED.search(path))


def is_noise(file: FileChange) -> bool:
    """A lock file, or a generated or vendored one."""
    return all(_is_noise(path) for path in (file.old_path, file.new_path) if path)


def _is_noise(path: str) -> bool:
    if _LOCK_FILE.search(path) or _GENERATED_FILE.search(path) or _VENDORED.search(path):
        return True
    # tests/build/ holds the tests of a build, whereas build/tests/ is a build's output.
    output = _OUTPUT.search(path)
    if not output or _TEST_FOLDER.search(path[: output.end()]):
        return False
    return output.start() == 0 or not is_collected(path)
