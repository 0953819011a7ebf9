// What the exchange's pages share.
import { bugs, contracts } from "/deployment.js";
import { allowance, call, send } from "/kit.js";

export const has = (bug) => bugs.includes(bug);
export const now = () => Math.floor(Date.now() / 1000);
export const reserves = (...tokens) => Promise.all(tokens.map(({ address }) => call(address, "balanceOf(address)", contracts.pair)));

/** USDT takes a new allowance only once the old one is zero. */
export async function allow(token, spender, amount) {
  const allowed = await allowance(token, spender);
  if (allowed >= amount) return;
  if (allowed && !has("allowance-not-reset")) await send(token.address, "approve(address,uint256)", [spender, 0]);
  await send(token.address, "approve(address,uint256)", [spender, amount]);
}
