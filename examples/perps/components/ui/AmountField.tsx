import { useId } from "react";
import { formatUnits } from "viem";
import type { AmountInput } from "@/hooks/useAmount";
import { formatUsdc } from "@/lib/format";
import { USDC_DECIMALS } from "@/lib/market";

interface Props {
  label: string;
  unit: string;
  input: AmountInput;
  /** The USDC that can be spent, which adds a Max button. */
  available?: bigint;
}

export function AmountField({ label, unit, input, available }: Props) {
  const id = useId();
  const max = available ? formatUnits(available, USDC_DECIMALS) : undefined;
  return (
    <div className="field">
      <div className="spread">
        <label htmlFor={id}>{label}</label>
        {available !== undefined && <span className="muted">Available: {formatUsdc(available)}</span>}
      </div>
      <div className="input">
        <input
          id={id}
          inputMode="decimal"
          autoComplete="off"
          placeholder="0.00"
          value={input.text}
          onChange={(event) => input.setText(event.target.value)}
          aria-invalid={input.error !== undefined}
          aria-describedby={input.error ? `${id}-error` : `${id}-unit`}
        />
        <span id={`${id}-unit`} className="muted">
          {unit}
        </span>
        {max && (
          <button type="button" className="quiet" disabled={input.text === max} onClick={() => input.setText(max)}>
            Max
          </button>
        )}
      </div>
      {input.error && (
        <p id={`${id}-error`} className="down" role="alert">
          {input.error}
        </p>
      )}
    </div>
  );
}
