import { formatUnits, parseAbi } from "viem";
import { chain, readDeployment } from "./chain.mjs";

/** @typedef {{ market: string, price: string, time: number }} Tick */

const oracleAbi = parseAbi(["function price() view returns (uint256)"]);
const MAX_WOBBLE = 0.0003;

/**
 * The index price: the oracle's, plus a wobble that makes it tick without any transaction.
 * @returns {Promise<Tick>}
 */
export async function currentTick() {
  const address = readDeployment().contracts.oracle;
  const oraclePrice = await chain.readContract({ address, abi: oracleAbi, functionName: "price" });
  const time = Date.now();
  const price = Number(formatUnits(oraclePrice, 8)) * (1 + MAX_WOBBLE * wobble(time / 1000));
  return { market: "ETH-USD", price: price.toFixed(2), time };
}

/**
 * Between -1 and 1. It depends on time alone, so the WebSocket and the HTTP endpoint agree.
 * @param {number} seconds
 */
function wobble(seconds) {
  return 0.5 * Math.sin(seconds / 7) + 0.3 * Math.sin(seconds / 1.9) + 0.2 * Math.sin(seconds * 1.7);
}
