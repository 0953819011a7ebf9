// What the app reads from the chain. Each figure is undefined until it has loaded.
import type { Address } from "viem";
import { useReadContract } from "wagmi";
import { exchangeAbi, oracleAbi, usdcAbi, vaultAbi } from "@/lib/abi";
import type { Position } from "@/lib/market";
import { useSettings } from "./useSettings";
import { useWallet } from "./useWallet";

// Polled by time, not by block: anvil can change state without mining, and reuses block numbers after a rollback.
const POLL_MS = 2000;

export function useContracts() {
  const { usdc, oracle, exchange, vault } = useSettings().contracts;
  return {
    usdc: { address: usdc, abi: usdcAbi },
    oracle: { address: oracle, abi: oracleAbi },
    exchange: { address: exchange, abi: exchangeAbi },
    vault: { address: vault, abi: vaultAbi },
  };
}

/** The oracle's price, at which orders fill and positions are valued. */
export function useMarkPrice() {
  return useOracle().data;
}

/** Judged by the oracle, which can be read with no wallet. */
export function useIsChainUnreadable(): boolean {
  // Unlike `isError`, this holds steady while the next poll is in flight.
  const { errorUpdatedAt, dataUpdatedAt } = useOracle();
  return errorUpdatedAt > dataUpdatedAt;
}

export function useUsdcBalance() {
  const { usdc } = useContracts();
  const { address } = useWallet();
  const args = address && ([address] as const);
  return useReadContract({ ...usdc, functionName: "balanceOf", args, query: polled(!!args) }).data;
}

export function useAllowance(spender: Address) {
  const { usdc } = useContracts();
  const { address } = useWallet();
  const args = address && ([address, spender] as const);
  return useReadContract({ ...usdc, functionName: "allowance", args, query: polled(!!args) }).data;
}

export function usePositions(): Position[] | undefined {
  const long = usePosition(true);
  const short = usePosition(false);
  return long && short && [long, short].filter(({ size }) => size > 0n);
}

export function useLimitOrders() {
  const { exchange } = useContracts();
  const { address } = useWallet();
  const args = address && ([address] as const);
  return useReadContract({ ...exchange, functionName: "limitOrdersOf", args, query: polled(!!args) }).data;
}

export function useVaultDeposit() {
  const { vault } = useContracts();
  const { address } = useWallet();
  const args = address && ([address] as const);
  return useReadContract({ ...vault, functionName: "depositOf", args, query: polled(!!args) }).data;
}

export function useVaultAssets() {
  const { vault } = useContracts();
  return useReadContract({ ...vault, functionName: "totalAssets", query: polled() }).data;
}

function useOracle() {
  const { oracle } = useContracts();
  return useReadContract({ ...oracle, functionName: "price", query: polled() });
}

function usePosition(isLong: boolean): Position | undefined {
  const { exchange } = useContracts();
  const { address } = useWallet();
  const args = address && ([address, isLong] as const);
  const { data } = useReadContract({ ...exchange, functionName: "getPosition", args, query: polled(!!args) });
  return data && { ...data, isLong };
}

export function polled(enabled = true) {
  return { enabled, refetchInterval: POLL_MS };
}
