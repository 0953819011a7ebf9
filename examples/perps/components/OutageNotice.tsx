"use client";

import { useIsChainUnreadable } from "@/hooks/useChainData";

export function OutageNotice() {
  if (!useIsChainUnreadable()) return null;
  return (
    <p className="notice warning" role="alert">
      The chain cannot be read, so figures may be missing or out of date. Retrying…
    </p>
  );
}
