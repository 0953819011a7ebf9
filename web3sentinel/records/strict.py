"""The base of everything that users write by hand."""

from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field


def integer(given: Any) -> int:
    """From decimal or hex, as chain ids are written both ways."""
    text = str(given).strip()
    try:
        return int(text, 16 if text.lower().startswith("0x") else 10)
    except ValueError:
        raise ValueError(f"{given!r} is not a whole number: write it like 42161 or 0xa4b1") from None


Integer = Annotated[int, BeforeValidator(integer)]
ChainId = Annotated[Integer, Field(gt=0)]


class Strict(BaseModel):
    """Immutable, and a misspelt key is an error."""

    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True)
