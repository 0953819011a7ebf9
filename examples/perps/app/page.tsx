import { Faucet } from "@/components/trade/Faucet";
import { LimitOrders } from "@/components/trade/LimitOrders";
import { Market } from "@/components/trade/Market";
import { OrderTicket } from "@/components/trade/OrderTicket";
import { Positions } from "@/components/trade/Positions";

export default function TradePage() {
  return (
    <div className="trade">
      <Market />
      <div className="stack ticket">
        <Faucet />
        <OrderTicket />
      </div>
      <div className="stack">
        <Positions />
        <LimitOrders />
      </div>
    </div>
  );
}
