// The exchange's arithmetic. It mirrors PerpExchange.sol, whose views tests compare with the screen.
import { maxUint256 } from "viem";

export const MARKET = "ETH-USD";
export const USDC_DECIMALS = 6;
export const PRICE_DECIMALS = 8;
export const MAX_LEVERAGE = 20;
export const FEE_BPS = 10n;
export const MAINTENANCE_MARGIN_BPS = 100n;
export const DEFAULT_SLIPPAGE_BPS = 50n;
const BPS = 10_000n;

export interface Position {
  isLong: boolean;
  size: bigint;
  collateral: bigint;
  entryPrice: bigint;
}

export function tradeFee(size: bigint): bigint {
  return (size * FEE_BPS) / BPS;
}

export function newPosition(isLong: boolean, collateral: bigint, leverage: bigint, entryPrice: bigint): Position {
  const size = collateral * leverage;
  return { isLong, size, collateral: collateral - tradeFee(size), entryPrice };
}

/** What `held` becomes when `added` is opened on the same side. */
export function combine(held: Position, added: Position): Position {
  const size = held.size + added.size;
  const entryPrice =
    (size * held.entryPrice * added.entryPrice) / (held.size * added.entryPrice + added.size * held.entryPrice);
  return { isLong: held.isLong, size, collateral: held.collateral + added.collateral, entryPrice };
}

export function unrealizedPnl({ isLong, size, entryPrice }: Position, price: bigint): bigint {
  const longPnl = (size * (price - entryPrice)) / entryPrice;
  return isLong ? longPnl : -longPnl;
}

export function liquidationPrice({ isLong, size, collateral, entryPrice }: Position, maintenanceBps = MAINTENANCE_MARGIN_BPS): bigint {
  const cushion = collateral - (size * maintenanceBps) / BPS;
  const move = (entryPrice * cushion) / size;
  return isLong ? entryPrice - move : entryPrice + move;
}

/** The worst price to trade at. Opening a long and closing a short are buys. */
export function acceptablePrice(isBuy: boolean, price: bigint, slippageBps: bigint | "unlimited"): bigint {
  if (slippageBps === "unlimited") return isBuy ? maxUint256 : 0n;
  return (price * (isBuy ? BPS + slippageBps : BPS - slippageBps)) / BPS;
}
