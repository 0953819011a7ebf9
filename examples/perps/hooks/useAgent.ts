import { useState } from "react";
import { generatePrivateKey, privateKeyToAccount } from "viem/accounts";
import { useSignTypedData } from "wagmi";
import { type Agent, approveAgentTypes } from "@/lib/venue";
import { useSettings } from "./useSettings";
import { useWallet } from "./useWallet";

const VALID_FOR_SECONDS = 24 * 60 * 60;

/** The connected account's one-click key. It is kept in memory only, so leaving the page discards it. */
export function useAgent() {
  const { address: trader } = useWallet();
  const { chainId, contracts } = useSettings();
  const signTypedData = useSignTypedData();
  const [agent, setAgent] = useState<Agent>();

  async function approveAgent() {
    if (!trader) return;
    const key = privateKeyToAccount(generatePrivateKey());
    const domain = { name: "Perps", version: "1", chainId, verifyingContract: contracts.exchange };
    const message = { agent: key.address, validUntil: BigInt(Math.floor(Date.now() / 1000) + VALID_FOR_SECONDS) };
    const signature = await signTypedData.mutateAsync({
      domain,
      types: approveAgentTypes,
      primaryType: "ApproveAgent",
      message,
    });
    setAgent({ trader, key, domain, approval: { ...message, signature } });
  }

  return { agent: agent?.trader === trader ? agent : undefined, approveAgent };
}
