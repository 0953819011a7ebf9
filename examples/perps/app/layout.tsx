import type { Metadata } from "next";
import type { ReactNode } from "react";
import { Header } from "@/components/Header";
import { OutageNotice } from "@/components/OutageNotice";
import { Providers } from "@/components/Providers";
import { NetworkNotice } from "@/components/wallet/NetworkNotice";
import { parseBugs } from "@/lib/bugs";
import { readDeployment, rpcUrl } from "@/server/chain.mjs";
import "./theme.css";
import "./layout.css";
import "./controls.css";

// The chain, the addresses and the bugs are only known at run time.
export const dynamic = "force-dynamic";

export const metadata: Metadata = {
  title: { default: "Trade · Perps", template: "%s · Perps" },
  description: "Trade ETH perpetuals with test USDC.",
};

export default function RootLayout({ children }: { children: ReactNode }) {
  const { chainId, contracts } = readDeployment();
  const { VENUE_URL: venueUrl, PERPS_BUGS } = process.env;
  return (
    <html lang="en">
      <body>
        <Providers settings={{ rpcUrl, chainId, contracts, venueUrl, bugs: parseBugs(PERPS_BUGS) }}>
          <Header />
          <main className="stack">
            <OutageNotice />
            <NetworkNotice />
            {children}
          </main>
        </Providers>
      </body>
    </html>
  );
}
