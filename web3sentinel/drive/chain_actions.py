"""Perform the steps that act on the chain."""

import asyncio
from collections.abc import Mapping
from typing import Any, TypeVar, cast

from web3sentinel.chain.anvil import Anvil
from web3sentinel.chain.node import Chain
from web3sentinel.chain.prices import move_price
from web3sentinel.chain.rpc import Reverted
from web3sentinel.core import core_loop, either
from web3sentinel.drive.figures import LabelledFigure
from web3sentinel.drive.tab import Tab
from web3sentinel.drive.user import User
from web3sentinel.drive.waiting import eventually
from web3sentinel.errors import SentinelError, StepFailed, UsageError
from web3sentinel.records import chain_steps as steps
from web3sentinel.records.intent import Event
from web3sentinel.records.timeline import StepTaken

AnyStep = TypeVar("AnyStep", bound=steps.ChainStep)


def chain_in_use(user: User) -> Chain:
    """The one that the wallet is on, if that is configured, and otherwise the first."""
    in_wallet = user.wallet.chain_id if user.wallets else None
    return next((chain for chain in user.chains if chain.chain_id == in_wallet), user.chain)


def with_the_wallet(step: AnyStep, tab: Tab) -> AnyStep:
    return cast(AnyStep, step.model_copy(update={name: _filled(value, tab) for name, value in step}))


async def perform_on_chain(tab: Tab, step: steps.ChainStep, patience: float) -> None:
    chain, step = chain_in_use(tab.user), with_the_wallet(step, tab)
    try:
        match step:
            case steps.CheckCall():
                await _check_call(tab, chain, step, patience)
            case steps.CheckFigure():
                await _check_figure(tab, chain, step, patience)
            case _ if isinstance(chain, Anvil):
                await _change(tab, chain, step)
            case _:
                raise UsageError(
                    f'The step "{step.do}" needs an anvil or a fork, and this chain is read-only.'
                )
    except Reverted as error:
        raise StepFailed(str(error)) from None


async def _change(tab: Tab, chain: Anvil, step: steps.ChainStep) -> None:
    match step:
        case steps.Fund():
            await either(chain.fund(step.address, step.amount))
        case steps.Deal():
            await either(chain.deal(step.token, step.address, step.amount))
        case steps.Allowance():
            await either(chain.set_allowance(step.token, step.owner, step.spender, step.amount))
        case steps.Mine():
            await either(chain.mine(step.blocks))
        case steps.SwitchMining():
            await either(chain.pause_mining() if step.do == "pause_mining" else chain.resume_mining())
        case steps.MoveTime():
            await either(chain.move_time(step.seconds, page=tab.page if step.page_clock else None))
        case steps.Reorg():
            await either(chain.reorg(step.blocks))
        case steps.MovePrice():
            await move_price(chain, step)
        case steps.Override():
            only = step.arguments or None
            await either(chain.override(step.contract, step.function, returns=step.returns, arguments=only))
        case steps.ClearOverrides():
            await either(chain.clear_overrides(step.contract))
        case steps.Transact():
            call = (step.contract, step.function, *step.arguments)
            await either(chain.transact(*call, sender=step.sender, value=step.value))
        case steps.StartKeeper():
            await _start_keeper(tab, chain, step)


async def _start_keeper(tab: Tab, chain: Anvil, step: steps.StartKeeper) -> None:
    async def send(event: Event) -> None:
        entry = tab.timeline.add(StepTaken(summary=f"keeper: {event} leads to {step.function}"))
        try:
            arguments = _filled(step.arguments, tab, event.arguments)
            await chain.transact(step.contract, step.function, *arguments, sender=step.sender)
        except SentinelError as error:  # an order that cannot be filled yet must not stop the keeper
            entry.error = str(error)

    keeper = await either(chain.start_keeper(step.on, send))

    def stop(_: object) -> None:
        asyncio.run_coroutine_threadsafe(keeper.close(), core_loop())

    tab.page.context.on("close", stop)


async def _check_call(tab: Tab, chain: Chain, step: steps.CheckCall, patience: float) -> None:
    count = len(step.arguments)
    expected = await either(chain.as_answer(step.contract, step.function, count, step.returns))

    async def problem() -> str | None:
        actual = await either(chain.call(step.contract, step.function, *step.arguments, sender=step.sender))
        return None if actual == expected else f"it answers {actual}"

    await eventually(problem, patience, tab.pause)


async def _check_figure(tab: Tab, chain: Chain, step: steps.CheckFigure, patience: float) -> None:
    figure = LabelledFigure(tab.page, step.label, chain=chain, nth=step.nth)
    await figure.to_match_call(
        *(step.contract, step.function, *step.arguments),
        field=step.field,
        decimals=step.decimals,
        tolerance=step.tolerance,
        timeout=patience,
    )


def _filled(value: Any, tab: Tab, variables: Mapping[str, Any] | None = None) -> Any:
    """`value` with the wallet's address for `$wallet`, and each of `variables` for its `$name`."""
    match value:
        case list():
            return [_filled(item, tab, variables) for item in value]
        case dict():
            return {key: _filled(item, tab, variables) for key, item in value.items()}
        case steps.WALLET:
            return tab.user.wallet.address
        case str() if variables is not None and value.startswith("$"):
            if value[1:] not in variables:
                raise UsageError(f"The event has no argument {value[1:]}: it has {', '.join(variables)}.")
            return variables[value[1:]]
    return value
