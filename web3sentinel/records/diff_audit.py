"""The answer to "does this diff remove or weaken a test without an equivalent?"."""

from typing import Literal

from pydantic import BaseModel, Field

Risk = Literal["low", "medium", "high", "unknown"]
EXIT_CODES: dict[Risk, int] = {"low": 0, "medium": 0, "high": 1, "unknown": 3}


class Weakening(BaseModel, frozen=True):
    kind: str
    risk: Literal["medium", "high"]
    file: str
    line: int
    side: Literal["old", "new"]
    """Which version of the file `line` counts in."""
    test: str | None = None
    message: str

    def __str__(self) -> str:
        return f"{self.risk:<6} {self.file}:{self.line}  {self.message}"


class DiffAudit(BaseModel):
    risk: Risk
    summary: str
    results: list[Weakening] = Field(default_factory=list)
    filtered: list[str] = Field(default_factory=list)
    """Lock files and generated files, which were not read."""
