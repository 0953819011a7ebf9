// One-click trading: the wallet approves a key that the page holds, and that key signs orders
// for an off-chain venue. No transaction is involved.
import type { Address, Hex, PrivateKeyAccount } from "viem";
import { MARKET } from "./market";

export const approveAgentTypes = {
  ApproveAgent: [
    { name: "agent", type: "address" },
    { name: "validUntil", type: "uint64" },
  ],
} as const;

const orderTypes = {
  Order: [
    { name: "trader", type: "address" },
    { name: "market", type: "string" },
    { name: "isLong", type: "bool" },
    { name: "collateral", type: "uint256" },
    { name: "leverage", type: "uint256" },
    { name: "acceptablePrice", type: "uint256" },
    { name: "nonce", type: "uint64" },
  ],
} as const;

const TIMEOUT_MS = 15_000;

export interface Agent {
  trader: Address;
  key: PrivateKeyAccount;
  domain: { name: string; version: string; chainId: number; verifyingContract: Address };
  approval: { agent: Address; validUntil: bigint; signature: Hex };
}

export interface OrderTerms {
  isLong: boolean;
  collateral: bigint;
  leverage: bigint;
  acceptablePrice: bigint;
}

/** `filledSize` (USDC) and `price` (USD) are decimal strings. */
export type VenueReply =
  | { status: "acknowledged" }
  | { status: "filled" | "partially_filled"; filledSize?: string; price?: string }
  | { status: "rejected"; reason?: string };

export async function submitOrder(venueUrl: string, agent: Agent, terms: OrderTerms): Promise<VenueReply> {
  const { trader, key, domain, approval } = agent;
  const order = { trader, market: MARKET, ...terms, nonce: BigInt(Date.now()) };
  const signature = await key.signTypedData({ domain, types: orderTypes, primaryType: "Order", message: order });

  const response = await fetch(venueUrl, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ order, signature, approval }, (_, value) =>
      typeof value === "bigint" ? value.toString() : value,
    ),
    signal: AbortSignal.timeout(TIMEOUT_MS),
  }).catch((cause) => {
    throw new Error("Order failed. The venue could not be reached.", { cause });
  });

  const reply = await response.json().catch(() => null);
  if (reply?.status === "rejected") return reply;
  if (response.ok && ["acknowledged", "filled", "partially_filled"].includes(reply?.status)) return reply;
  throw new Error(`Order failed. The venue gave an unexpected answer (HTTP ${response.status}).`);
}
