"""The one list of JSON-RPC methods that may reach a node, shared by the wallet and the guard."""

from collections.abc import Iterable

from web3sentinel.errors import UsageError

READS = frozenset(
    """
    eth_blobBaseFee eth_blockNumber eth_call eth_chainId eth_createAccessList eth_estimateGas
    eth_feeHistory eth_gasPrice eth_getBalance eth_getBlockByHash eth_getBlockByNumber
    eth_getBlockReceipts eth_getBlockTransactionCountByHash eth_getBlockTransactionCountByNumber
    eth_getCode eth_getFilterChanges eth_getFilterLogs eth_getLogs eth_getProof eth_getStorageAt
    eth_getTransactionByBlockHashAndIndex eth_getTransactionByBlockNumberAndIndex
    eth_getTransactionByHash eth_getTransactionCount eth_getTransactionReceipt
    eth_getUncleByBlockHashAndIndex eth_getUncleByBlockNumberAndIndex eth_getUncleCountByBlockHash
    eth_getUncleCountByBlockNumber eth_maxPriorityFeePerGas eth_newBlockFilter eth_newFilter
    eth_newPendingTransactionFilter eth_protocolVersion eth_simulateV1 eth_subscribe eth_syncing
    eth_uninstallFilter eth_unsubscribe net_listening net_peerCount net_version
    web3_clientVersion web3_sha3
    """.split()  # noqa: SIM905
)

SENDS = frozenset(
    """
    eth_sendTransaction eth_sendRawTransaction eth_sendRawTransactionSync eth_sendBundle
    eth_sendPrivateTransaction eth_sendUserOperation
    """.split()  # noqa: SIM905
)
_SENDS_IN_ANY_CASE = frozenset(method.casefold() for method in SENDS)


def is_send(method: str) -> bool:
    return method.casefold() in _SENDS_IN_ANY_CASE


class MethodPolicy:
    """Reads are matched by exact name. Whatever is not a read is never forwarded."""

    def __init__(self, extra_reads: Iterable[str] = ()) -> None:
        self._reads = READS | frozenset(extra_reads)
        if sends := sorted(filter(is_send, self._reads)):
            raise UsageError(f"{', '.join(sends)} cannot be allowed as a read: it changes state")

    def is_read(self, method: str) -> bool:
        return method in self._reads
