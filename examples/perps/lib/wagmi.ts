import { defineChain } from "viem";
import { createConfig, http } from "wagmi";

/** No connectors are listed, because wagmi finds wallets through EIP-6963. */
export function createWagmiConfig(chainId: number, rpcUrl: string) {
  const chain = defineChain({
    id: chainId,
    name: "Anvil",
    nativeCurrency: { name: "Ether", symbol: "ETH", decimals: 18 },
    rpcUrls: { default: { http: [rpcUrl] } },
  });
  return createConfig({
    chains: [chain],
    transports: { [chainId]: http(rpcUrl, { batch: true }) },
    batch: { multicall: false }, // A fresh anvil has no Multicall3.
    cacheTime: 0,
    pollingInterval: 200,
    ssr: true,
  });
}
