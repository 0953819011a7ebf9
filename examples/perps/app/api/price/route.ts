import { currentTick } from "@/server/price.mjs";

export async function GET() {
  return Response.json(await currentTick());
}
