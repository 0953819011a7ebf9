import { type Address, formatUnits } from "viem";
import { PRICE_DECIMALS, USDC_DECIMALS } from "./market";

/** Stands in for a figure that is loading, or that needs a wallet. */
export const NO_VALUE = "—";

const cents = { minimumFractionDigits: 2, maximumFractionDigits: 2 };
const plain = new Intl.NumberFormat("en-US", cents);
const signed = new Intl.NumberFormat("en-US", { ...cents, signDisplay: "exceptZero" });
const compact = new Intl.NumberFormat("en-US", { notation: "compact", maximumFractionDigits: 1 });

/** Base units from the chain, or a decimal string from an API. */
type Figure = bigint | string | undefined;

function formatter(style: Intl.NumberFormat, decimals: number, withUnit: (digits: string) => string) {
  return (figure: Figure) => {
    if (figure === undefined) return NO_VALUE;
    // Intl formats a decimal string exactly, where a Number would lose digits.
    const decimal = typeof figure === "bigint" ? formatUnits(figure, decimals) : figure;
    return withUnit(style.format(decimal as Intl.StringNumericLiteral));
  };
}

export const formatUsdc = formatter(plain, USDC_DECIMALS, (digits) => `${digits} USDC`);
export const formatPnl = formatter(signed, USDC_DECIMALS, (digits) => `${digits} USDC`);
export const formatCompactUsdc = formatter(compact, USDC_DECIMALS, (digits) => `${digits} USDC`);
export const formatPrice = formatter(plain, PRICE_DECIMALS, (digits) => `$${digits}`);
export const formatBps = formatter(plain, 2, (digits) => `${digits}%`);

export function shortAddress(address: Address): string {
  return `${address.slice(0, 6)}…${address.slice(-4)}`;
}
