/**
 * The bugs that PERPS_BUGS plants, most named after the web3sentinel rule that should catch them.
 * Search for `useBug("name")` to find one. They are spread out so that none hides another.
 */
export const BUGS = {
  "negative-amount": "The deposit form drops a minus sign, so -5 deposits 5.",
  "over-balance": "The order form does not compare the collateral with the wallet's balance.",
  "malformed-amount": "The order form guesses at bad collateral: 1.2.3 becomes 1.2, and abc becomes 1.",
  "amount-mismatch": "The withdraw form sends cents, though USDC has six decimals.",
  "unlimited-approval": "The deposit form approves an unlimited amount without saying so.",
  "no-slippage-limit": "Market orders have no slippage setting and accept any price.",
  "no-preview": "The order form shows no size, fee or liquidation price.",
  "action-hangs": "The limit order form's buttons wait forever, with no feedback.",
  "double-submit": "The deposit form stays enabled while a request is pending.",
  "rejection-unhandled": "The market order form stays busy after the wallet rejects a request.",
  "false-success": "The deposit form reports success after a revert or a wallet error.",
  "stale-value": "The vault's “Your deposit” is read once and never refreshed.",
  "account-change-ignored": "The header keeps showing the first account.",
  "wrong-chain-unguarded": "Transactions are sent on whichever chain the wallet is on.",
  "connection-lost": "The Pro mode switch disconnects the wallet.",
  "broken-value": "The vault's “Your share” divides by a formatted string and shows NaN%.",
  "internal-id-label": "The leverage slider is named slider-ex-2.",
  "page-error": "The portfolio calls an analytics script that was never loaded.",
  "failed-request": "The portfolio reports its page view to an endpoint that no longer exists.",
  accessibility: "The market's logo has no text alternative.",
  contrast: "The vault's introduction is too faint to read.",
  "sideways-overflow": "The portfolio's figures have a fixed width, so a phone scrolls sideways.",
  "wrong-pnl": "A position's PnL leaves out the leverage.",
  "wrong-liquidation-price": "A position's liquidation price leaves out the maintenance margin.",
  "hidden-fee": "A market order takes 1% more collateral than was typed, and does not say so.",
} as const;

export type Bug = keyof typeof BUGS;

/** Reads PERPS_BUGS: "all", or names separated by commas. */
export function parseBugs(setting = ""): Bug[] {
  const known = Object.keys(BUGS) as Bug[];
  const names = setting.split(/[\s,]+/).filter(Boolean);
  const unknown = names.find((name) => name !== "all" && !Object.hasOwn(BUGS, name));
  if (unknown) throw new Error(`PERPS_BUGS has no bug "${unknown}". Use "all" or any of: ${known.join(", ")}.`);
  return known.filter((bug) => names.includes("all") || names.includes(bug));
}
