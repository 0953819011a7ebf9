import { useState } from "react";
import { parseEther, recoverMessageAddress } from "viem";
import { away, MESSAGE, RECIPIENT } from "./settings.js";

/** `wagmi` is the module: RainbowKit needs version 2, and the wagmi page has version 3. */
export function Actions({ wagmi }) {
  const { address, chainId } = wagmi.useAccount();
  const client = wagmi.usePublicClient();
  const { signMessageAsync } = wagmi.useSignMessage();
  const { sendTransactionAsync } = wagmi.useSendTransaction();
  const { switchChainAsync } = wagmi.useSwitchChain();
  const { disconnectAsync } = wagmi.useDisconnect();
  const [result, setResult] = useState();
  const [error, setError] = useState();

  const actions = {
    async Sign() {
      const signature = await signMessageAsync({ message: MESSAGE });
      return `signed by ${await recoverMessageAddress({ message: MESSAGE, signature })}`;
    },
    async Send() {
      const hash = await sendTransactionAsync({ to: RECIPIENT, value: parseEther("1") });
      return (await client.waitForTransactionReceipt({ hash })).status;
    },
    Switch: async () => (await switchChainAsync({ chainId: away.id })).name,
    Disconnect: () => disconnectAsync(),
  };
  const button = ([label, action]) => (
    <button key={label} onClick={() => action().then(setResult, ({ message }) => setError(message))}>
      {label}
    </button>
  );
  return (
    <>
      {address && Object.entries(actions).map(button)}
      <p id="account">{address}</p>
      <p id="chain">{chainId}</p>
      <p id="result">{result}</p>
      <p id="error">{error}</p>
    </>
  );
}
