// Deploys a fresh market, then serves the built page with that deployment's settings.
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { ContractFactory, JsonRpcProvider } from "ethers";

const { RPC_URL = "http://127.0.0.1:8545", PORT = "3000", BUGS = "" } = process.env;

function chosenBugs() {
  const known = JSON.parse(readFileSync("bugs.json")).map((bug) => bug.rule);
  if (BUGS === "all") return known;
  const names = BUGS.split(/[\s,]+/).filter(Boolean);
  const unknown = names.filter((name) => !known.includes(name));
  if (unknown.length) throw new Error(`BUGS names what bugs.json lacks: ${unknown.join(", ")}`);
  return names;
}

async function deploy() {
  const node = new JsonRpcProvider(RPC_URL, undefined, { cacheTimeout: -1 });
  const { abi, bytecode } = JSON.parse(readFileSync("dist/Market.json"));
  const market = await new ContractFactory(abi, bytecode, await node.getSigner(0)).deploy();
  await market.waitForDeployment();
  return {
    chainId: Number((await node.getNetwork()).chainId),
    addresses: { market: market.target, gold: await market.gold(), euro: await market.euro() },
  };
}

const settings = { rpcUrl: RPC_URL, bugs: chosenBugs(), ...(await deploy()) };
const files = new Map([
  ["/", ["text/html", readFileSync("dist/index.html")]],
  ["/main.js", ["text/javascript", readFileSync("dist/main.js")]],
  ["/style.css", ["text/css", readFileSync("dist/style.css")]],
  ["/settings.js", ["text/javascript", `window.settings = ${JSON.stringify(settings)};`]],
  ["/api/notice", ["text/plain", "This is a test market. Its tokens have no value."]],
]);

createServer((request, response) => {
  const file = files.get(request.url.split("?")[0]);
  const [type, body] = file ?? ["text/plain", "Not found"];
  response.writeHead(file ? 200 : 404, { "content-type": `${type}; charset=utf-8` }).end(body);
}).listen(Number(PORT), "127.0.0.1", () => console.log(`Hearth is on http://127.0.0.1:${PORT}`));
