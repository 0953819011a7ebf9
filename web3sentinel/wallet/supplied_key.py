"""A key that the user supplies may matter on a real network, so it is checked, and signs little."""

import re
from contextlib import aclosing
from fnmatch import fnmatchcase
from typing import Any

from web3sentinel.chain.node import Chain, RemoteChain
from web3sentinel.chain.rpc import RpcClient
from web3sentinel.errors import ChainError, SafetyError
from web3sentinel.records.urls import node_label
from web3sentinel.wallet.call import Call
from web3sentinel.wallet.keys import Account
from web3sentinel.wallet.refusals import Blocked

DEVELOPMENT_CHAIN_IDS = (1337, 31337)
_SIGN_IN = re.compile(
    r"(?:(?P<scheme>https?)://)?(?P<host>[^\s/]+) wants you to sign in with your Ethereum account:\n"
    r"(?P<address>0x[0-9a-fA-F]{40})\n\n(?:[^\n]*\n)?\n?"
    r"URI: \S+\nVersion: 1\nChain ID: \d+\nNonce: [0-9A-Za-z]{8,}\nIssued At: \S+"
    r"(?:\n(?:Expiration Time|Not Before|Request ID): \S*)*(?:\nResources:(?:\n- \S+)*)?"
)


def is_exposed(call: Call, account: Account) -> bool:
    """Whether a signature by this key could be worth something elsewhere."""
    # Every configured chain counts, or a page could lift the limit by switching to a made-up one.
    networks = [call.network, *(network for network in call.state.networks.values() if network.configured)]
    on_real_id = any(network.chain_id not in DEVELOPMENT_CHAIN_IDS for network in networks)
    return account.supplied and (on_real_id or call.state.forks_real_network)


def require_signable(call: Call, account: Account, subject: str) -> None:
    """`subject` is a message's text, or the primary type of typed data."""
    if not is_exposed(call, account) or any(fnmatchcase(subject, glob) for glob in call.state.may_sign):
        return
    if call.method == "personal_sign" and (sign_in := _SIGN_IN.fullmatch(subject)):
        scheme, _, host = call.origin.partition("://")
        for_this_site = sign_in["host"] == host and sign_in["scheme"] in (None, scheme)
        if for_this_site and sign_in["address"].lower() == account.address.lower():
            return
    raise Blocked(
        "on a real chain id, a supplied key signs only this site's sign-in message and what `may_sign` names."
    )


async def require_unused(account: Account, chain: Chain) -> int | None:
    """Make sure that the account has nothing to lose on the network behind `chain`, and return its id."""
    try:
        if (url := chain.upstream_url or await _forked_by_its_owner(chain)) is None:
            return None
        async with aclosing(_Answers(url)) as node:
            chain_id = await node.number("eth_chainId")
            nonce = await node.number("eth_getTransactionCount", account.address, "latest")
            balance = await node.number("eth_getBalance", account.address, "latest")
            code = await node.hex("eth_getCode", account.address, "latest", pattern=r"0x([0-9a-f]{2})*")
    except ChainError as error:
        raise SafetyError(f"The supplied key could not be checked, so it is not used. {error}") from None

    renumbered_fork = not isinstance(chain, RemoteChain) and chain.chain_id in DEVELOPMENT_CHAIN_IDS
    if chain_id != chain.chain_id and not renumbered_fork:
        problem = f"cannot be checked: that node is on chain {chain_id}, not {chain.chain_id}"
    elif code.startswith("0xef0100"):
        problem = f"is delegated by EIP-7702 to 0x{code[8:]}, whose code would act for it"
    elif code != "0x":
        problem = "has code"
    elif nonce:
        problem = f"has sent {nonce} transaction(s)"
    elif balance:
        problem = f"holds {balance} wei"
    else:
        return chain_id
    raise SafetyError(
        f"On {node_label(url)}, the supplied key's account {account.address} {problem}. "
        "Supply a key that has never been used, or none, for a fresh one."
    )


async def _forked_by_its_owner(chain: Chain) -> str | None:
    """The node behind an attached anvil. The anvil's own state would show what we have given the account."""
    if not (await chain.rpc("anvil_metadata")).get("forkedNetwork"):
        return None
    match await chain.rpc("anvil_nodeInfo"):
        case {"forkConfig": {"forkUrl": str(url)}}:
            return url
    raise ChainError("The anvil does not say which node it has forked.")


class _Answers:
    def __init__(self, url: str) -> None:
        self._client = RpcClient(url)

    async def aclose(self) -> None:
        await self._client.close()

    async def hex(self, method: str, *params: Any, pattern: str) -> str:
        answer = await self._client.call(method, params)
        if not isinstance(answer, str) or not re.fullmatch(pattern, answer.lower()):
            raise ChainError(f"The node's answer to {method} is malformed.")
        return answer.lower()

    async def number(self, method: str, *params: Any) -> int:
        return int(await self.hex(method, *params, pattern=r"0x[0-9a-f]{1,64}"), 16)
