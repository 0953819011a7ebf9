"""Read the chain for a model."""

import json
from collections.abc import Sequence

from web3sentinel.agent.tools import ListFunctions, OnFunction
from web3sentinel.chain.abi import Fragment, Parameter
from web3sentinel.drive.chain_actions import chain_in_use
from web3sentinel.drive.user import User
from web3sentinel.records.chain_steps import WALLET
from web3sentinel.records.plain import plain


async def answer_to(call: OnFunction, user: User) -> str:
    written = json.dumps(call.arguments)
    arguments = json.loads(written.replace(WALLET, user.wallet.address) if WALLET in written else written)
    answer = await chain_in_use(user).call(call.contract, call.function, *arguments)
    return f"{call.function.partition('(')[0]} returns {json.dumps(plain(answer))}"


async def functions_of(call: ListFunctions, user: User) -> str:
    chain = chain_in_use(user)
    code = await chain.rpc("eth_getCode", await chain.address(call.contract), "latest")
    if code == "0x":
        return "There is no contract at that address."
    known = sorted(map(_written, chain.decoder.catalog.functions_in(code)))
    return "\n".join(known) or "No known function is in its code. It may be a proxy: give whole signatures."


def _written(function: Fragment) -> str:
    returns = f" returns {_listed(function.outputs)}" if function.outputs else ""
    return function.name + _listed(function.inputs) + returns


def _listed(parameters: Sequence[Parameter]) -> str:
    return f"({', '.join(f'{one.canonical} {one.name}'.strip() for one in parameters)})"
