"""Read what an endpoint sent back, trusting no field to be there."""

import json
import re
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

M = TypeVar("M", bound=BaseModel)

_FENCE = re.compile(r"^[ \t]*```(?:json)?\s*(?=\{)", re.IGNORECASE | re.MULTILINE)
_MAX_PROBLEMS = 8


class _Open(BaseModel):
    # Providers add fields, such as signed reasoning, that they want back on the next turn.
    model_config = ConfigDict(extra="allow", coerce_numbers_to_str=True)


class Function(_Open):
    name: str | None = None
    arguments: str = "{}"

    @field_validator("arguments", mode="before")
    @classmethod
    def _as_text(cls, given: Any) -> str:
        return given if given and isinstance(given, str) else json.dumps(given or {})


class RawCall(_Open):
    id: str | None = None
    type: str | None = "function"
    function: Function = Function()


class Said(_Open):
    content: str | None = None
    refusal: str | None = None
    tool_calls: list[RawCall] | None = None

    @field_validator("content", mode="before")
    @classmethod
    def _join_parts(cls, given: Any) -> Any:
        if not isinstance(given, list):
            return given
        return "".join(str(part.get("text") or "") for part in given if isinstance(part, dict))

    @property
    def text(self) -> str:
        """The content, without the reasoning that some models put before it."""
        content = (self.content or "").strip()
        return content.partition("</think>")[2].strip() if content.startswith("<think>") else content

    def in_history(self) -> dict[str, Any]:
        """With what the provider has added: some refuse a history that lacks their reasoning."""
        message = self.model_dump(exclude_none=True) | {"role": "assistant"}
        if not self.tool_calls:
            message.pop("tool_calls", None)
            message["content"] = self.text or "(nothing)"
        return message


class Choice(BaseModel):
    message: Said
    finish_reason: str | None = None


class Counts(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    total_tokens: int | None = None


class Completion(BaseModel):
    choices: list[Choice] = Field(min_length=1)
    usage: Counts | None = None


def json_object(text: str) -> dict[str, Any]:
    """The JSON object in a reply: bare, in a code fence, or after a sentence. Raises ValueError."""
    fence = None if text.lstrip().startswith("{") else _FENCE.search(text)
    start = fence.end() if fence else text.find("{")
    if start < 0:
        raise ValueError("it holds no JSON object")
    try:
        found: dict[str, Any] = json.JSONDecoder(strict=False).raw_decode(text, start)[0]
    except (ValueError, RecursionError) as error:
        raise ValueError(f"it is not valid JSON: {error}") from None
    return found


def parsed(text: str, shape: type[M]) -> M:
    """Raises a ValueError that tells a model what to mend."""
    try:
        return shape.model_validate(json_object(text))
    except ValidationError as error:
        problems = [
            f"{'.'.join(map(str, problem['loc'])) or 'the object'}: {problem['msg']}"
            for problem in error.errors()[:_MAX_PROBLEMS]
        ]
        raise ValueError("; ".join(problems)) from None
