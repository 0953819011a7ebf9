"""A model's edits to Markdown, and the checks that they pass before any is written."""

import re
from collections.abc import Callable
from pathlib import Path, PurePosixPath

from pydantic import BaseModel, Field

from web3sentinel.errors import SentinelError
from web3sentinel.records.redact import MASK
from web3sentinel.records.source_secrets import redact_source


class Discarded(SentinelError):
    """The model overstepped. It gets no second try, and none of its change is kept."""

    reason = "CHANGE_DISCARDED"

    def __init__(self, why: str) -> None:
        super().__init__(f"The whole change was discarded: {redact_source(why)}")


class Edit(BaseModel):
    path: str = Field(max_length=200)
    old: str = Field(description="Text that occurs exactly once in the file. Empty to start a new file.")
    new: str


class Proposal(BaseModel):
    summary: str = Field(max_length=1000)
    edits: list[Edit] = Field(max_length=50)


class Draft:
    """The documents of a worktree, with the edits so far."""

    def __init__(self, tree: Path, allows: Callable[[str], bool]) -> None:
        self.tree, self._allows = tree, allows
        self.texts: dict[str, str] = {}

    def objection_to(self, path: str) -> str | None:
        parts = PurePosixPath(path).parts
        if PurePosixPath(path).is_absolute() or ".." in parts or "\\" in path:
            return "is outside the worktree"
        is_plain = path.isprintable() and "/".join(parts) == path and ".git" not in path.lower().split("/")
        if not (is_plain and path.lower().endswith(".md") and self._allows(path)):
            return "is not a path that may be edited"
        if any(self.tree.joinpath(*parts[: end + 1]).is_symlink() for end in range(len(parts))):
            return "is, or is behind, a symlink"
        return None

    def read(self, path: str) -> str:
        file = self.tree / path
        return self.texts.get(path, file.read_text(encoding="utf-8") if file.is_file() else "")

    def after(self, proposal: Proposal) -> dict[str, str]:
        """The edited texts. Raises `Discarded`, or ValueError for a slip that the model may mend."""
        if _secrets_in(proposal.summary) > proposal.summary.count(MASK):
            raise Discarded("its summary holds what looks like a secret.")
        for edit in proposal.edits:
            if objection := self.objection_to(edit.path):
                raise Discarded(f"{edit.path!r} {objection}.")
            if _secrets_in(f"{edit.path}\n{edit.new}".replace(MASK, "")):
                raise Discarded(f"it writes what looks like a secret to {edit.path}.")
        texts: dict[str, str] = {}
        for edit in proposal.edits:
            texts[edit.path] = _edited(texts.get(edit.path, self.read(edit.path)), edit)
        for path, text in texts.items():
            if _secrets_in(text) > _secrets_in(self.read(path)):  # put together from several edits
                raise Discarded(f"it writes what looks like a secret to {path}.")
        return {path: text for path, text in texts.items() if text != self.read(path)}

    def write(self) -> None:
        for path, text in self.texts.items():
            file = self.tree / path
            newline = "\r\n" if file.is_file() and b"\r\n" in file.read_bytes() else "\n"
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text, encoding="utf-8", newline=newline)


def _edited(text: str, edit: Edit) -> str:
    if MASK in edit.old + edit.new:
        raise ValueError(f"{MASK} stands for text that you were not shown. Keep it out of edits.")
    if text.count(edit.old) != 1:  # the empty string occurs once only in an empty file
        raise ValueError(f"`old` must be text that occurs exactly once in {edit.path}")
    return text.replace(edit.old, edit.new.replace("\r\n", "\n"))


def _secrets_in(text: str) -> int:
    words = " ".join(re.findall("[a-z]+", text.lower()))  # a seed phrase may be a list or a table
    return redact_source(text).count(MASK) + redact_source(words).count(MASK)
