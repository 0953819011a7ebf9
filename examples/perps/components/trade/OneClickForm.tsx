import { useAction } from "@/hooks/useAction";
import type { useAgent } from "@/hooks/useAgent";
import { useMarkPrice } from "@/hooks/useChainData";
import { useOrderTerms, useSlippage } from "@/hooks/useOrderTerms";
import { useWallet } from "@/hooks/useWallet";
import { formatPrice, formatUsdc } from "@/lib/format";
import { submitOrder, type VenueReply } from "@/lib/venue";
import { Form } from "../ui/Form";
import { OrderFields } from "./OrderFields";
import { OrderPreview } from "./OrderPreview";

export function OneClickForm({ venueUrl, agent, approveAgent }: { venueUrl: string } & ReturnType<typeof useAgent>) {
  const { isReady } = useWallet();
  const markPrice = useMarkPrice();
  const terms = useOrderTerms();
  const slippage = useSlippage(terms.isLong);
  const action = useAction();

  if (!agent) {
    const enable = () =>
      action.run(async (progress) => {
        progress("Confirm in your wallet…");
        await approveAgent();
        return "One-click trading enabled.";
      });
    return (
      <Form label="One-click order" action={action} onSubmit={enable}>
        <p className="muted">
          Sign once to approve a trading key that stays in this page. For a day, or until you leave, it sends your
          orders to the venue with no wallet prompt and no gas.
        </p>
        <button type="submit" className="primary" disabled={!isReady}>
          Enable one-click trading
        </button>
      </Form>
    );
  }

  const { isLong, leverage } = terms;
  const collateral = terms.collateral.value;
  const acceptablePrice = slippage.worstPrice;
  const isValid = isReady && collateral !== undefined && acceptablePrice !== undefined;

  const send = () =>
    isValid &&
    action.run(async (progress) => {
      progress("Sending the order…");
      const reply = await submitOrder(venueUrl, agent, { isLong, collateral, leverage, acceptablePrice });
      if (reply.status === "rejected") throw new Error(`Order rejected. ${reply.reason ?? "No reason was given."}`);
      terms.collateral.setText("");
      return describeAccepted(reply, collateral * leverage);
    });

  return (
    <Form label="One-click order" action={action} onSubmit={send}>
      <OrderFields terms={terms} slippage={slippage} />
      <OrderPreview terms={terms} entryPrice={markPrice} slippage={slippage} />
      <button type="submit" className="primary" disabled={!isValid}>
        Place order
      </button>
    </Form>
  );
}

function describeAccepted(reply: Exclude<VenueReply, { status: "rejected" }>, size: bigint): string {
  if (reply.status === "acknowledged") return `Order acknowledged: ${formatUsdc(size)} is waiting for a fill.`;
  const atPrice = reply.price ? ` at ${formatPrice(reply.price)}` : "";
  return reply.status === "filled"
    ? `Order filled: ${formatUsdc(reply.filledSize ?? size)}${atPrice}.`
    : `Order partly filled: ${formatUsdc(reply.filledSize)} of ${formatUsdc(size)}${atPrice}.`;
}
