import { useId } from "react";
import type { OrderTermsInput, SlippageInput } from "@/hooks/useOrderTerms";
import { useBug } from "@/hooks/useSettings";
import { MAX_LEVERAGE } from "@/lib/market";
import { AmountField } from "../ui/AmountField";

export function OrderFields({ terms, slippage }: { terms: OrderTermsInput; slippage?: SlippageInput }) {
  const sliderId = useId();
  const leaksId = useBug("internal-id-label");
  return (
    <>
      <div className="sides" role="radiogroup" aria-label="Side">
        <label className="long">
          <input type="radio" name="side" checked={terms.isLong} onChange={() => terms.setIsLong(true)} />
          Long
        </label>
        <label className="short">
          <input type="radio" name="side" checked={!terms.isLong} onChange={() => terms.setIsLong(false)} />
          Short
        </label>
      </div>
      <AmountField label="Collateral" unit="USDC" input={terms.collateral} available={terms.balance} />
      <div className="field">
        <div className="spread">
          <label htmlFor={sliderId}>Leverage</label>
          <strong>{terms.leverage}×</strong>
        </div>
        <input
          id={sliderId}
          type="range"
          min={1}
          max={MAX_LEVERAGE}
          value={Number(terms.leverage)}
          onChange={(event) => terms.setLeverage(BigInt(event.target.value))}
          aria-label={leaksId ? "slider-ex-2" : undefined}
        />
      </div>
      {slippage && !slippage.isUnlimited && (
        <AmountField label="Slippage tolerance" unit="%" input={slippage.tolerance} />
      )}
    </>
  );
}
