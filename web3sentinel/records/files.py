"""Read a TOML or JSON file into a model, with errors that name the key and the cause."""

import json
import tomllib
from collections.abc import Iterator
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from web3sentinel.errors import UsageError

M = TypeVar("M", bound=BaseModel)
_MAX_PROBLEMS = 8


def read_data(path: Path) -> Any:
    """The contents of a .json or .abi file, or else of a TOML file."""
    try:
        text = path.read_text(encoding="utf-8-sig")
        return json.loads(text) if path.suffix in (".json", ".abi") else tomllib.loads(text)
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise UsageError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{path} cannot be parsed: {error}") from None


def read_model(model: type[M], path: Path) -> M:
    return validated(model, read_data(path), source=str(path))


def validated(model: type[M], data: Any, *, source: str) -> M:
    try:
        return model.model_validate(data)
    except ValidationError as error:
        problems = [f"  {_explain(model, data, problem)}" for problem in error.errors()[:_MAX_PROBLEMS]]
        raise UsageError("\n".join([f"{source} is not valid:", *problems])) from None


def _explain(model: type[BaseModel], data: Any, problem: ErrorDetails) -> str:
    place = "".join(_path(data, problem["loc"])).removeprefix(".") or "the file"
    if problem["type"] != "extra_forbidden":
        return f"{place}: {problem['msg'].removeprefix('Value error, ')}"
    key, keys = str(problem["loc"][-1]), _keys_of(model)
    if key in keys:
        return f"{place}: unknown key here. Is it under the right table?"
    guesses = get_close_matches(key, keys, n=1)
    return f"{place}: unknown key." + "".join(f' Did you mean "{guess}"?' for guess in guesses)


def _path(data: Any, location: tuple[int | str, ...]) -> Iterator[str]:
    """The location as the file has it, without the tags that pydantic adds for a union."""
    for depth, part in enumerate(location, start=1):
        if isinstance(data, list) and isinstance(part, int):
            yield f"[{part}]"
            data = data[part]
        elif isinstance(data, dict) and (depth == len(location) or part != data.get("do")):
            yield f".{part}"
            data = data.get(part)


def _keys_of(model: type[BaseModel]) -> set[str]:
    schema = model.model_json_schema()
    return {key for part in [schema, *schema.get("$defs", {}).values()] for key in part.get("properties", {})}
