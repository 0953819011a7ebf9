"use client";

import { useContracts, useMarkPrice, usePositions } from "@/hooks/useChainData";
import { useBug } from "@/hooks/useSettings";
import { useTransaction } from "@/hooks/useTransaction";
import { formatBps, formatPrice, formatUsdc } from "@/lib/format";
import { acceptablePrice, DEFAULT_SLIPPAGE_BPS, liquidationPrice, unrealizedPnl } from "@/lib/market";
import { Card } from "../ui/Card";
import { Pnl, Side } from "../ui/Signed";
import { StatusMessage } from "../ui/StatusMessage";
import { Table } from "../ui/Table";
import { EmptyState } from "../wallet/EmptyState";

export function Positions() {
  const { exchange } = useContracts();
  const positions = usePositions();
  const markPrice = useMarkPrice();
  const { send, canSend, status } = useTransaction();
  const slippage = useBug("no-slippage-limit") ? "unlimited" : DEFAULT_SLIPPAGE_BPS;
  const maintenanceBps = useBug("wrong-liquidation-price") ? 0n : undefined;
  const omitsLeverage = useBug("wrong-pnl");

  function close(isLong: boolean, price: bigint) {
    const args = [isLong, acceptablePrice(!isLong, price, slippage)] as const;
    send({ ...exchange, functionName: "closePosition", args }, "Position closed.");
  }

  return (
    <Card title="Positions">
      {positions?.length && markPrice ? (
        <>
          <Table
            label="Positions"
            columns={["Side", "Size", "Margin", "Entry price", "Liquidation price", "PnL", "Action"]}
            rows={positions.map((position) => ({
              key: String(position.isLong),
              cells: [
                <Side isLong={position.isLong} />,
                formatUsdc(position.size),
                formatUsdc(position.collateral),
                formatPrice(position.entryPrice),
                formatPrice(liquidationPrice(position, maintenanceBps)),
                <Pnl value={unrealizedPnl(omitsLeverage ? { ...position, size: position.collateral } : position, markPrice)} />,
                <button type="button" disabled={!canSend} onClick={() => close(position.isLong, markPrice)}>
                  Close {position.isLong ? "long" : "short"}
                </button>,
              ],
            }))}
          />
          {slippage !== "unlimited" && (
            <p className="muted">Positions close at the mark price, with at most {formatBps(slippage)} slippage.</p>
          )}
        </>
      ) : (
        <EmptyState things="open positions" isLoading={!positions || !markPrice} />
      )}
      <StatusMessage status={status} />
    </Card>
  );
}
