// Sign-in with Ethereum. Sessions live in memory, so a restart signs everyone out.
import { cookies } from "next/headers";
import { type Address, type Hex, verifyMessage } from "viem";
import { generateSiweNonce, parseSiweMessage, validateSiweMessage } from "viem/siwe";
import { readDeployment } from "./chain.mjs";

const COOKIE = "perps_session";

// Next may load this module once per route, so the store hangs off the process.
const shared = globalThis as { perpsAuth?: { nonces: Set<string>; sessions: Map<string, Address> } };
const { nonces, sessions } = (shared.perpsAuth ??= { nonces: new Set(), sessions: new Map() });

export function issueNonce(): string {
  const nonce = generateSiweNonce();
  nonces.add(nonce);
  return nonce;
}

/** The signer, if the message is for this site and chain and its nonce is unused. */
export async function verifySignIn(message: string, signature: Hex, domain: string): Promise<Address | undefined> {
  const fields = parseSiweMessage(message);
  const { address, nonce, chainId } = fields;
  if (!address || !nonce || !nonces.delete(nonce)) return undefined;
  if (chainId !== readDeployment().chainId || !validateSiweMessage({ message: fields, domain })) return undefined;
  const isGenuine = await verifyMessage({ address, message, signature }).catch(() => false);
  return isGenuine ? address : undefined;
}

export async function startSession(address: Address): Promise<void> {
  const id = crypto.randomUUID();
  sessions.set(id, address);
  (await cookies()).set(COOKIE, id, { httpOnly: true, sameSite: "strict" });
}

export async function sessionAddress(): Promise<Address | undefined> {
  return sessions.get(await sessionId());
}

export async function endSession(): Promise<void> {
  sessions.delete(await sessionId());
  (await cookies()).delete(COOKIE);
}

async function sessionId(): Promise<string> {
  return (await cookies()).get(COOKIE)?.value ?? "";
}
