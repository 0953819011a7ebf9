import { ordersOf } from "@/server/orders";
import { sessionAddress } from "@/server/sessions";

export async function GET() {
  const trader = await sessionAddress();
  if (!trader) return Response.json({ error: "Sign in first." }, { status: 401 });
  return Response.json({ orders: await ordersOf(trader) });
}
