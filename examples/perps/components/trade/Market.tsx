"use client";

import { useState } from "react";
import { useDisconnect } from "wagmi";
import { useMarkPrice } from "@/hooks/useChainData";
import { usePriceFeed } from "@/hooks/usePriceFeed";
import { useBug } from "@/hooks/useSettings";
import { formatBps, formatPrice } from "@/lib/format";
import { FEE_BPS, MAINTENANCE_MARGIN_BPS, MARKET, MAX_LEVERAGE } from "@/lib/market";
import { Figures } from "../ui/Figures";
import { PriceChart } from "./PriceChart";

const PRO_FIGURES = {
  "Trading fee": formatBps(FEE_BPS),
  "Maintenance margin": formatBps(MAINTENANCE_MARGIN_BPS),
  "Highest leverage": `${MAX_LEVERAGE}×`,
};

export function Market() {
  const { ticks, isStale } = usePriceFeed();
  const markPrice = useMarkPrice();
  const [isPro, setIsPro] = useState(false);
  const disconnect = useDisconnect();
  const dropsWallet = useBug("connection-lost");
  const omitsAlt = useBug("accessibility");

  function toggleProMode() {
    setIsPro(!isPro);
    if (dropsWallet) disconnect.mutate();
  }

  return (
    <section className="card stack" aria-label="Market">
      <div className="spread">
        <h1 className="brand">
          <img src="/eth.svg" alt={omitsAlt ? undefined : ""} width={32} height={32} />
          {MARKET}
        </h1>
        <label className="switch">
          Pro mode
          <input type="checkbox" role="switch" checked={isPro} onChange={toggleProMode} />
        </label>
      </div>
      <Figures
        layout="tiles"
        figures={{
          "Index price": <span className={isStale ? "muted" : undefined}>{formatPrice(ticks.at(-1)?.price)}</span>,
          "Mark price": formatPrice(markPrice),
          Feed: isStale ? "Stale" : ticks.length > 0 ? <span className="up">Live</span> : "Connecting",
        }}
      />
      {isPro && <Figures layout="tiles" figures={PRO_FIGURES} />}
      {isStale && (
        <p className="notice warning" role="alert">
          The price feed is stale, so the index price may be out of date. Orders still fill at the mark price.
        </p>
      )}
      <PriceChart prices={ticks.map(({ price }) => Number(price))} />
    </section>
  );
}
