import { useQuery, useQueryClient } from "@tanstack/react-query";
import type { Address } from "viem";
import { createSiweMessage } from "viem/siwe";
import { useSignMessage } from "wagmi";
import { api } from "@/lib/api";
import { useAction } from "./useAction";
import { useSettings } from "./useSettings";
import { useWallet } from "./useWallet";

interface Session {
  address: Address | null;
}

const queryKey = ["session"];

/** Sign-in with Ethereum. A session counts only while its account is the connected one. */
export function useSession() {
  const { address } = useWallet();
  const { chainId } = useSettings();
  const queries = useQueryClient();
  const signMessage = useSignMessage();
  const { run, isBusy, status } = useAction();
  const { data: session } = useQuery({ queryKey, queryFn: () => api<Session>("auth/session") });

  const signIn = (account: Address) =>
    run(async (progress) => {
      progress("Confirm in your wallet…");
      const { nonce } = await api<{ nonce: string }>("auth/nonce");
      const message = createSiweMessage({
        address: account,
        chainId,
        domain: location.host,
        nonce,
        statement: "Sign in to Perps to see your order history.",
        uri: location.origin,
        version: "1",
      });
      const signature = await signMessage.mutateAsync({ message });
      queries.setQueryData(queryKey, await api<Session>("auth/session", "POST", { message, signature }));
      return "Signed in.";
    });

  const signOut = () =>
    run(async (progress) => {
      progress("Signing out…");
      queries.setQueryData(queryKey, await api<Session>("auth/session", "DELETE"));
      return "Signed out.";
    });

  return { isSignedIn: address !== undefined && session?.address === address, signIn, signOut, isBusy, status };
}
