"""Read a unified diff, as git, `git format-patch` or `diff -u` writes it.

Diffs that were pasted, or written by a model, often miscount their hunks. Like `git apply --recount`, we go
by the lines that are there.
"""

import codecs
import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from web3sentinel.errors import SentinelError

MAX_DIFF_BYTES = 20_000_000

Side = Literal["old", "new"]
_HUNK = re.compile(r"@@ -(\d{1,9})(?:,(\d{1,9}))? \+(\d{1,9})(?:,(\d{1,9}))? @@ ?(.*)")
_QUOTED = r'"(?:[^"\\]|\\.)*"'
_GIT_PATHS = re.compile(rf'diff --git ({_QUOTED}|.+?(?= "?b/)|\S+) (.+)')
_NEXT_PART = re.compile(r"@@|diff -|Index: |(From|commit) [0-9a-f]{40}")
_MARKS = (" ", "+", "-", "\\")
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_EMPTY_BLOB = "index e69de29"
_CONTEXT_LINES = 3


class UnreadableDiff(SentinelError):
    reason = "DIFF_UNREADABLE"


@dataclass(frozen=True, slots=True)
class DiffLine:
    text: str
    old: int | None
    """Its number before the change. None if it was added."""
    new: int | None

    def __str__(self) -> str:
        return ("+" if self.old is None else "-" if self.new is None else " ") + self.text


@dataclass
class Hunk:
    header: str
    heading: str
    """What git took for the enclosing definition."""
    lines: list[DiffLine] = field(default_factory=list)
    missing: tuple[int, int] = (0, 0)
    """How many old and new lines the header promised beyond those that came."""

    def side(self, side: Side) -> dict[int, str]:
        """Its lines by their numbers."""
        return self._sides[side]

    @cached_property
    def ending(self) -> list[DiffLine]:
        """The last two lines that hold more than brackets."""
        return [line for line in self.lines if any(map(str.isalnum, line.text))][-2:]

    @cached_property
    def _sides(self) -> dict[Side, dict[int, str]]:
        return {
            "old": {line.old: line.text for line in self.lines if line.old is not None},
            "new": {line.new: line.text for line in self.lines if line.new is not None},
        }


@dataclass
class FileChange:
    old_path: str | None
    """None for a new file."""
    new_path: str | None
    """None for a deleted file."""
    hunks: list[Hunk] = field(default_factory=list)
    binary: bool = False
    was_empty: bool = False
    mode_changed: bool = False

    @property
    def path(self) -> str:
        return self.new_path or self.old_path or ""

    @property
    def added(self) -> list[DiffLine]:
        return [line for hunk in self.hunks for line in hunk.lines if line.old is None]

    @property
    def removed(self) -> list[DiffLine]:
        return [line for hunk in self.hunks for line in hunk.lines if line.new is None]


def read_diff(text: str) -> list[FileChange]:
    if len(text) > MAX_DIFF_BYTES:
        raise UnreadableDiff(f"The diff is larger than {MAX_DIFF_BYTES // 1_000_000} MB.")
    if not text.strip():
        raise UnreadableDiff("The diff is empty.")
    lines = re.split(r"\r*\n", _COLOUR.sub("", text).removeprefix("\ufeff").rstrip("\r\n"))
    files: list[FileChange] = []
    in_git_header, at = False, 0
    while at < len(lines):
        line = lines[at]
        at += 1
        if paths := _GIT_PATHS.fullmatch(line):
            files.append(FileChange(_path(paths[1]), _path(paths[2])))
            in_git_header = True
        elif line.startswith(("diff --cc ", "diff --combined ")):
            raise UnreadableDiff("This is a merge's combined diff. Give the diff against one parent.")
        elif _starts_file(lines, at - 1):
            if not in_git_header:
                files.append(FileChange(None, None))
            files[-1].old_path, files[-1].new_path = _path(line[4:]), _path(lines[at][4:])
            in_git_header = False
        elif files and line.startswith("@@"):
            hunk, at = _read_hunk(lines, at - 1)
            files[-1].hunks.append(hunk)
            in_git_header = False
        elif in_git_header:
            _read_git_header(files[-1], line)
        elif line.startswith("Binary files ") and line.endswith(" differ"):
            old, _, new = line.removeprefix("Binary files ").removesuffix(" differ").partition(" and ")
            files.append(FileChange(_path(old), _path(new), binary=True))
    if not files:
        raise UnreadableDiff("The input is not a unified diff, or is not UTF-8 text.")
    return files


