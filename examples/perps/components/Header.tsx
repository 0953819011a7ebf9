"use client";

import Link from "next/link";
import { usePathname } from "next/navigation";
import { useWallet } from "@/hooks/useWallet";
import { Account } from "./wallet/Account";
import { ConnectWallet } from "./wallet/ConnectWallet";

const ROUTES = { "/": "Trade", "/portfolio": "Portfolio", "/vault": "Vault" };

export function Header() {
  const pathname = usePathname();
  const { address } = useWallet();
  return (
    <header className="site-header">
      <span className="brand">
        <img src="/icon.svg" alt="" width={28} height={28} />
        Perps
      </span>
      <nav aria-label="Main">
        {Object.entries(ROUTES).map(([href, name]) => (
          <Link key={href} href={href} prefetch={false} aria-current={href === pathname ? "page" : undefined}>
            {name}
          </Link>
        ))}
      </nav>
      {address ? <Account address={address} /> : <ConnectWallet />}
    </header>
  );
}
