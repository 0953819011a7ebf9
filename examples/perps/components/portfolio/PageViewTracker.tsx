"use client";

import { useEffect } from "react";
import { useBug } from "@/hooks/useSettings";

declare const analytics: { page(name: string): void };

/** Analytics that someone only half removed. It does nothing unless its bugs are planted. */
export function PageViewTracker() {
  const callsMissingScript = useBug("page-error");
  const callsRetiredEndpoint = useBug("failed-request");

  useEffect(() => {
    // Thrown from a timer, the error is uncaught but leaves the page standing.
    if (callsMissingScript) setTimeout(() => analytics.page("Portfolio"));
    if (callsRetiredEndpoint) void fetch("/api/v1/stats?page=portfolio");
  }, [callsMissingScript, callsRetiredEndpoint]);

  return null;
}
