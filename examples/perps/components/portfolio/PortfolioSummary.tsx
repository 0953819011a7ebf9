"use client";

import { useLimitOrders, useMarkPrice, usePositions, useUsdcBalance, useVaultDeposit } from "@/hooks/useChainData";
import { useBug } from "@/hooks/useSettings";
import { formatUsdc } from "@/lib/format";
import { unrealizedPnl } from "@/lib/market";
import { Figures } from "../ui/Figures";
import { Pnl } from "../ui/Signed";

export function PortfolioSummary() {
  const positions = usePositions();
  const orders = useLimitOrders();
  const markPrice = useMarkPrice();
  const figures = {
    "Wallet balance": formatUsdc(useUsdcBalance()),
    "In positions": formatUsdc(positions?.reduce((sum, { collateral }) => sum + collateral, 0n)),
    "In open orders": formatUsdc(orders?.reduce((sum, { collateral }) => sum + collateral, 0n)),
    "In the vault": formatUsdc(useVaultDeposit()),
    "Unrealized PnL": (
      <Pnl value={markPrice && positions?.reduce((sum, position) => sum + unrealizedPnl(position, markPrice), 0n)} />
    ),
  };
  return (
    <section className="card" aria-label="Summary" style={useBug("sideways-overflow") ? { minWidth: 720 } : undefined}>
      <Figures layout="tiles" figures={figures} />
    </section>
  );
}
