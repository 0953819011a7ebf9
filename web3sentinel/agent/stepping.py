"""Turn a tool call into a step that holds for another wallet, on another port, with other references."""

import json
import re
from typing import Any

from pydantic import TypeAdapter

from web3sentinel.agent import tools
from web3sentinel.agent.page_text import PageText
from web3sentinel.agent.spellings import addresses_met, contract_named, in_full
from web3sentinel.chain.anvil import Anvil
from web3sentinel.chain.forks import Fork
from web3sentinel.drive.environment import Environment
from web3sentinel.drive.page_actions import own_url
from web3sentinel.drive.shown_prices import move_of_the_shown_price
from web3sentinel.drive.tab import Tab
from web3sentinel.errors import UsageError
from web3sentinel.records.chain_steps import WALLET
from web3sentinel.records.steps import Step
from web3sentinel.records.urls import origin_of

_STEP: TypeAdapter[Step] = TypeAdapter(Step)


async def step_for(call: tools.Action, shown: PageText, tab: Tab, environment: Environment) -> Step:
    fields: dict[str, Any] = json.loads(_for_any_wallet(call.model_dump_json(exclude={"ref"}), tab))
    if isinstance(call, tools.OnControl):
        if not (control := shown.control(call.ref)):
            raise UsageError(f"The page has no control [{call.ref}]. Take a snapshot.")
        fields["target"] = shown.screen.target_for(control)
    if isinstance(call, tools.Open | tools.ApiRequest):
        url = own_url(tab, fields["url"], environment.url)
        path = url.removeprefix(origin_of(environment.url))
        fields["url"] = path if re.match(r"/(?![/\\\s])", path) else url
    step = _STEP.validate_python({"do": call.do, **fields, **await _implied_by(call, tab, environment)})
    chain = next(iter(tab.user.chains), None)
    if (
        (environment.forks_for([step]) or isinstance(call, tools.Mine))
        and isinstance(chain, Anvil)
        and chain.attached
        and not isinstance(chain, Fork)
    ):
        raise UsageError(
            "This flow is on the user's own anvil, whose clock, prices and mining stay as they are."
        )
    return step


async def understood(call: tools.Call, tab: Tab, environment: Environment) -> tools.Call:
    """With addresses for the short forms and symbols that other tools have printed."""
    if isinstance(call, tools.ReportBug | tools.Snapshot):
        return call
    fields, met = call.model_dump(mode="json"), addresses_met(tab, environment)
    if isinstance(call, tools.CheckPage):  # part of a longer text must stay as the page spells it
        whole = {name: in_full(fields[name], met) for name in ("text", "no_text") if fields[name]}
        return call.model_copy(update={n: it for n, it in whole.items() if re.fullmatch(r"0x\w{40}", it)})
    fields = json.loads(in_full(json.dumps(fields, ensure_ascii=False), met))
    for name in ("contract", "token", "decimals"):
        if isinstance(fields.get(name), str) and not fields[name].isdecimal():
            fields[name] = await contract_named(fields[name], met, tab)
    return call.model_validate(fields)


async def _implied_by(call: tools.Action, tab: Tab, environment: Environment) -> dict[str, Any]:
    match call:
        case tools.ApiRequest() if not isinstance(call, tools.Check):
            return {"status": "any"}
        case tools.Upload() if call.content is None and call.file not in environment.config.agent.uploads:
            raise UsageError("That file is not one of those offered. Give its content.")
        case tools.CheckPage():
            return {"in_controls": bool(call.text or call.no_text)}
        case tools.MoveTime():
            return {"page_clock": True}
        case tools.MovePrice():
            return await move_of_the_shown_price(tab, call.percent)
    return {}


def _for_any_wallet(text: str, tab: Tab) -> str:
    wallets = tab.user.wallets
    return re.sub(wallets[0].address, WALLET, text, flags=re.IGNORECASE) if wallets else text
