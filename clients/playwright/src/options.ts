import type { Amount } from "./api";

export interface WalletOptions {
  persona?: "metamask" | "rabby";
  account?: "plain" | "upgraded" | "safe" | "multisig" | "undeployed";
  /** "manual" holds every prompt in `wallet.held`. */
  approve?: "auto" | "manual";
  /** Start as a returning user, whom every site knows. */
  connected?: boolean;
  accounts?: number;
  /** An address to show without its key. */
  watch?: string;
  maySign?: string[];
}

/** Set them with `test.use({ web3sentinel: { … } })`, or under `use` in Playwright's config. */
export interface Options extends WalletOptions {
  /** The web3sentinel.toml whose app and chain to boot. By default, the one in the working directory. */
  config?: string | false;
  /** Start with the app open in `page`, connected and signed in. */
  signedIn?: boolean;
  /** The environment variable that holds the wallet's key. By default the key is fresh. */
  privateKeyEnv?: string;
  /** What each account is topped up to, by token. */
  fund?: Record<string, Amount>;
  fork?: string;
  forkBlock?: number;
  rpc?: string;
  anvil?: string;
  state?: string;
  chainId?: number;
  rollback?: boolean;
  /** The keys of the config's `[guard]`. */
  guard?: Record<string, unknown>;
}
