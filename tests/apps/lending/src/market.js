import { Contract, JsonRpcProvider, toQuantity } from "ethers";
import { ref, shallowRef, watch } from "vue";
import Market from "../dist/Market.json";
import Token from "../dist/Token.json";
import { addresses, chainId, rpcUrl } from "./settings.js";
import { account, askWallet, canSend } from "./wallet.js";

export const GOLD_PRICE = 60_000_000n;
const MAX_LOAN_PERCENT = 75n;
const ONE_GOLD = 10n ** 18n;
const NO_POSITION = { goldBalance: 0n, euroBalance: 0n, supplied: 0n, debt: 0n };

const node = new JsonRpcProvider(rpcUrl, chainId, { staticNetwork: true, cacheTimeout: -1, pollingInterval: 500 });
export const market = new Contract(addresses.market, Market.abi, node);
export const gold = new Contract(addresses.gold, Token.abi, node);
export const euro = new Contract(addresses.euro, Token.abi, node);

export const position = shallowRef(NO_POSITION);
export const debtAtConnection = ref(0n);
export const nodeIsDown = ref(false);

export const worth = (goldUnits) => (goldUnits * GOLD_PRICE) / ONE_GOLD;
export const borrowable = ({ supplied, debt }) => (worth(supplied) * MAX_LOAN_PERCENT) / 100n - debt;
export const withdrawable = (held) =>
  held.debt ? (borrowable(held) * 100n * ONE_GOLD) / (MAX_LOAN_PERCENT * GOLD_PRICE) : held.supplied;

async function readPosition(owner) {
  const [goldBalance, euroBalance, supplied, debt] = await Promise.all([
    gold.balanceOf(owner),
    euro.balanceOf(owner),
    market.supplied(owner),
    market.debt(owner),
  ]);
  return { goldBalance, euroBalance, supplied, debt };
}

let latestRead = 0;

async function refresh() {
  const read = ++latestRead;
  try {
    const held = account.value ? await readPosition(account.value) : NO_POSITION;
    if (read === latestRead) position.value = held;
    nodeIsDown.value = false;
  } catch {
    nodeIsDown.value = true;
  }
}

export function followMarket() {
  watch(account, async () => {
    position.value = NO_POSITION;
    await refresh();
    debtAtConnection.value = position.value.debt;
  });
  setInterval(refresh, 4000);
}

/** Calls a contract through the wallet, and resolves once the page shows the mined result. */
export async function send(method, ...args) {
  const call = { ...(await method.populateTransaction(...args)), from: account.value };
  const gas = await node.estimateGas(call);
  if (!canSend.value) throw new Error("Connect your wallet to the market's network first.");
  const start = await node.getBlockNumber();
  const hash = await askWallet("eth_sendTransaction", { ...call, gas: toQuantity(gas * 2n) });
  const receipt = await receiptOf(hash, start);
  await refresh();
  if (!receipt.status) throw new Error("The transaction was reverted.");
}

/** Follows a transaction that the wallet speeds up, and throws for one that it cancels. */
async function receiptOf(hash, start) {
  let sent;
  while (!(sent = await node.getTransaction(hash))) await new Promise((go) => setTimeout(go, 500));
  try {
    return await sent.replaceableTransaction(start).wait(1, 120_000);
  } catch (error) {
    if (error.cancelled) throw new Error("The transaction was cancelled.");
    if (!error.receipt) throw error;
    return error.receipt;
  }
}

/** Lets the market take `units` of a token, unless it already may. */
export async function allow(token, units, approved = units) {
  const allowance = await token.allowance(account.value, market.target);
  if (allowance < units) await send(token.approve, market.target, approved);
}
