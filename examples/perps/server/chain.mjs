// Where the chain and the contracts are. Read at run time, so that one build serves any chain.
import { readFileSync } from "node:fs";
import { createPublicClient, http } from "viem";

/**
 * @typedef {import("viem").Address} Address
 * @typedef {{ usdc: Address, oracle: Address, exchange: Address, vault: Address }} Contracts
 * @typedef {{ chainId: number, block: number, owner: Address, contracts: Contracts }} Deployment
 */

export const rpcUrl = process.env.RPC_URL || "http://127.0.0.1:8545";
export const deploymentFile = process.env.DEPLOYMENT_FILE || "deployment.json";

// No caching: a test may roll the chain back between any two reads.
export const chain = createPublicClient({ transport: http(rpcUrl), cacheTime: 0, pollingInterval: 50 });

/** @returns {Deployment} */
export function readDeployment() {
  try {
    return JSON.parse(readFileSync(/* turbopackIgnore: true */ deploymentFile, "utf8"));
  } catch (cause) {
    throw new Error(`Cannot read ${deploymentFile}. Run "npm run deploy" first.`, { cause });
  }
}

/**
 * @param {number} chainId
 * @param {string} source What reported that id, for the error message.
 */
export function checkChainId(chainId, source) {
  const expected = process.env.CHAIN_ID;
  if (expected && Number(expected) !== chainId) {
    throw new Error(`CHAIN_ID is ${expected}, but ${source} is on chain ${chainId}.`);
  }
}
