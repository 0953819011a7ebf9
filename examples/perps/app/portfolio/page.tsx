import { OrderHistory } from "@/components/portfolio/OrderHistory";
import { PageViewTracker } from "@/components/portfolio/PageViewTracker";
import { PortfolioSummary } from "@/components/portfolio/PortfolioSummary";

export const metadata = { title: "Portfolio" };

export default function PortfolioPage() {
  return (
    <>
      <h1>Portfolio</h1>
      <PortfolioSummary />
      <OrderHistory />
      <PageViewTracker />
    </>
  );
}
