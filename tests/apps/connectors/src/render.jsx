import { QueryClient, QueryClientProvider } from "@tanstack/react-query";
import { useState } from "react";
import { createRoot } from "react-dom/client";
import { parseEther, recoverMessageAddress } from "viem";
import { useConfig, useConnection, WagmiProvider } from "wagmi";
import { disconnect, sendTransaction, signMessage, switchChain, waitForTransactionReceipt } from "wagmi/actions";
import { away } from "./chains.js";

const message = "Grüße from the page";

const ACTIONS = {
  async Sign(config) {
    const signature = await signMessage(config, { message });
    return `signed by ${await recoverMessageAddress({ message, signature })}`;
  },
  async Send(config) {
    const hash = await sendTransaction(config, { to: "0x000000000000000000000000000000000000dEaD", value: parseEther("1") });
    return (await waitForTransactionReceipt(config, { hash })).status;
  },
  Switch: async (config) => (await switchChain(config, { chainId: away.id })).name,
  Disconnect: (config) => disconnect(config),
};

export const describe = (error) => `${error.walk?.(({ code }) => code)?.code ?? error.code}: ${error.shortMessage ?? error.message}`;

function Account() {
  const config = useConfig();
  const { address, chainId, status } = useConnection();
  const [outcome, setOutcome] = useState({});
  const run = (action) =>
    action(config).then(
      (result) => setOutcome({ result }),
      (error) => setOutcome({ error: describe(error) }),
    );
  const button = ([label, action]) => (
    <button key={label} onClick={() => run(action)}>
      {label}
    </button>
  );
  return (
    <>
      {status === "connected" && Object.entries(ACTIONS).map(button)}
      <p id="status">{status}</p>
      <p id="account">{address}</p>
      <p id="chain">{chainId}</p>
      <p id="result">{outcome.result}</p>
      <p id="error">{outcome.error}</p>
    </>
  );
}

export function render(config, connectButton) {
  createRoot(document.querySelector("#app")).render(
    <WagmiProvider config={config}>
      <QueryClientProvider client={new QueryClient()}>
        {connectButton}
        <Account />
      </QueryClientProvider>
    </WagmiProvider>,
  );
}
