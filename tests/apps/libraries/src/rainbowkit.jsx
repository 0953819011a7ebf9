import "@rainbow-me/rainbowkit/styles.css";
import { ConnectButton, getDefaultConfig, RainbowKitProvider } from "@rainbow-me/rainbowkit";
import { QueryClient, QueryClientProvider } from "@tanstack/react-query";
import { createRoot } from "react-dom/client";
import * as wagmi from "wagmi";
import { Actions } from "./Actions.jsx";
import { away, home } from "./settings.js";

const config = getDefaultConfig({ appName: "RainbowKit page", projectId: "0".repeat(32), chains: [home, away] });

createRoot(document.querySelector("#app")).render(
  <wagmi.WagmiProvider config={config}>
    <QueryClientProvider client={new QueryClient()}>
      <RainbowKitProvider>
        <ConnectButton />
        <Actions wagmi={wagmi} />
      </RainbowKitProvider>
    </QueryClientProvider>
  </wagmi.WagmiProvider>,
);
