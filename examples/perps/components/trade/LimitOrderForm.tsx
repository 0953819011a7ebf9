import { formatUnits, parseUnits } from "viem";
import { useAmount } from "@/hooks/useAmount";
import { useContracts, useMarkPrice } from "@/hooks/useChainData";
import { useOrderTerms } from "@/hooks/useOrderTerms";
import { useBug } from "@/hooks/useSettings";
import { useTransaction } from "@/hooks/useTransaction";
import { formatPrice } from "@/lib/format";
import { PRICE_DECIMALS } from "@/lib/market";
import { SpendForm } from "../SpendForm";
import { AmountField } from "../ui/AmountField";
import { OrderFields } from "./OrderFields";
import { OrderPreview } from "./OrderPreview";

const MAX_PRICE = parseUnits("1000000", PRICE_DECIMALS);

export function LimitOrderForm() {
  const { exchange } = useContracts();
  const markPrice = useMarkPrice();
  const terms = useOrderTerms();
  const limit = useAmount({
    initial: markPrice ? formatUnits(markPrice, PRICE_DECIMALS) : "",
    decimals: PRICE_DECIMALS,
    max: MAX_PRICE,
    tooHigh: `The price must be ${formatPrice(MAX_PRICE)} or less.`,
  });
  const transaction = useTransaction({ hangs: useBug("action-hangs") });

  async function place(collateral: bigint, limitPrice: bigint) {
    const args = [terms.isLong, collateral, terms.leverage, limitPrice] as const;
    const call = { ...exchange, functionName: "placeLimitOrder", args } as const;
    if (await transaction.send(call, "Limit order placed.")) terms.collateral.setText("");
  }

  const amount = terms.collateral.value;
  const limitPrice = limit.value;
  return (
    <SpendForm
      label="Limit order"
      submitLabel="Place limit order"
      spender={exchange.address}
      spend={amount && limitPrice ? { amount, submit: () => place(amount, limitPrice) } : undefined}
      transaction={transaction}
    >
      <OrderFields terms={terms} />
      <AmountField label="Limit price" unit="USD" input={limit} />
      <OrderPreview terms={terms} entryPrice={limitPrice} />
    </SpendForm>
  );
}
