// Next and the price WebSocket on one port. "next start" cannot serve a WebSocket.
import { createServer } from "node:http";
import next from "next";
import { checkChainId, deploymentFile, readDeployment } from "./chain.mjs";
import { servePriceSocket } from "./price-socket.mjs";

const hostname = "127.0.0.1";
const port = Number(process.env.PORT || 3000);

checkChainId(readDeployment().chainId, deploymentFile);

const app = next({ hostname, port });
await app.prepare();

const server = createServer(app.getRequestHandler());
servePriceSocket(server);
server.listen(port, hostname, () => console.log(`Perps is ready on http://${hostname}:${port}`));
