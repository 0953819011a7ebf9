// The app under test, in a process of its own. It prints its URL, and stops when stdin closes.

import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

const MODULES = 500;
const node = process.argv[2];
const page = readFileSync(new URL("page.html", import.meta.url));
const filler = Array.from({ length: 40 }, (_, n) => `export const step${n} = (value) => value * ${n} + 1;\n`).join("");
let callsToNode = 0;

/** Each imports up to eight more. */
function module(number) {
  const children = Array.from({ length: 8 }, (_, n) => number * 8 + n + 1).filter((child) => child < MODULES);
  return `${children.map((child) => `import "./${child}.js";\n`).join("")}${filler}window.loaded++;`;
}

async function answer(request) {
  if (request.url === "/") return ["text/html", page];
  if (request.url === "/modules/") {
    return ["text/html", '<script>loaded = 0</script><script type="module" src="0.js"></script>'];
  }
  if (request.url.startsWith("/modules/")) return ["text/javascript", module(parseInt(request.url.slice(9)))];
  if (request.url === "/calls") return ["application/json", String(callsToNode)];
  if (request.url !== "/node") return ["text/plain", ""];
  const body = await text(request);
  callsToNode += [JSON.parse(body)].flat().length;
  const reply = await fetch(node, { method: "POST", body, headers: { "Content-Type": "application/json" } });
  return ["application/json", await reply.text()];
}

const server = createServer(async (request, response) => {
  const [type, body] = await answer(request);
  // As a dev server does: a warm page asks again for every module, and is told that it has not changed.
  const headers = { "Content-Type": type, "Cache-Control": "no-cache", ETag: '"1"' };
  if (request.headers["if-none-match"]) response.writeHead(304, headers).end();
  else response.writeHead(200, { ...headers, "Content-Length": Buffer.byteLength(body) }).end(body);
});
server.listen(0, "127.0.0.1", () => console.log(JSON.stringify(`http://127.0.0.1:${server.address().port}`)));
process.stdin.resume().on("end", () => process.exit());
