import { usePositions } from "@/hooks/useChainData";
import type { OrderTermsInput, SlippageInput } from "@/hooks/useOrderTerms";
import { useBug } from "@/hooks/useSettings";
import { formatPrice, formatUsdc } from "@/lib/format";
import { combine, liquidationPrice, newPosition, tradeFee } from "@/lib/market";
import { Figures } from "../ui/Figures";

interface Props {
  terms: OrderTermsInput;
  entryPrice: bigint | undefined;
  slippage?: SlippageInput;
}

export function OrderPreview({ terms: { isLong, collateral, leverage }, entryPrice, slippage }: Props) {
  const held = usePositions()?.find((position) => position.isLong === isLong);
  if (useBug("no-preview")) return null;

  const size = collateral.value && collateral.value * leverage;
  const added =
    collateral.value && entryPrice ? newPosition(isLong, collateral.value, leverage, entryPrice) : undefined;
  return (
    <Figures
      layout="rows"
      figures={{
        "Position size": formatUsdc(size),
        "Entry price": formatPrice(entryPrice),
        ...(slippage && !slippage.isUnlimited && { "Worst price": formatPrice(slippage.worstPrice) }),
        "Liquidation price": formatPrice(added && liquidationPrice(held ? combine(held, added) : added)),
        Fee: formatUsdc(size && tradeFee(size)),
      }}
    />
  );
}
