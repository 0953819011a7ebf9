"""The kinds of account that a wallet may have."""

from web3sentinel.chain.node import Chain
from web3sentinel.errors import UsageError
from web3sentinel.records.account_kinds import ACCOUNT_KINDS, AccountKind
from web3sentinel.wallet.keys import Account
from web3sentinel.wallet.safe import Safe
from web3sentinel.wallet.upgrades import upgrade


def first_account(kind: AccountKind, private_key: str | bytes | None, watch: str | None) -> Account:
    if kind not in ACCOUNT_KINDS:
        raise UsageError(f"account must be one of {', '.join(ACCOUNT_KINDS)}, not {kind!r}")
    if private_key is not None and watch is not None:
        raise UsageError("Give a private_key or an address to watch, not both.")
    if private_key is None and watch is None:
        return fresh_account(kind)
    if kind != "plain":
        raise UsageError(
            f'An account that is "{kind}" is made afresh, so it takes no private_key and no watch.'
        )
    return Account.watching(str(watch)) if private_key is None else Account.from_key(private_key)


def fresh_account(kind: AccountKind) -> Account:
    if kind in ("plain", "upgraded"):
        return Account.fresh()
    return Safe(owners=2 if kind == "multisig" else 1, deployed=kind != "undeployed")


async def settle_on(chain: Chain, account: Account, kind: AccountKind) -> None:
    """Give it money, and the code that it needs."""
    await chain.give_gas_money(account.address)
    if chain.accepts_sends and isinstance(account, Safe):
        await account.settle_on(chain)
    elif chain.accepts_sends and kind == "upgraded":
        await upgrade(chain, account.address)
