"""The base of everything that users write by hand."""

from pydantic import BaseModel, ConfigDict


class Strict(BaseModel):
    """Immutable, and a misspelt key is an error."""

    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True)
