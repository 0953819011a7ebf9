"""The one list of JSON-RPC methods that may reach a node, shared by the wallet and the guard."""

import re
from collections.abc import Iterable

from web3sentinel.errors import UsageError


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


READS = _names(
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
    eth_estimateUserOperationGas eth_getUserOperationByHash eth_getUserOperationReceipt
    eth_supportedEntryPoints pimlico_getUserOperationGasPrice rundler_maxPriorityFeePerGas
    eth_getRawTransactionByHash linea_estimateGas pm_getPaymasterData pm_getPaymasterStubData
    zks_L1BatchNumber zks_L1ChainId zks_estimateFee zks_estimateGasL1ToL2 zks_gasPerPubdata
    zks_getAllAccountBalances zks_getBaseTokenL1Address zks_getBlockDetails zks_getBridgeContracts
    zks_getBridgehubContract zks_getBytecodeByHash zks_getConfirmedTokens zks_getFeeParams
    zks_getL1BatchBlockRange zks_getL1BatchDetails zks_getL1GasPrice zks_getL2ToL1LogProof
    zks_getMainContract zks_getProof zks_getProtocolVersion zks_getRawBlockTransactions
    zks_getTestnetPaymaster zks_getTransactionDetails
    """
)

OTHER_CHAINS_READS = _names(
    """
    getAccountInfo getBalance getBlock getBlockHeight getBlockTime getEpochInfo getFeeForMessage
    getGenesisHash getHealth getLatestBlockhash getMinimumBalanceForRentExemption getMultipleAccounts
    getProgramAccounts getRecentPrioritizationFees getSignatureStatuses getSignaturesForAddress getSlot
    getTokenAccountBalance getTokenAccountsByOwner getTokenSupply getTransaction getVersion
    accountSubscribe accountUnsubscribe logsSubscribe logsUnsubscribe programSubscribe programUnsubscribe
    signatureSubscribe signatureUnsubscribe slotSubscribe slotUnsubscribe
    abci_info abci_query block block_results health status tx tx_search
    """
)
"""Solana's and Tendermint's. Any API might use these names, so they do not mark an endpoint as a node."""

RAW_SENDS = _names("eth_sendRawTransaction eth_sendRawTransactionSync")
"""What an anvil takes from a page."""

_LONGEST_NAME = 200
# Reads are matched by exact name. Sends are matched loosely, since a match only ever refuses.
_SEND = re.compile(
    r"""[a-z0-9]+_(re)?(send|submit|broadcast|cancel|execute|relay|push|publish)\w*(transaction|tx|bundle|userop|calls)\w*
    | send(raw)?transactions? | sendbundle | requestairdrop | broadcast_(tx\w*|evidence) | send_tx
    | starknet_add\w+transaction | author_submit\w+ | blxr_(\w+_)?tx | eth_resend""",
    re.VERBOSE,
)
_ADMINISTRATION = re.compile(
    r"(admin|anvil|engine|evm|ganache|hardhat|miner|personal|tenderly)_\w+|eth_sign\w*|debug_set\w+"
)
_NODE_NAMESPACE = re.compile(r"(eth|net|web3|debug|trace|txpool|ots|wallet|mev|flashbots|pm|zks)_\w+")
_ANVILS_NAMESPACE = re.compile(r"(eth|net|web3|debug|trace|txpool|ots|erigon|anvil)_")


def _loosely(method: str) -> str:
    return method.strip()[:_LONGEST_NAME].casefold()


def is_send(method: str) -> bool:
    return bool(_SEND.fullmatch(_loosely(method)))


def changes_state(method: str) -> bool:
    """A send, or a method that controls a node or its keys."""
    return is_send(method) or bool(_ADMINISTRATION.fullmatch(_loosely(method)))


def is_for_a_node(method: str) -> bool:
    """Whether only a blockchain node would be asked this, whatever the URL."""
    return changes_state(method) or bool(_NODE_NAMESPACE.fullmatch(_loosely(method)))


def is_a_providers_own(method: str) -> bool:
    """Whether it is a read that no anvil knows, such as Alchemy's or a rollup's."""
    return not _ANVILS_NAMESPACE.match(method)


class MethodPolicy:
    """Whatever is not a read is never forwarded."""

    def __init__(self, extra_reads: Iterable[str] = ()) -> None:
        self._reads = READS | frozenset(extra_reads)
        if sends := sorted(filter(changes_state, self._reads)):
            raise UsageError(f"{', '.join(sends)} cannot be allowed as a read: it changes state")

    def is_read(self, method: str) -> bool:
        return method in self._reads
