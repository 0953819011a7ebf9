"use client";

import { useContracts, useUsdcBalance } from "@/hooks/useChainData";
import { useTransaction } from "@/hooks/useTransaction";
import { formatUsdc } from "@/lib/format";
import { Figures } from "../ui/Figures";
import { StatusMessage } from "../ui/StatusMessage";

export function Faucet() {
  const { usdc } = useContracts();
  const balance = useUsdcBalance();
  const { send, canSend, status } = useTransaction();
  return (
    <section className="card stack" aria-label="Faucet">
      <div className="spread">
        <Figures layout="tiles" figures={{ "Wallet balance": formatUsdc(balance) }} />
        <button
          type="button"
          disabled={!canSend}
          onClick={() => send({ ...usdc, functionName: "faucet" }, "Test USDC received.")}
        >
          Get test USDC
        </button>
      </div>
      <StatusMessage status={status} />
    </section>
  );
}
