"use client";

import { parseUnits } from "viem";
import { useAmount } from "@/hooks/useAmount";
import { useContracts, useVaultDeposit } from "@/hooks/useChainData";
import { useBug } from "@/hooks/useSettings";
import { useTransaction } from "@/hooks/useTransaction";
import { formatUsdc } from "@/lib/format";
import { USDC_DECIMALS } from "@/lib/market";
import { AmountField } from "../ui/AmountField";
import { Card } from "../ui/Card";
import { Form } from "../ui/Form";
import { VaultPreview } from "./VaultPreview";

export function WithdrawForm() {
  const { vault } = useContracts();
  const deposit = useVaultDeposit();
  const input = useAmount({
    decimals: USDC_DECIMALS,
    max: deposit,
    tooHigh: "Insufficient balance: that is more than you have in the vault.",
  });
  const transaction = useTransaction();
  const sendsCents = useBug("amount-mismatch");

  const amount = input.value;
  const isValid = transaction.canSend && deposit !== undefined && amount !== undefined;

  async function withdraw() {
    if (!isValid) return;
    const args = [sendsCents ? parseUnits(input.text.trim(), 2) : amount] as const;
    const call = { ...vault, functionName: "withdraw", args } as const;
    if (await transaction.send(call, `Withdrew ${formatUsdc(amount)} successfully.`)) input.setText("");
  }

  return (
    <Card title="Withdraw">
      <Form label="Withdraw USDC" action={transaction} onSubmit={withdraw}>
        <AmountField label="Withdraw amount" unit="USDC" input={input} available={deposit} />
        <VaultPreview change={amount && -amount} />
        <button type="submit" className="primary" disabled={!isValid}>
          Withdraw
        </button>
      </Form>
    </Card>
  );
}
