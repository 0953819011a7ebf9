"""The contract functions that a run reached, and those that the front end names and it did not."""

import asyncio
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import aclosing
from typing import Any

from web3sentinel.drive.environment import Environment
from web3sentinel.recon.items import Recon
from web3sentinel.recon.served_calls import functions_called
from web3sentinel.records.report import REACHED, FunctionCoverage
from web3sentinel.run.served_scripts import served_scripts
from web3sentinel.run.stages import Stages, leave_incomplete

_READING_SECONDS = 120
_NO_FUNCTION = ("send", "deploy", "batch", "sign-in")


async def named_functions(environment: Environment, recon: Recon | None, stage: Stages) -> dict[str, str]:
    """The state-changing functions that the front end names, each with one place where it does."""
    calls = [item for item in recon.items if item.kind == "contract_calls"] if recon else []
    named = {call.name: f"{call.file}:{call.line}" for call in reversed(calls)}
    known = {function for chain in environment.chains for function in chain.decoder.catalog.state_changing}
    routes = [visit.route for visit in stage.report.routes if not visit.error]
    if named or not (known and routes):
        return named
    with stage("functions", gates=False) as reading:
        try:
            async with (
                asyncio.timeout(_READING_SECONDS),
                aclosing(served_scripts(environment, routes)) as all_,
            ):
                async for path, script in all_:
                    named = dict.fromkeys(functions_called(script, known), path) | named
        except TimeoutError:
            detail = f"Not all of the app's scripts were read in {_READING_SECONDS} s."
            leave_incomplete(reading, "BUDGET_EXHAUSTED", detail, gates=False)
    return named


def function_coverage(requests: Iterable[dict[str, Any]], named: Mapping[str, str]) -> list[FunctionCoverage]:
    """`requests` are a report's `wallet_requests`."""
    functions: dict[tuple[str, str], FunctionCoverage] = {}
    for request in requests:
        outcome = _outcome_of(request)
        for name, to, selector in _calls_in(request):
            first = FunctionCoverage(name=name, to=to, outcome=outcome, named_in=named.get(name))
            function = functions.setdefault((name, to), first)
            function.selector = function.selector or selector
            function.requests += 1
            if outcome == "mined" or (outcome in REACHED and not function.reached):
                function.reached, function.outcome = True, outcome
    asked = {name for name, _ in functions}
    unasked = [
        FunctionCoverage(name=name, named_in=place) for name, place in named.items() if name not in asked
    ]
    return sorted([*functions.values(), *unasked], key=lambda function: (function.name, function.to or ""))


def _outcome_of(request: dict[str, Any]) -> str:
    effects = request.get("effects") or {}
    return "simulated" if effects.get("simulated") and effects.get("succeeded") else request["outcome"]


def _calls_in(request: dict[str, Any]) -> Iterator[tuple[str, str, str | None]]:
    if intent := request.get("intent"):
        parts = (
            zip(intent["calls"], request["calls"], strict=False)
            if "calls" in request
            else [(intent, request)]
        )
        for part, destination in parts:
            yield from _calls_of(part, destination.get("selector"))


def _calls_of(intent: dict[str, Any], selector: str | None) -> Iterator[tuple[str, str, str | None]]:
    name, to = intent["action"], intent.get("to")
    if to and (name not in _NO_FUNCTION or selector not in (None, "0x")):  # a contract may have a `send`
        yield name, to, name if re.fullmatch(r"0x[0-9a-f]{8}", name) else selector
    for inner in intent.get("calls") or ():
        yield from _calls_of(inner, None)
