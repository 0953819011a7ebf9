// Deploys the exchange from the node's first unlocked account, and records the addresses.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { createWalletClient, getAddress, http, parseUnits } from "viem";
import { chain, checkChainId, deploymentFile, rpcUrl } from "../server/chain.mjs";

const ETH_PRICE = parseUnits("2000", 8);
const VAULT_SEED = parseUnits("10000000", 6);

const wallet = createWalletClient({ transport: http(rpcUrl) });
const chainId = await chain.getChainId();
checkChainId(chainId, "the node");
const [owner] = await wallet.getAddresses();
if (!owner) throw new Error("The node has no unlocked account. Point RPC_URL at anvil.");

const usdc = await deploy("TestUSDC", [VAULT_SEED]);
const oracle = await deploy("PriceOracle", [ETH_PRICE]);
const exchange = await deploy("PerpExchange", [usdc.address, oracle.address]);
const vault = await chain.readContract({ address: exchange.address, abi: exchange.abi, functionName: "vault" });

// The house's own money, from which the vault pays traders' profits.
const seed = { address: usdc.address, abi: usdc.abi, functionName: "transfer", args: [vault, VAULT_SEED] };
await mined(wallet.writeContract({ ...seed, account: owner, chain: null }));

const contracts = { usdc: usdc.address, oracle: oracle.address, exchange: exchange.address, vault };
mkdirSync(dirname(deploymentFile), { recursive: true });
writeFileSync(deploymentFile, `${JSON.stringify({ chainId, block: exchange.block, owner, contracts }, null, 2)}\n`);
console.log(`Deployed to chain ${chainId}. The addresses are in ${deploymentFile}.`);

async function deploy(name, args) {
  const artifact = new URL(`../../../anvil/out/${name}.json`, import.meta.url);
  if (!existsSync(artifact)) throw new Error(`${name} is not compiled. Run "npm run build" in anvil/.`);
  const { abi, bytecode } = JSON.parse(readFileSync(artifact, "utf8"));
  const receipt = await mined(
    wallet.deployContract({ abi, bytecode: bytecode.object, args, account: owner, chain: null }),
  );
  return { abi, address: getAddress(receipt.contractAddress), block: Number(receipt.blockNumber) };
}

async function mined(sending) {
  const receipt = await chain.waitForTransactionReceipt({ hash: await sending, checkReplacement: false });
  if (receipt.status !== "success") throw new Error(`Transaction ${receipt.transactionHash} reverted.`);
  return receipt;
}
