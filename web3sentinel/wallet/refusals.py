"""The errors that a page gets from the wallet."""

from web3sentinel.chain.rpc import RpcError

USER_REJECTED = 4001
UNAUTHORIZED = 4100
UNKNOWN_CHAIN = 4902
INVALID_INPUT = -32000
NOT_FOUND = -32601
INVALID_PARAMS = -32602
INTERNAL = -32603


class Refusal(RpcError):
    """The wallet's own error, as opposed to a node's."""


class Blocked(Refusal):
    """A real wallet would have gone ahead."""

    def __init__(self, why: str, code: int = -32003) -> None:
        super().__init__(code, f"Blocked by web3sentinel: {why}")


def invalid_params(message: str) -> Refusal:
    return Refusal(INVALID_PARAMS, message)


def no_such_method(method: str) -> str:
    return f'The method "{method}" does not exist / is not available.'
