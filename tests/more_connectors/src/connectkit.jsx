import { QueryClient, QueryClientProvider } from "@tanstack/react-query";
import { ConnectKitButton, ConnectKitProvider, getDefaultConfig } from "connectkit";
import { createConfig, useAccount, WagmiProvider } from "wagmi";
import { sendTransaction, signMessage, waitForTransactionReceipt } from "wagmi/actions";
import { Account, home, render } from "./shared.jsx";

const config = createConfig(
  getDefaultConfig({
    appName: "ConnectKit page",
    chains: [home],
    walletConnectProjectId: "0".repeat(32),
    coinbaseWalletPreference: { options: "all", telemetry: false },
  }),
);

const sign = (message) => signMessage(config, { message });

async function send(payment) {
  const hash = await sendTransaction(config, payment);
  return (await waitForTransactionReceipt(config, { hash })).status;
}

const App = () => <Account address={useAccount().address} sign={sign} send={send} />;

render(
  <WagmiProvider config={config}>
    <QueryClientProvider client={new QueryClient()}>
      <ConnectKitProvider>
        <ConnectKitButton />
        <App />
      </ConnectKitProvider>
    </QueryClientProvider>
  </WagmiProvider>,
);
