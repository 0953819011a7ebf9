"use client";

import { useQuery } from "@tanstack/react-query";
import { polled } from "@/hooks/useChainData";
import { useSession } from "@/hooks/useSession";
import { useWallet } from "@/hooks/useWallet";
import { api } from "@/lib/api";
import { formatPrice, formatUsdc } from "@/lib/format";
import type { Order } from "@/server/orders";
import { Card } from "../ui/Card";
import { Pnl, Side } from "../ui/Signed";
import { StatusMessage } from "../ui/StatusMessage";
import { Table } from "../ui/Table";
import { EmptyState } from "../wallet/EmptyState";

const ACTIONS = { open: "Opened", close: "Closed", liquidation: "Liquidated" };

export function OrderHistory() {
  const { isSignedIn } = useSession();
  return (
    <Card title="Order history">
      {isSignedIn ? <Orders /> : <p className="empty">Sign in with your wallet to see your order history.</p>}
    </Card>
  );
}

function Orders() {
  const { address } = useWallet();
  const { data, error } = useQuery({
    queryKey: ["orders", address],
    queryFn: () => api<{ orders: Order[] }>("orders"),
    ...polled(),
  });
  if (error) return <StatusMessage status={{ kind: "error", message: error.message }} />;
  if (!data?.orders.length) return <EmptyState things="past orders" isLoading={!data} />;
  return (
    <Table
      label="Order history"
      columns={["Event", "Side", "Size", "Price", "PnL"]}
      rows={data.orders.map(({ id, action, side, size, price, pnl }) => ({
        key: id,
        cells: [
          ACTIONS[action],
          <Side isLong={side === "long"} />,
          formatUsdc(size),
          formatPrice(price),
          <Pnl value={pnl ?? undefined} />,
        ],
      }))}
    />
  );
}
