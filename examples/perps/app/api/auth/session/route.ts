import { isHex } from "viem";
import { endSession, sessionAddress, startSession, verifySignIn } from "@/server/sessions";

export async function GET() {
  return Response.json({ address: (await sessionAddress()) ?? null });
}

export async function POST(request: Request) {
  const body = await request.json().catch(() => null);
  if (typeof body?.message !== "string" || !isHex(body.signature)) {
    return Response.json({ error: "Send a message and its signature." }, { status: 400 });
  }
  const address = await verifySignIn(body.message, body.signature, request.headers.get("host") ?? "unknown");
  if (!address) return Response.json({ error: "The signature was not accepted." }, { status: 401 });
  await startSession(address);
  return Response.json({ address });
}

export async function DELETE() {
  await endSession();
  return Response.json({ address: null });
}
