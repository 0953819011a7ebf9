import { useContracts, useMarkPrice } from "@/hooks/useChainData";
import { useOrderTerms, useSlippage } from "@/hooks/useOrderTerms";
import { useBug } from "@/hooks/useSettings";
import { useTransaction } from "@/hooks/useTransaction";
import { SpendForm } from "../SpendForm";
import { OrderFields } from "./OrderFields";
import { OrderPreview } from "./OrderPreview";

export function MarketOrderForm() {
  const { exchange } = useContracts();
  const markPrice = useMarkPrice();
  const terms = useOrderTerms();
  const slippage = useSlippage(terms.isLong);
  const transaction = useTransaction({ ignoresRejection: useBug("rejection-unhandled") });

  async function open(collateral: bigint, worstPrice: bigint) {
    const args = [terms.isLong, collateral, terms.leverage, worstPrice] as const;
    const isOpen = await transaction.send({ ...exchange, functionName: "openPosition", args }, "Position opened.");
    if (isOpen) terms.collateral.setText("");
  }

  const typed = terms.collateral.value;
  const amount = useBug("hidden-fee") && typed ? typed + typed / 100n : typed;
  const { worstPrice } = slippage;
  return (
    <SpendForm
      label="Market order"
      submitLabel="Open position"
      spender={exchange.address}
      spend={amount && worstPrice !== undefined ? { amount, submit: () => open(amount, worstPrice) } : undefined}
      transaction={transaction}
    >
      <OrderFields terms={terms} slippage={slippage} />
      <OrderPreview terms={terms} entryPrice={markPrice} slippage={slippage} />
    </SpendForm>
  );
}
