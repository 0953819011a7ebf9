import type { ReactNode } from "react";
import type { Status } from "@/hooks/useAction";
import { useWallet } from "@/hooks/useWallet";
import { StatusMessage } from "./StatusMessage";

interface Props {
  label: string;
  action: { isBusy: boolean; status: Status | undefined; dismiss: () => void };
  onSubmit: () => void;
  children: ReactNode;
}

/** A form that needs the wallet. It locks while its action runs, and shows the outcome until the next edit. */
export function Form({ label, action, onSubmit, children }: Props) {
  const { address, isWrongChain } = useWallet();
  return (
    <form
      className="stack"
      aria-label={label}
      onChange={action.dismiss}
      onSubmit={(event) => {
        event.preventDefault();
        onSubmit();
      }}
    >
      <fieldset className="stack" disabled={action.isBusy}>
        {children}
      </fieldset>
      {!address && <p className="muted">Connect a wallet to continue.</p>}
      {isWrongChain && <p className="muted">Switch network to continue.</p>}
      <StatusMessage status={action.status} />
    </form>
  );
}
