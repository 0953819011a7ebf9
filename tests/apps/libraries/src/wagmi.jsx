import { QueryClient, QueryClientProvider } from "@tanstack/react-query";
import { createRoot } from "react-dom/client";
import * as wagmi from "wagmi3";
import { Actions } from "./Actions.jsx";
import { away, home } from "./settings.js";

const config = wagmi.createConfig({ chains: [home, away], transports: { [home.id]: wagmi.http(), [away.id]: wagmi.http() } });

function Connectors() {
  const { mutate: connect } = wagmi.useConnect();
  const connectors = wagmi.useConnectors();
  if (wagmi.useConnection().isConnected) return null;
  return connectors.map((connector) => (
    <button key={connector.uid} onClick={() => connect({ connector })}>
      {connector.name}
    </button>
  ));
}

createRoot(document.querySelector("#app")).render(
  <wagmi.WagmiProvider config={config}>
    <QueryClientProvider client={new QueryClient()}>
      <Connectors />
      <Actions wagmi={wagmi} />
    </QueryClientProvider>
  </wagmi.WagmiProvider>,
);
