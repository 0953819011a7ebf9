// Figures coloured by direction.
import { formatPnl } from "@/lib/format";

export function Pnl({ value }: { value: bigint | string | undefined }) {
  const sign = Number(value);
  return <span className={sign > 0 ? "up" : sign < 0 ? "down" : undefined}>{formatPnl(value)}</span>;
}

export function Side({ isLong }: { isLong: boolean }) {
  return <strong className={isLong ? "up" : "down"}>{isLong ? "Long" : "Short"}</strong>;
}
