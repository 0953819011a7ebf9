import type { ReactNode } from "react";
import { type Address, maxUint256 } from "viem";
import { useAllowance, useContracts } from "@/hooks/useChainData";
import type { Transaction } from "@/hooks/useTransaction";
import { formatUsdc } from "@/lib/format";
import { Form } from "./ui/Form";

interface Props {
  label: string;
  submitLabel: string;
  spender: Address;
  /** What submitting spends and does. Undefined while the fields are incomplete or wrong. */
  spend: { amount: bigint; submit: () => void } | undefined;
  transaction: Transaction;
  approvesUnlimited?: boolean;
  children: ReactNode;
}

/** A form that spends USDC in two steps: approve exactly the amount, then submit. */
export function SpendForm({ label, submitLabel, spender, spend, transaction, approvesUnlimited, children }: Props) {
  const { usdc } = useContracts();
  const allowance = useAllowance(spender);
  const isValid = transaction.canSend && spend !== undefined && allowance !== undefined;
  const canApprove = isValid && allowance < spend.amount;
  const canSubmit = isValid && !canApprove;

  function approve(amount: bigint) {
    const args = [spender, approvesUnlimited ? maxUint256 : amount] as const;
    transaction.send({ ...usdc, functionName: "approve", args }, `Approved ${formatUsdc(amount)}.`);
  }

  function takeNextStep() {
    if (canSubmit) spend.submit();
    else if (canApprove) approve(spend.amount);
  }

  return (
    <Form label={label} action={transaction} onSubmit={takeNextStep}>
      {children}
      <div className="steps">
        {/* Enter presses the first submit button, so only the step that is due may be one. */}
        <button type={canApprove ? "submit" : "button"} className="primary" disabled={!canApprove}>
          Approve USDC
        </button>
        <button type="submit" className="primary" disabled={!canSubmit}>
          {submitLabel}
        </button>
      </div>
    </Form>
  );
}
