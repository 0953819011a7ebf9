"use client";

import { QueryClient, QueryClientProvider } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { WagmiProvider } from "wagmi";
import { type Settings, SettingsContext } from "@/hooks/useSettings";
import { createWagmiConfig } from "@/lib/wagmi";

export function Providers({ settings, children }: { settings: Settings; children: ReactNode }) {
  const [wagmi] = useState(() => createWagmiConfig(settings.chainId, settings.rpcUrl));
  // Reads are polled, so the next poll is the retry.
  const [queries] = useState(() => new QueryClient({ defaultOptions: { queries: { retry: false } } }));
  return (
    <SettingsContext value={settings}>
      <WagmiProvider config={wagmi}>
        <QueryClientProvider client={queries}>{children}</QueryClientProvider>
      </WagmiProvider>
    </SettingsContext>
  );
}
