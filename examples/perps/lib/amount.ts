import { parseUnits } from "viem";

/** An empty field has neither a value nor an error. */
export interface Amount {
  value?: bigint;
  error?: string;
}

export interface AmountRules {
  decimals: number;
  max?: bigint;
  /** The message for an amount above `max`. */
  tooHigh: string;
}

const DECIMAL = /^-?(?:\d+\.?\d*|\.\d+)$/;

export function parseAmount(input: string, { decimals, max, tooHigh }: AmountRules): Amount {
  const text = input.trim();
  if (text === "") return {};
  if (!DECIMAL.test(text)) return { error: "Enter a valid number, using digits and one decimal point." };
  // parseUnits would round, and the wallet would be asked for another amount than was typed.
  const fraction = text.split(".")[1] ?? "";
  if (fraction.length > decimals) return { error: `Too many decimal places: use at most ${decimals}.` };

  const value = parseUnits(text, decimals);
  if (value <= 0n) return { error: "The amount must be greater than zero." };
  if (max !== undefined && value > max) return { error: tooHigh };
  return { value };
}
