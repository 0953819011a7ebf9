import { useState } from "react";
import { useConnect, useConnectors } from "wagmi";
import { describeError } from "@/lib/errors";
import { Dialog } from "../ui/Dialog";
import { StatusMessage } from "../ui/StatusMessage";

export function ConnectWallet() {
  const [isPicking, setIsPicking] = useState(false);
  return (
    <div className="account">
      <button type="button" className="primary" aria-haspopup="dialog" onClick={() => setIsPicking(true)}>
        Connect wallet
      </button>
      {isPicking && (
        <Dialog title="Choose a wallet" onClose={() => setIsPicking(false)}>
          <WalletList />
        </Dialog>
      )}
    </div>
  );
}

function WalletList() {
  const connectors = useConnectors();
  const connect = useConnect();
  if (connectors.length === 0) return <p className="muted">No wallet found. Install one, then reload this page.</p>;
  return (
    <>
      {connectors.map((connector) => (
        <button
          key={connector.uid}
          type="button"
          className="wallet"
          disabled={connect.isPending}
          onClick={() => connect.mutate({ connector })}
        >
          {connector.icon && <img src={connector.icon} alt="" width={28} height={28} />}
          {connector.name}
        </button>
      ))}
      {connect.isPending && <StatusMessage status={{ kind: "pending", message: "Confirm in your wallet…" }} />}
      {connect.error && <StatusMessage status={{ kind: "error", message: describeError(connect.error) }} />}
    </>
  );
}
