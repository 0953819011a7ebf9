"use client";

import { useSwitchChain } from "wagmi";
import { useSettings } from "@/hooks/useSettings";
import { useWallet } from "@/hooks/useWallet";
import { describeError } from "@/lib/errors";

export function NetworkNotice() {
  const { chainId } = useSettings();
  const { isWrongChain } = useWallet();
  const switchChain = useSwitchChain();
  if (!isWrongChain) return null;
  return (
    <div className="notice warning spread" role="alert">
      <p>
        Wrong network. Perps runs on chain {chainId}. {switchChain.error && describeError(switchChain.error)}
      </p>
      <button type="button" disabled={switchChain.isPending} onClick={() => switchChain.mutate({ chainId })}>
        Switch network
      </button>
    </div>
  );
}
