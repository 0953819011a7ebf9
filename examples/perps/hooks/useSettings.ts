import { createContext, use } from "react";
import type { Bug } from "@/lib/bugs";
import type { Contracts } from "@/server/chain.mjs";

/** What the server reads from its environment and hands to the page. */
export interface Settings {
  rpcUrl: string;
  chainId: number;
  contracts: Contracts;
  venueUrl?: string;
  bugs: Bug[];
}

export const SettingsContext = createContext<Settings | null>(null);

export function useSettings(): Settings {
  const settings = use(SettingsContext);
  if (!settings) throw new Error("useSettings needs <Providers> above it.");
  return settings;
}

/** Whether this bug is planted. lib/bugs.ts describes each. */
export function useBug(bug: Bug): boolean {
  return useSettings().bugs.includes(bug);
}
