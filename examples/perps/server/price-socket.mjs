import { WebSocketServer } from "ws";
import { currentTick } from "./price.mjs";

const TICK_MS = 1000;

/**
 * Sends a tick to each client of /ws/price as it connects, and then every second.
 * @param {import("node:http").Server} server
 */
export function servePriceSocket(server) {
  const sockets = new WebSocketServer({ noServer: true });

  server.on("upgrade", (request, socket, head) => {
    if (request.url !== "/ws/price") return; // Next has its own listener for the rest.
    sockets.handleUpgrade(request, socket, head, (client) => {
      client.on("error", () => client.terminate());
      void sendTick([client]);
    });
  });

  setInterval(() => sockets.clients.size > 0 && sendTick(sockets.clients), TICK_MS);
}

/** @param {Iterable<import("ws").WebSocket>} clients */
async function sendTick(clients) {
  // With the node down there is nothing true to send, and the page marks its price as stale.
  const tick = await currentTick().catch(() => undefined);
  if (tick) for (const client of clients) client.send(JSON.stringify(tick));
}
