"""Programs keep working: surface.txt lists what they may rely on. Add lines to it, and change none."""

import inspect
from importlib import import_module
from pathlib import Path

import typer

from web3sentinel.cli import app

PINNED = Path(__file__).with_name("surface.txt")
# What our own packages call on each other is no part of the API.
_INTERNAL = {
    "attached_to",
    "outage_in",
    "as_answer",
    "revert_reason",
    "started",
    "allows",
    "stub_for",
    "max_body_bytes",
    "provider",
}


def signature(function):
    parameters = inspect.signature(function).parameters.values()
    plain = [p.replace(annotation=p.empty, default=default_of(p)) for p in parameters if p.name != "self"]
    return str(inspect.Signature(plain))


def default_of(parameter):
    return ... if inspect.isfunction(parameter.default) else parameter.default


def members(name, cls):
    for member in dir(cls):
        found = inspect.getattr_static(cls, member)
        if member.startswith(("_", "model_")) or member in _INTERNAL or inspect.iscoroutinefunction(found):
            continue
        if isinstance(found, property):
            yield f"{name}.{member}"
        elif callable(method := getattr(cls, member)) and method.__module__.startswith("web3sentinel"):
            yield f"{name}.{member}{signature(method)}"


def surface():
    for module in map(import_module, ["web3sentinel", "web3sentinel.rules"]):
        for name in module.__all__:
            thing, label = getattr(module, name), f"{module.__name__}.{name}"
            yield f"{label}{signature(thing)}"
            yield from members(label, thing) if inspect.isclass(thing) else ()
    for name, command in typer.main.get_command(app).commands.items():
        yield f"$ {name}"
        yield from (f"$ {name} {option}" for parameter in command.params for option in parameter.opts)


def test_the_surface_is_as_pinned():
    assert sorted(surface()) == PINNED.read_text().splitlines()


def test_both_apis_have_the_same_names():
    assert import_module("web3sentinel").__all__ == import_module("web3sentinel.async_api").__all__
