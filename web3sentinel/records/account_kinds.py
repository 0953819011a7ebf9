"""The kinds of account, as config and code name them."""

from typing import Literal, get_args

AccountKind = Literal[
    "plain",
    "upgraded",  # by EIP-7702, as MetaMask does it
    "safe",
    "multisig",  # a Safe whose second owner signs later
    "undeployed",  # a Safe that has no code until its first transaction
]
ACCOUNT_KINDS: tuple[AccountKind, ...] = get_args(AccountKind)
