"use client";

import { useVaultAssets, useVaultDeposit } from "@/hooks/useChainData";
import { useFirstValue } from "@/hooks/useFirstValue";
import { useBug } from "@/hooks/useSettings";
import { formatBps, formatCompactUsdc, formatUsdc } from "@/lib/format";
import { Figures } from "../ui/Figures";

export function VaultSummary() {
  const assets = useVaultAssets();
  const deposit = useVaultDeposit();
  const firstDeposit = useFirstValue(deposit);

  const liquidity = formatCompactUsdc(assets);
  const shareBps = assets && deposit !== undefined ? (deposit * 10_000n) / assets : undefined;
  return (
    <section className="card stack" aria-label="Summary">
      <p className={useBug("contrast") ? "faint" : "muted"}>
        The vault takes the other side of every trade. Add USDC to deepen it, and take it back whenever you like.
      </p>
      <Figures
        layout="tiles"
        figures={{
          "Total liquidity": liquidity,
          "Your deposit": formatUsdc(useBug("stale-value") ? firstDeposit : deposit),
          "Your share": useBug("broken-value")
            ? `${(100 * Number(deposit)) / Number(liquidity)}%`
            : formatBps(shareBps),
        }}
      />
    </section>
  );
}
