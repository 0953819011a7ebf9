"use client";

import { useAgent } from "@/hooks/useAgent";
import { useSettings } from "@/hooks/useSettings";
import { Tabs } from "../ui/Tabs";
import { LimitOrderForm } from "./LimitOrderForm";
import { MarketOrderForm } from "./MarketOrderForm";
import { OneClickForm } from "./OneClickForm";

export function OrderTicket() {
  const { venueUrl } = useSettings();
  const agentKey = useAgent(); // Held here, so that it survives a change of tab.
  return (
    <section className="card stack" aria-label="New order">
      <Tabs
        label="Order type"
        panels={{
          Market: <MarketOrderForm />,
          Limit: <LimitOrderForm />,
          ...(venueUrl && { "One-click": <OneClickForm venueUrl={venueUrl} {...agentKey} /> }),
        }}
      />
    </section>
  );
}
