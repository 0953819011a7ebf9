"use client";

import { useAmount } from "@/hooks/useAmount";
import { useContracts, useUsdcBalance } from "@/hooks/useChainData";
import { useBug } from "@/hooks/useSettings";
import { useTransaction } from "@/hooks/useTransaction";
import { formatUsdc } from "@/lib/format";
import { USDC_DECIMALS } from "@/lib/market";
import { SpendForm } from "../SpendForm";
import { AmountField } from "../ui/AmountField";
import { Card } from "../ui/Card";
import { VaultPreview } from "./VaultPreview";

export function DepositForm() {
  const { vault } = useContracts();
  const balance = useUsdcBalance();
  const input = useAmount({
    decimals: USDC_DECIMALS,
    max: balance,
    tooHigh: "Insufficient balance: that is more USDC than you have.",
    clean: useBug("negative-amount") ? (text) => text.replace(/^-/, "") : undefined,
  });
  const transaction = useTransaction({
    allowsRepeats: useBug("double-submit"),
    ignoresFailure: useBug("false-success"),
  });

  async function deposit(amount: bigint) {
    const call = { ...vault, functionName: "deposit", args: [amount] } as const;
    if (await transaction.send(call, `Deposited ${formatUsdc(amount)} successfully.`)) input.setText("");
  }

  const amount = input.value;
  return (
    <Card title="Deposit">
      <SpendForm
        label="Deposit USDC"
        submitLabel="Deposit"
        spender={vault.address}
        spend={amount ? { amount, submit: () => deposit(amount) } : undefined}
        transaction={transaction}
        approvesUnlimited={useBug("unlimited-approval")}
      >
        <AmountField label="Deposit amount" unit="USDC" input={input} available={balance} />
        <VaultPreview change={amount} />
      </SpendForm>
    </Card>
  );
}
