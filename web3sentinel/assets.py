"""The scripts that run in the page."""

from functools import cache
from importlib.resources import files


@cache
def injected_script(name: str) -> str:
    return files("web3sentinel").joinpath("injected", name).read_text(encoding="utf-8")
