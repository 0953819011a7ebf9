import { useState } from "react";
import type { Address } from "viem";
import { useDisconnect } from "wagmi";
import { useFirstValue } from "@/hooks/useFirstValue";
import { useSession } from "@/hooks/useSession";
import { useBug } from "@/hooks/useSettings";
import { shortAddress } from "@/lib/format";
import { Dialog } from "../ui/Dialog";
import { StatusMessage } from "../ui/StatusMessage";

export function Account({ address }: { address: Address }) {
  const [isOpen, setIsOpen] = useState(false);
  const disconnect = useDisconnect();
  const { isSignedIn, signIn, signOut, isBusy, status } = useSession();
  const firstAddress = useFirstValue(address) ?? address;
  const shownAddress = useBug("account-change-ignored") ? firstAddress : address;

  return (
    <>
      <div className="account">
        <button type="button" disabled={isBusy} onClick={() => (isSignedIn ? signOut() : signIn(address))}>
          {isSignedIn ? "Sign out" : "Sign in"}
        </button>
        <button type="button" className="connected" aria-haspopup="dialog" onClick={() => setIsOpen(true)}>
          {shortAddress(shownAddress)}
        </button>
        {isOpen && (
          <Dialog title="Your wallet" onClose={() => setIsOpen(false)}>
            <code>{shownAddress}</code>
            <button type="button" onClick={() => disconnect.mutate()}>
              Disconnect
            </button>
          </Dialog>
        )}
      </div>
      {/* The button's new label already says that it worked. */}
      {status?.kind !== "success" && <StatusMessage status={status} />}
    </>
  );
}
