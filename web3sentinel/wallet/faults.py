"""Arrange a fault, unless it could never happen: a test that waits for it would prove nothing."""

from difflib import get_close_matches

from web3sentinel.chain.policy import READS
from web3sentinel.errors import UsageError
from web3sentinel.records.requests import SENDING
from web3sentinel.wallet.methods import METHODS
from web3sentinel.wallet.prompts import ON_CHAIN_FAULTS, SIGN_IN, Fault
from web3sentinel.wallet.state import WalletState


async def arrange(state: WalletState, fault: Fault) -> None:
    if problem := _why_never(state, fault):
        raise UsageError(f"{fault.kind}_next could never happen: {problem}")
    state.prompts.faults.append(fault)
    if isinstance(fault.when, str):  # the page answers some methods by itself, unless it is told
        await state.announce_and_wait()


def _why_never(state: WalletState, fault: Fault) -> str | None:
    name = fault.when if isinstance(fault.when, str) else None
    if fault.when is not None and name is None and not callable(fault.when):
        return f"`when` is a method's name or a function, not {fault.when!r}."
    if name is not None and name not in (*METHODS, SIGN_IN) and not state.policy.is_read(name):
        guesses = get_close_matches(name, [*METHODS, *READS, SIGN_IN], n=1)
        return f'the wallet has no method "{name}".' + "".join(f' Did you mean "{one}"?' for one in guesses)
    if fault.kind not in (*ON_CHAIN_FAULTS, "edit"):
        return None
    if name is not None and (name not in SENDING or name in state.persona.absent_methods):
        return f'"{name}" makes no transaction of this wallet\'s.'
    is_read_only = state.networks and not any(network.accepts_sends for network in state.networks.values())
    return "no chain takes transactions." if is_read_only and fault.kind != "edit" else None
