import { useEffect, useState } from "react";
import type { Tick } from "@/server/price.mjs";

const STALE_AFTER_MS = 5000;
const RECONNECT_MS = 1000;
const TICKS_KEPT = 60;

/** The last minute of index prices, oldest first. */
export function usePriceFeed() {
  const [ticks, setTicks] = useState<Tick[]>([]);
  const [isStale, setIsStale] = useState(false);

  useEffect(
    () =>
      subscribe((tick) =>
        // A feed that repeats its last tick has stopped just as much as a silent one.
        setTicks((kept) => (kept.at(-1)?.time === tick.time ? kept : [...kept, tick].slice(-TICKS_KEPT))),
      ),
    [],
  );

  // A timer, not the tick's timestamp, so that a page whose clock differs from the server's is unaffected.
  useEffect(() => {
    setIsStale(false);
    const timer = setTimeout(() => setIsStale(true), STALE_AFTER_MS);
    return () => clearTimeout(timer);
  }, [ticks]);

  return { ticks, isStale };
}

function subscribe(onTick: (tick: Tick) => void): () => void {
  let socket: WebSocket;
  let retry: ReturnType<typeof setTimeout>;

  function connect() {
    socket = new WebSocket(`${location.origin.replace(/^http/, "ws")}/ws/price`);
    socket.onmessage = ({ data }) => {
      const tick = parseTick(data);
      if (tick) onTick(tick);
    };
    socket.onclose = () => (retry = setTimeout(connect, RECONNECT_MS));
  }

  connect();
  return () => {
    clearTimeout(retry);
    socket.onclose = null;
    // Closing during the handshake makes the browser log a failure.
    if (socket.readyState === WebSocket.CONNECTING) socket.onopen = () => socket.close();
    else socket.close();
  };
}

function parseTick(data: string): Tick | undefined {
  try {
    const tick = JSON.parse(data);
    return Number(tick.price) > 0 ? tick : undefined;
  } catch {
    return undefined;
  }
}
