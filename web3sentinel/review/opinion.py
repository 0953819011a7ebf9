"""A model's second opinion on a diff. It is shown beside the rules' answer, and never changes it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from pydantic import BaseModel, Field

from web3sentinel.model.errors import ModelError
from web3sentinel.model.prompts import untrusted
from web3sentinel.records.diff_audit import DiffAudit
from web3sentinel.records.source_secrets import redact_source
from web3sentinel.review.diff import FileChange, read_diff
from web3sentinel.review.paths import is_noise, is_test_path

if TYPE_CHECKING:
    from web3sentinel.model.client import ModelClient  # slow to import, and often not needed

NewClient = Callable[[], "ModelClient | None"]
PIECE_CHARACTERS = 12_000
MAX_PIECES = 40
TEMPERATURE = 0.1
_ROOM = PIECE_CHARACTERS - len(untrusted(""))
_RISKS = ("low", "medium", "high")
_SYSTEM = """You review one piece of a code change and answer one question: does it remove or weaken a test \
without an equivalent? That covers deleted tests, cases and assertions, new skips, and looser comparisons. \
A test that is moved, renamed, reformatted or made stricter is no loss. Answer "high" for a clear loss, \
"medium" for a likely one and "low" for none. Each line begins with its number: the old one for a removed \
line, else the new one."""


class Concern(BaseModel):
    file: str
    line: int
    reason: str = Field(max_length=1000)


class _Reply(BaseModel):
    risk: Literal["low", "medium", "high"]
    concerns: list[Concern] = Field(default_factory=list, max_length=50)


class Opinion(BaseModel):
    model: str
    status: Literal["complete", "incomplete"] = "complete"
    reason: str | None = None
    detail: str | None = None
    risk: Literal["low", "medium", "high"] | None = None
    """The highest among the pieces that were read."""
    concerns: list[Concern] = Field(default_factory=list)
    pieces: int
    pieces_read: int = 0


class Answer(DiffAudit):
    second_opinion: Opinion | None = None


@dataclass
class Piece:
    text: str = ""
    places: set[tuple[str, int]] = field(default_factory=set)

    def require_lines(self, reply: _Reply) -> None:
        for concern in reply.concerns:
            if (concern.file, concern.line) not in self.places:
                raise ValueError(f"{concern.file}:{concern.line} is not a line of this piece")


async def with_opinion(audit: DiffAudit, diff: str, client: "ModelClient | None") -> Answer:
    answer = Answer(**dict(audit))
    if client and audit.risk != "unknown" and (pieces := cut_into_pieces(read_diff(diff))):
        answer.second_opinion = await _ask(pieces, client)
    return answer


async def _ask(pieces: list[Piece], client: "ModelClient") -> Opinion:
    opinion = Opinion(model=client.settings.model, pieces=len(pieces))
    for piece in pieces[:MAX_PIECES]:
        try:
            reply = await client.ask(
                _Reply,
                system=_SYSTEM,
                prompt=untrusted(piece.text),
                temperature=TEMPERATURE,
                check=piece.require_lines,
            )
        except ModelError as error:
            opinion.status, opinion.reason, opinion.detail = "incomplete", error.reason, str(error)
            return opinion
        opinion.pieces_read += 1
        opinion.risk = max(opinion.risk or "low", reply.risk, key=_RISKS.index)
        opinion.concerns += reply.concerns
    if len(pieces) > MAX_PIECES:
        opinion.status, opinion.reason = "incomplete", "DIFF_TOO_LARGE"
        opinion.detail = f"Only the first {MAX_PIECES} pieces are sent."
    return opinion


def cut_into_pieces(files: list[FileChange]) -> list[Piece]:
    """Every line of every file but the noise, numbered and redacted. Tests come first."""
    pieces: list[Piece] = []
    for file in sorted(files, key=lambda file: not is_test_path(file.path)):
        title = f"File: {file.path[-500:]}{_fate(file)}\n"
        titled = None
        for number, text in () if is_noise(file) else _rows(file):
            if not pieces or len(pieces[-1].text) + len(title) + len(text) > _ROOM:
                pieces.append(Piece())
            if titled is not pieces[-1]:
                titled = pieces[-1]
                titled.text += title
            pieces[-1].text += text
            pieces[-1].places.add((file.path, number))
    return pieces


def _fate(file: FileChange) -> str:
    if not (file.old_path and file.new_path):
        return " (new)" if file.new_path else " (deleted)"
    return "" if file.old_path == file.new_path else f" (was {file.old_path[-500:]})"


def _rows(file: FileChange) -> Iterator[tuple[int, str]]:
    if not file.hunks:
        yield 1, "1 (no lines to show)\n"
    width = PIECE_CHARACTERS // 2
    for hunk in file.hunks:
        # Redacted before it is cut, so that no secret is split into two harmless-looking halves.
        texts = redact_source("\n".join(map(str, hunk.lines))).split("\n")
        for line, text in zip(hunk.lines, texts, strict=False):
            number = line.new or line.old or 1
            yield from ((number, f"{number} {text[at : at + width]}\n") for at in range(0, len(text), width))
