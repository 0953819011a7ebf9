import { useConnection } from "wagmi";
import { useBug, useSettings } from "./useSettings";

export function useWallet() {
  const connection = useConnection();
  const { chainId } = useSettings();
  const ignoresChain = useBug("wrong-chain-unguarded");

  const address = connection.status === "connected" ? connection.address : undefined;
  const isWrongChain = address !== undefined && connection.chainId !== chainId && !ignoresChain;
  return {
    address,
    isWrongChain,
    isReady: address !== undefined && !isWrongChain,
    /** Given to wagmi, which refuses to send on any other chain. */
    requiredChainId: ignoresChain ? undefined : chainId,
  };
}
