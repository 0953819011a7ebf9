import { ContractFunctionRevertedError, createWalletClient, custom, parseAbi, parseEther, publicActions, recoverMessageAddress } from "viem";
import { buttons, show } from "./plain.js";
import { away, home, MESSAGE, RECIPIENT, token, TOKEN_ABI } from "./settings.js";

const client = createWalletClient({ chain: home, transport: custom(ethereum, { retryCount: 0 }) }).extend(publicActions);
let account;

buttons({
  async Connect() {
    [account] = await client.requestAddresses();
    show("account", account);
    show("chain", await client.getChainId());
  },
  async Sign() {
    const signature = await client.signMessage({ account, message: MESSAGE });
    return `signed by ${await recoverMessageAddress({ message: MESSAGE, signature })}`;
  },
  async Send() {
    const hash = await client.sendTransaction({ account, to: RECIPIENT, value: parseEther("1") });
    return (await client.waitForTransactionReceipt({ hash })).status;
  },
  async Overdraw() {
    const call = { account, address: token, abi: parseAbi(TOKEN_ABI), functionName: "transfer", args: [RECIPIENT, 5n] };
    const failure = await client.simulateContract(call).catch((error) => error);
    const { errorName, args } = failure.walk((cause) => cause instanceof ContractFunctionRevertedError).data;
    return `${errorName}(${args})`;
  },
  async Batch() {
    const calls = [1n, 2n].map((value) => ({ to: RECIPIENT, value }));
    const { id } = await client.sendCalls({ account, calls, experimental_fallback: true });
    const { status, receipts } = await client.waitForCallsStatus({ id, pollingInterval: 50 });
    return `${status} in ${receipts.length} transactions`;
  },
  async Switch() {
    await client.switchChain({ id: away.id });
    show("chain", await client.getChainId());
  },
  Disconnect: () => client.request({ method: "wallet_revokePermissions", params: [{ eth_accounts: {} }] }),
});
