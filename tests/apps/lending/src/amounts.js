import { formatUnits, parseUnits } from "ethers";

export const GOLD = { symbol: "GLD", decimals: 18 };
export const EURO = { symbol: "EURH", decimals: 6 };

const german = new Intl.NumberFormat("de-DE", { minimumFractionDigits: 2, maximumFractionDigits: 2 });

export const money = (units, token) => `${german.format(formatUnits(units, token.decimals))} ${token.symbol}`;
export const percent = (ratio) => `${german.format(ratio * 100)} %`;

/** Reads what was typed, with a comma or a point before the decimals, as `{units}` or `{problem}`. */
export function parseAmount(text, token) {
  const typed = text.trim();
  if (typed.startsWith("-")) return { problem: "The amount has to be above zero." };
  if (/^[1-9]\d{0,2}\.\d{3}$/.test(typed)) return { problem: "Leave out the thousands separator." };
  const match = /^(\d{1,30})(?:[.,](\d+))?$/.exec(typed);
  if (!match) return { problem: "Write the amount like 1234,50." };
  const [, whole, fraction = "0"] = match;
  if (fraction.length > token.decimals) return { problem: `Use at most ${token.decimals} decimals.` };
  const units = parseUnits(`${whole}.${fraction}`, token.decimals);
  return units > 0n ? { units } : { problem: "The amount has to be above zero." };
}
