import { useUsdcBalance, useVaultDeposit } from "@/hooks/useChainData";
import { formatUsdc } from "@/lib/format";
import { Figures } from "../ui/Figures";

/** Both balances after `change` moves into the vault. A withdrawal is negative. */
export function VaultPreview({ change }: { change: bigint | undefined }) {
  const balance = useUsdcBalance();
  const deposit = useVaultDeposit();
  const isKnown = change !== undefined && balance !== undefined && deposit !== undefined;
  return (
    <Figures
      layout="rows"
      figures={{
        "In the vault afterwards": formatUsdc(isKnown ? deposit + change : undefined),
        "In your wallet afterwards": formatUsdc(isKnown ? balance - change : undefined),
      }}
    />
  );
}
