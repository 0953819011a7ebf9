"""What a session of MetaMask's multichain API allows on each chain (CAIP-25)."""

from typing import Any

CHAIN_METHODS = """
    personal_sign eth_signTypedData_v4 wallet_watchAsset wallet_sendCalls wallet_getCallsStatus
    wallet_getCapabilities eth_sendTransaction eth_decrypt eth_getEncryptionPublicKey web3_clientVersion
    eth_subscribe eth_unsubscribe eth_blockNumber eth_call eth_chainId eth_estimateGas eth_feeHistory
    eth_gasPrice eth_getBalance eth_getBlockByHash eth_getBlockByNumber eth_getBlockTransactionCountByHash
    eth_getBlockTransactionCountByNumber eth_getCode eth_getFilterChanges eth_getFilterLogs eth_getLogs
    eth_getProof eth_getStorageAt eth_getTransactionByBlockHashAndIndex
    eth_getTransactionByBlockNumberAndIndex
    eth_getTransactionByHash eth_getTransactionCount eth_getTransactionReceipt eth_getUncleCountByBlockHash
    eth_getUncleCountByBlockNumber eth_newBlockFilter eth_newFilter eth_newPendingTransactionFilter
    eth_sendRawTransaction eth_syncing eth_uninstallFilter
""".split()  # noqa: SIM905
WALLET_SCOPE = "wallet:eip155"


def scopes_for(chain_ids: list[int], accounts: list[str]) -> dict[str, Any]:
    def scope(name: str, methods: list[str], notifications: list[str]) -> dict[str, list[str]]:
        named = [f"{name}:{account}" for account in accounts]
        return {"accounts": named, "methods": methods, "notifications": notifications}

    names = [f"eip155:{chain_id}" for chain_id in chain_ids]
    scopes = {name: scope(name, CHAIN_METHODS, ["eth_subscription"]) for name in names}
    return scopes and scopes | {WALLET_SCOPE: scope(WALLET_SCOPE, ["wallet_addEthereumChain"], [])}
