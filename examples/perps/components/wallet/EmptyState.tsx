import { useWallet } from "@/hooks/useWallet";

/** Says why a list of the wallet's things has nothing in it. */
export function EmptyState({ things, isLoading }: { things: string; isLoading: boolean }) {
  const { address } = useWallet();
  if (!address) return <p className="empty">Your {things} appear here once a wallet is connected.</p>;
  return <p className="empty">{isLoading ? "Loading…" : `No ${things}.`}</p>;
}
