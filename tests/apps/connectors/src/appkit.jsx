import { WagmiAdapter } from "@reown/appkit-adapter-wagmi";
import { createAppKit } from "@reown/appkit/react";
import { away, home } from "./chains.js";
import { render } from "./render.jsx";

const project = { projectId: "0".repeat(32), networks: [home, away] };
const adapter = new WagmiAdapter(project);

createAppKit({
  ...project,
  adapters: [adapter],
  metadata: { name: "AppKit page", description: "", url: location.origin, icons: [] },
  // Base Account's telemetry stays on, since AppKit ignores `enableBaseAccount`.
  features: { analytics: false },
});

render(adapter.wagmiConfig, <appkit-button />);
