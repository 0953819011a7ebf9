// viem's own clients for batches, smart accounts and replaced transactions, as functions for a test to call.
import { createPublicClient, createWalletClient, custom, encodeFunctionData, http, parseAbi } from "viem";
import { createBundlerClient, entryPoint08Abi, getUserOperationTypedData, toSmartAccount } from "viem/account-abstraction";
import { home, MESSAGE, RECIPIENT, token } from "./settings.js";

const multicall3 = { address: "0xcA11bde05977b3631167028862bE2a173976CA11" };
const chain = { ...home, contracts: { multicall3 } };
const node = createPublicClient({ chain, transport: http(), pollingInterval: 100, cacheTime: 0 });
const [account] = await ethereum.request({ method: "eth_accounts" });
const wallet = createWalletClient({ account, chain, transport: custom(ethereum, { retryCount: 0 }) });
const throughTheWallet = createPublicClient({ chain, transport: custom(ethereum), pollingInterval: 100 });
const abi = parseAbi([
  "function createAccount(address owner, uint256 salt)",
  "function getAddress(address owner, uint256 salt) view returns (address)",
  "function execute(address target, uint256 value, bytes data)",
  "function decimals() view returns (uint8)",
]);

function simpleAccount(entryPointAddress, factory) {
  const encode = (functionName, ...args) => encodeFunctionData({ abi, functionName, args });
  return toSmartAccount({
    client: node,
    entryPoint: { abi: entryPoint08Abi, address: entryPointAddress, version: "0.8" },
    getAddress: () => node.readContract({ address: factory, abi, functionName: "getAddress", args: [account, 0n] }),
    getFactoryArgs: () => ({ factory, factoryData: encode("createAccount", account, 0n) }),
    encodeCalls: ([{ to, value }]) => encode("execute", to, value, "0x"),
    getStubSignature: () => `0x${"1".repeat(128)}1c`,
    signUserOperation: (userOperation) =>
      wallet.signTypedData(getUserOperationTypedData({ chainId: chain.id, entryPointAddress, userOperation })),
  });
}

window.clients = {
  async batch() {
    const { id } = await wallet.sendCalls({ calls: [1n, 2n].map((value) => ({ to: RECIPIENT, value })), forceAtomic: true });
    const { status, atomic, receipts } = await wallet.waitForCallsStatus({ id, pollingInterval: 50 });
    return [status, atomic, receipts.length];
  },
  async verify() {
    const typed = { domain: { name: "Page", chainId: chain.id }, types: { Note: [{ name: "text", type: "string" }] }, primaryType: "Note", message: { text: MESSAGE } };
    const signature = await wallet.signMessage({ message: MESSAGE });
    return Promise.all([
      node.verifyMessage({ address: account, message: MESSAGE, signature }),
      node.verifyTypedData({ address: account, ...typed, signature: await wallet.signTypedData(typed) }),
      node.verifyMessage({ address: account, message: "Another", signature }),
    ]);
  },
  send: () => wallet.sendTransaction({ to: RECIPIENT, value: 5n }),
  statusByWallet: async (hash) => (await throughTheWallet.waitForTransactionReceipt({ hash })).status,
  confirmed: async ([hash, confirmations]) => (await node.waitForTransactionReceipt({ hash, confirmations })).status,
  watch(hash) {
    window.replaced = new Promise((onReplaced) => node.waitForTransactionReceipt({ hash, onReplaced })).then(({ reason }) => reason);
  },
  multicall: () => node.multicall({ contracts: [{ address: token, abi, functionName: "decimals" }], allowFailure: false }),
  smartAddress: async (contracts) => (await simpleAccount(...contracts)).address,
  async operate(contracts) {
    const bundler = createBundlerClient({ account: await simpleAccount(...contracts), client: node, transport: http(home.rpcUrls.default.http[0]) });
    const hash = await bundler.sendUserOperation({ calls: [{ to: RECIPIENT, value: 7n }] });
    const { success } = await bundler.waitForUserOperationReceipt({ hash, pollingInterval: 50 });
    return [success, (await bundler.getUserOperation({ hash })).userOperation.sender];
  },
};
