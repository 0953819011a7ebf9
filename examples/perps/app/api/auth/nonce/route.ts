import { issueNonce } from "@/server/sessions";

export function GET() {
  return Response.json({ nonce: issueNonce() }, { headers: { "cache-control": "no-store" } });
}
