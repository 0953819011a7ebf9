import { type Address, formatUnits, type Hash } from "viem";
import { tradeEvents } from "@/lib/abi";
import { PRICE_DECIMALS, USDC_DECIMALS } from "@/lib/market";
import { chain, readDeployment } from "./chain.mjs";

/** Amounts are exact decimal strings, in USDC and USD. */
export interface Order {
  id: string;
  action: "open" | "close" | "liquidation";
  side: "long" | "short";
  size: string;
  price: string;
  pnl: string | null;
  transactionHash: Hash;
}

const ACTIONS = { PositionOpened: "open", PositionClosed: "close", PositionLiquidated: "liquidation" } as const;

/** Newest first. Built from the chain's logs each time, so it is still right after a rollback. */
export async function ordersOf(trader: Address): Promise<Order[]> {
  const { contracts, block } = readDeployment();
  const logs = await chain.getLogs({
    address: contracts.exchange,
    events: tradeEvents,
    fromBlock: BigInt(block),
    strict: true,
  });
  return logs
    .filter(({ args }) => args.trader === trader)
    .reverse()
    .map((log) => ({
      id: `${log.blockNumber}-${log.logIndex}`,
      action: ACTIONS[log.eventName],
      side: log.args.isLong ? "long" : "short",
      size: formatUnits(log.args.size, USDC_DECIMALS),
      price: formatUnits(log.args.price, PRICE_DECIMALS),
      pnl:
        log.eventName === "PositionOpened"
          ? null
          : formatUnits(log.eventName === "PositionClosed" ? log.args.pnl : -log.args.collateral, USDC_DECIMALS),
      transactionHash: log.transactionHash,
    }));
}
