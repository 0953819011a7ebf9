import { useState } from "react";
import { formatUnits } from "viem";
import { acceptablePrice, DEFAULT_SLIPPAGE_BPS, USDC_DECIMALS } from "@/lib/market";
import { useAmount } from "./useAmount";
import { useMarkPrice, useUsdcBalance } from "./useChainData";
import { useBug } from "./useSettings";

export type OrderTermsInput = ReturnType<typeof useOrderTerms>;
export type SlippageInput = ReturnType<typeof useSlippage>;

/** Side, collateral and leverage, which every kind of order has. */
export function useOrderTerms() {
  const balance = useUsdcBalance();
  const [isLong, setIsLong] = useState(true);
  const [leverage, setLeverage] = useState(5n);
  const collateral = useAmount({
    decimals: USDC_DECIMALS,
    max: useBug("over-balance") ? undefined : balance,
    tooHigh: "Insufficient balance: that is more USDC than you have.",
    clean: useBug("malformed-amount") ? guessNumber : undefined,
  });
  return { isLong, setIsLong, leverage, setLeverage, collateral, balance };
}

/** The tolerance as a percentage, and the worst price that it allows for opening this side. */
export function useSlippage(isLong: boolean) {
  const markPrice = useMarkPrice();
  const isUnlimited = useBug("no-slippage-limit");
  // A percentage with two decimals is a whole number of basis points.
  const tolerance = useAmount({
    initial: formatUnits(DEFAULT_SLIPPAGE_BPS, 2),
    decimals: 2,
    max: 500n,
    tooHigh: "Slippage must be 5% or less.",
  });
  const bps = isUnlimited ? "unlimited" : tolerance.value;
  const worstPrice = markPrice && bps ? acceptablePrice(isLong, markPrice, bps) : undefined;
  return { tolerance, worstPrice, isUnlimited };
}

function guessNumber(text: string): string {
  const number = parseFloat(text);
  return text && String(Number.isNaN(number) ? 1 : number);
}
