"use client";

import { useContracts, useLimitOrders } from "@/hooks/useChainData";
import { useTransaction } from "@/hooks/useTransaction";
import { formatPrice, formatUsdc } from "@/lib/format";
import { Card } from "../ui/Card";
import { Side } from "../ui/Signed";
import { StatusMessage } from "../ui/StatusMessage";
import { Table } from "../ui/Table";
import { EmptyState } from "../wallet/EmptyState";

export function LimitOrders() {
  const { exchange } = useContracts();
  const orders = useLimitOrders();
  const { send, canSend, status } = useTransaction();
  const cancel = (id: bigint) =>
    send({ ...exchange, functionName: "cancelLimitOrder", args: [id] }, "Order cancelled.");

  return (
    <Card title="Open orders">
      {orders?.length ? (
        <Table
          label="Open orders"
          columns={["Side", "Size", "Margin", "Limit price", "Action"]}
          rows={orders.map(({ id, isLong, collateral, leverage, limitPrice }) => ({
            key: String(id),
            cells: [
              <Side isLong={isLong} />,
              formatUsdc(collateral * leverage),
              formatUsdc(collateral),
              formatPrice(limitPrice),
              <button type="button" disabled={!canSend} onClick={() => cancel(id)}>
                Cancel order
              </button>,
            ],
          }))}
        />
      ) : (
        <EmptyState things="open orders" isLoading={!orders} />
      )}
      <StatusMessage status={status} />
    </Card>
  );
}