def as_new_file(path: str, text: str) -> FileChange:
    lines = [DiffLine(line, None, number) for number, line in enumerate(re.split(r"\r*\n", text), start=1)]
    return FileChange(None, path, [Hunk(f"@@ -0,0 +1,{len(lines)} @@", "", lines)])


def is_cut_short(files: list[FileChange]) -> bool:
    """Whether it ends after a file's header, or within a hunk though it counts the others rightly."""
    last = files[-1]
    if last.old_path == last.new_path and not (last.hunks or last.binary or last.mode_changed):
        return True
    *earlier, (old, new) = [hunk.missing for file in files for hunk in file.hunks] or [(0, 0)]
    only_context = old == new <= _CONTEXT_LINES  # editors and shells trim trailing blank lines
    return min(old, new) >= 0 and not only_context and all(missing == (0, 0) for missing in earlier)


def _starts_file(lines: list[str], at: int) -> bool:
    return [line[:4] for line in lines[at : at + 3]] == ["--- ", "+++ ", "@@ -"]


def _read_git_header(file: FileChange, line: str) -> None:
    if line.startswith(("new file mode", "copy from ")):
        file.old_path = None
    elif line.startswith("deleted file mode"):
        file.new_path = None
    elif line.startswith("rename from "):
        file.old_path = _unquote(line.removeprefix("rename from "))
    elif line.startswith("rename to "):
        file.new_path = _unquote(line.removeprefix("rename to "))
    file.binary |= line.startswith(("Binary files ", "GIT binary patch"))
    file.mode_changed |= line.startswith("new mode ")
    file.was_empty |= line.startswith(_EMPTY_BLOB)


def _read_hunk(lines: list[str], start: int) -> tuple[Hunk, int]:
    if not (header := _HUNK.fullmatch(lines[start])):
        raise UnreadableDiff(f"DiffLine {start + 1} of the diff is not a valid hunk header.")
    hunk = Hunk(lines[start], header[5])
    old, new = int(header[1]), int(header[3])
    old_end, new_end = old + int(header[2] or 1), new + int(header[4] or 1)
    at = start + 1
    while at < len(lines) and _goes_on(lines, at, is_full=old >= old_end and new >= new_end):
        mark, text = (lines[at][:1], lines[at][1:]) if lines[at][:1] in _MARKS else (" ", lines[at])
        at += 1
        if mark != "\\":
            hunk.lines.append(DiffLine(text, None if mark == "+" else old, None if mark == "-" else new))
            old, new = old + (mark != "+"), new + (mark != "-")
    hunk.missing = (old_end - old, new_end - new)
    return hunk, at


def _goes_on(lines: list[str], at: int, *, is_full: bool) -> bool:
    """Whether a hunk takes the line. Pasting can strip the space from a line of context."""
    if _starts_file(lines, at) or _NEXT_PART.match(lines[at]):
        return False
    if not is_full:
        return True
    at = next((at for at in range(at, min(at + 3, len(lines))) if lines[at]), at)
    is_signature = lines[at].rstrip() in ("--", "---")
    return lines[at][:1] in _MARKS and not is_signature and not _starts_file(lines, at)


def _path(written: str) -> str | None:
    path = _unquote(written.partition("\t")[0].rstrip())
    return None if path == "/dev/null" else re.sub(r"^[abciow]/", "", path)


def _unquote(path: str) -> str:
    if not re.fullmatch(_QUOTED, path):
        return path
    try:
        return codecs.decode(path[1:-1].encode(), "unicode_escape").encode("latin-1").decode(errors="replace")
    except UnicodeError:
        raise UnreadableDiff(f"The diff has a badly quoted path: {path}") from None
