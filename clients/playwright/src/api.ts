// Generated from the Python API by `python -m web3sentinel.serve.declarations`. Do not edit it.
// A `timeout` is in milliseconds, as elsewhere in Playwright.
import type { Page } from "@playwright/test";

/** A bigint is in base units, and a string in human units. */
export type Amount = bigint | string;

export interface Wallet {
  /** The selected account's, checksummed. */
  readonly address: string;
  readonly addresses: Array<string>;
  readonly approve: Promise<"auto" | "manual">;
  setApprove(mode: "auto" | "manual"): Promise<void>;
  /** Replace the oldest pending transaction by a transfer of nothing to the account itself. */
  cancel(): Promise<WalletRequest>;
  readonly chainId: Promise<number>;
  /** Forget the mishaps that were arranged and have not happened. */
  clearFaults(): Promise<void>;
  /** As a multisig's second owner, sign the oldest request that waits for it. */
  cosign(): Promise<WalletRequest>;
  delayNext(seconds: number, options?: { when?: string | ((value: WalletRequest) => boolean) }): Promise<void>;
  /** Revoke every site's permission. */
  disconnect(): Promise<void>;
  /** The next transaction gets a hash, and is never mined. */
  dropNext(options?: { when?: string | ((value: WalletRequest) => boolean) }): Promise<void>;
  /** Change the next approval's cap, or the next transaction's gas limit or most wei for each gas. */
  editNext(options?: { cap?: Amount; gas?: number | bigint; maxFee?: number | bigint; when?: string | ((value: WalletRequest) => boolean) }): Promise<void>;
  /** Hold the next request, whatever `approve` is. The block's end waits `timeout` for it. */
  expectRequest(body: () => unknown): Promise<HeldRequest>;
  /** Hold the next request, whatever `approve` is. The block's end waits `timeout` for it. */
  expectRequest(when: string | ((value: WalletRequest) => boolean), body: () => unknown): Promise<HeldRequest>;
  /** Hold the next request, whatever `approve` is. The block's end waits `timeout` for it. */
  expectRequest(when: string | ((value: WalletRequest) => boolean), options: { timeout?: number }, body: () => unknown): Promise<HeldRequest>;
  failNext(options?: { when?: string | ((value: WalletRequest) => boolean); code?: number | bigint; message?: string }): Promise<void>;
  /** The requests that wait for an answer, oldest first. */
  readonly held: Promise<Array<HeldRequest>>;
  readonly isConnected: Promise<boolean>;
  /** Prompts wait until it is unlocked. */
  lock(): Promise<void>;
  permits(origin: string): Promise<boolean>;
  /** Keep the plain account, so that a batch of several calls gets 5750. */
  refuseUpgrades(refuse?: boolean): Promise<void>;
  rejectNext(options?: { when?: string | ((value: WalletRequest) => boolean) }): Promise<void>;
  /** With `wait`, returns once they are mined, unless the chain is slow to mine them. */
  releaseStalled(options?: { wait?: boolean }): Promise<void>;
  /** What pages have asked of it, oldest first. Plain reads are left out. */
  readonly requests: Promise<Array<WalletRequest>>;
  /** The next transaction is mined with status 0. */
  revertNext(options?: { when?: string | ((value: WalletRequest) => boolean) }): Promise<void>;
  /** Send the oldest pending transaction again, at a higher fee. */
  speedUp(): Promise<WalletRequest>;
  /** The next transaction gets a hash, and stays pending until `releaseStalled`. */
  stallNext(options?: { when?: string | ((value: WalletRequest) => boolean) }): Promise<void>;
  /** Select an account by address or index. An index past the last adds fresh, funded accounts. */
  switchAccount(account: number | bigint | string): Promise<void>;
  /** On a chain id that is not configured, the first chain answers reads, and sends are blocked. */
  switchChain(chain: number | bigint): Promise<void>;
  unlock(): Promise<void>;
}

export interface HeldRequest {
  readonly method: string;
  readonly params: any;
  readonly intent: Intent | null;
  /** Returns once the wallet has done what was asked, with the edits that `Wallet.edit_next` takes. */
  approve(options?: { cap?: Amount; gas?: number | bigint; maxFee?: number | bigint }): Promise<WalletRequest>;
  reject(): Promise<WalletRequest>;
}

export interface Anvil {
  readonly url: string;
  readonly chainId: number;
  readonly decoder: Decoder;
  /** The address that a known name or a token's symbol stands for. */
  address(name: string): Promise<string>;
  /** An amount with its token's address, symbol and decimals. `.raw` is in base units. */
  amount(amount: Amount, token?: string): Promise<TokenAmount>;
  /** In base units, of a token or of the chain's own currency. */
  balance(address: string, token?: string): Promise<bigint>;
  /** Read from a contract. `function` is a name from a known ABI, or a signature. */
  call(contract: string, fn: string, ...args: [...args: unknown[], options: { sender?: string }] | unknown[]): Promise<any>;
  clearOverrides(contract: string): Promise<void>;
  /** Set an address's balance of an ERC-20 token, or of "native". */
  deal(token: string, address: string, amount: Amount): Promise<void>;
  /** Take a pending transaction out of the pool. */
  drop(transactionHash: string): Promise<void>;
  /** Those of that name since the chain was started or attached to, oldest first. */
  events(event: string, options?: { contract?: string }): Promise<Array<Event>>;
  /** Add to an address's balance of the chain's own currency. */
  fund(address: string, amount: Amount): Promise<void>;
  /** Until the block ends, call `handler` with each such event that is mined. */
  keeper(event: string, handler: ((value: Event) => unknown), body: () => unknown): Promise<void>;
  /** Until the block ends, call `handler` with each such event that is mined. */
  keeper(event: string, handler: ((value: Event) => unknown), options: { contract?: string }, body: () => unknown): Promise<void>;
  mine(blocks?: number | bigint): Promise<void>;
  /** Move the clock forward, in seconds, and mine a block. With `page`, move its context's clock too. */
  moveTime(by: number | bigint, options?: { page?: any }): Promise<void>;
  /** Make a function answer `returns` to every caller: always, or only for these `arguments`. */
  override(contract: string, fn: string, options: { returns: any; arguments?: Array<any> }): Promise<void>;
  /** Transactions stay pending until `mine` or `resumeMining`. */
  pauseMining(): Promise<void>;
  /** Replace the latest blocks by empty ones, and one more. Their transactions are lost. */
  reorg(blocks?: number | bigint): Promise<void>;
  resumeMining(): Promise<void>;
  /** Call the node. A `RemoteChain` takes reads only. */
  rpc(method: string, ...args: unknown[]): Promise<any>;
  /** Write a file for `Anvil(state=path)`. Of a fork, it holds all that has been read or written. */
  saveState(path: string): Promise<void>;
  /** `amount` may be "unlimited". */
  setAllowance(token: string, owner: string, spender: string, amount: Amount): Promise<void>;
  /** What a transaction would do, with those overrides of the state. Null if the node cannot say. */
  simulate(transaction: Record<string, any>, options?: { block?: string; state?: Record<string, any> }): Promise<Effects | null>;
  /** Roll the chain back when the block ends. Snapshots nest. */
  snapshot(body: () => unknown): Promise<void>;
  /** Send a transaction as anyone, and wait for it. Null if mining is paused. A revert raises. */
  transact(contract: string, fn: string, ...args: [...args: unknown[], options: { sender: string; value?: Amount }]): Promise<Effects | null>;
}

export interface RemoteChain {
  readonly url: string;
  readonly chainId: number;
  readonly decoder: Decoder;
  /** The address that a known name or a token's symbol stands for. */
  address(name: string): Promise<string>;
  /** An amount with its token's address, symbol and decimals. `.raw` is in base units. */
  amount(amount: Amount, token?: string): Promise<TokenAmount>;
  /** In base units, of a token or of the chain's own currency. */
  balance(address: string, token?: string): Promise<bigint>;
  /** Read from a contract. `function` is a name from a known ABI, or a signature. */
  call(contract: string, fn: string, ...args: [...args: unknown[], options: { sender?: string }] | unknown[]): Promise<any>;
  /** Call the node. A `RemoteChain` takes reads only. */
  rpc(method: string, ...args: unknown[]): Promise<any>;
  /** What a transaction would do, with those overrides of the state. Null if the node cannot say. */
  simulate(transaction: Record<string, any>, options?: { block?: string; state?: Record<string, any> }): Promise<Effects | null>;
}

export interface Decoder {
  learnAbi(abi: Array<Record<string, any> | string>): Promise<void>;
  learnAddress(name: string, address: string): Promise<void>;
  /** Learn the ABIs and addresses in JSON files, given by name, folder or glob. */
  load(paths: string | Array<string>): Promise<void>;
}

export interface Market {
  /** Stand in for a venue: its writes are answered here, and its reads go on to it. `reply`, and each message of `then`, is JSON or a function of the `Order`. */
  answerOrders(url: string, reply: any, options?: { then?: Array<any>; status?: number | bigint }): Promise<void>;
  /** Cut its connections, and refuse new ones. */
  drop(url: string): Promise<void>;
  /** A socket or stream stays open and falls silent. A poll gets the same reply each time. */
  freeze(url: string, options?: { containing?: string }): Promise<void>;
  /** Cut all the page's connections but the one to its wallet, and tell the page. */
  goOffline(): Promise<void>;
  goOnline(): Promise<void>;
  /** Those that `answerOrders` has taken, oldest first. */
  readonly orders: Promise<Array<Order>>;
  /** Send the page a message on its sockets and event streams at `url`, once it has one. */
  push(url: string, message: any, options?: { timeout?: number }): Promise<void>;
  /** Write its messages to `file` as they come, before any rewrite. */
  record(url: string, file: string, options?: { containing?: string }): Promise<void>;
  /** Play a recording in the feed's place. Its server need not exist. */
  replay(url: string, file: string, options?: { speed?: number; containing?: string }): Promise<void>;
  /** End all that was done to this feed, or to every feed. */
  resume(url?: string): Promise<void>;
  /** `change` is fields to set, or a function from message to message. Null withholds the message. */
  rewrite(url: string, change: Record<string, any> | ((value: any) => any), options?: { containing?: string }): Promise<void>;
}

export interface Dapp {
  /** Playwright's. */
  readonly page: Page;
  /** The one that is installed in the page. */
  readonly wallet: Wallet;
  /** Fail if the rule objects to what has just happened. */
  assertRule(name: string, options?: { about?: string }): Promise<void>;
  /** Wait until all of them hold. */
  check(options?: { text?: string; noText?: string; neverSaid?: string; inControls?: boolean; control?: string; state?: "enabled" | "disabled" | "on" | "off" | "invalid" | "valid" | "busy" | "idle" | "absent"; value?: string; url?: string; wallet?: "held" | "pending" | "dropped" | "cancelled" | "mined" | "reverted" | "signed" | "answered" | "rejected" | "blocked"; readable?: string; reachable?: string; fits?: boolean }): Promise<void>;
  /** Click it, once it is there and enabled. */
  click(name: string, options?: { role?: string; within?: string; nth?: number | bigint; optional?: boolean }): Promise<void>;
  /** Find the connect button, and the wallet's entry in any picker. */
  connect(): Promise<void>;
  /** Any step, as a flow in the config would write it. */
  do(step: string, options?: { [field: string]: unknown }): Promise<void>;
  /** Go to a path in the app, or to a whole URL. */
  open(url?: string): Promise<void>;
  /** Press a key, as Playwright names it. */
  press(key: string): Promise<void>;
  /** Load the page again. */
  reload(): Promise<void>;
  /** Choose in a list, be it the browser's or the app's own. */
  select(name: string, option: string, options?: { role?: string; within?: string; nth?: number | bigint; optional?: boolean }): Promise<void>;
  /** See an action through: its button, any approval, any confirmation, and the wait for the result. */
  submit(name: string, options?: { mishap?: "double-click" | "reject" | "fail" | "revert" | "cancel" | "speed-up" | "drop" | "reload" | "reorg" | "rival" | "front-run"; firstRequest?: boolean; role?: string; within?: string; nth?: number | bigint; optional?: boolean }): Promise<void>;
  /** Type the text, or the secret that the variable `textEnv` holds, so that it stays. */
  type(name: string, text?: string, options?: { textEnv?: string; role?: string; within?: string; nth?: number | bigint; optional?: boolean }): Promise<void>;
  /** Resize the window, and set the preferred colour scheme. */
  view(device?: "desktop" | "mobile", options?: { theme?: "light" | "dark" }): Promise<void>;
}

export interface WalletAssertions {
  /** All that the last transaction did to its account's currency and ERC-20 tokens, gas apart. With `simulated`, what it would have done, had it not been blocked. */
  toHaveBalanceChanges(changes: Record<string, Amount>, options?: { tolerance?: Amount; simulated?: boolean; timeout?: number }): Promise<void>;
  /** The last transaction emitted the event, with these among its arguments. */
  toHaveEmitted(event: string, args?: Record<string, any>, options?: { timeout?: number }): Promise<void>;
  /** A text may be a part of the whole, and `arguments` some of them. */
  toHaveLastRequest(summary?: string | RegExp, options?: { method?: string; action?: string; arguments?: Record<string, any>; outcome?: "held" | "pending" | "dropped" | "cancelled" | "mined" | "reverted" | "signed" | "answered" | "rejected" | "blocked"; revertReason?: string | RegExp; timeout?: number }): Promise<void>;
}

export interface ChainAssertions {
  toHaveBalance(address: string, amount: Amount, token?: string, options?: { tolerance?: Amount; timeout?: number }): Promise<void>;
  /** In any block since the chain was started or attached to. */
  toHaveEmitted(event: string, args?: Record<string, any>, options?: { contract?: string; timeout?: number }): Promise<void>;
}

export interface FigureAssertions {
  /** `expected` is a number, or a function that gives one. */
  toEqual(expected: number | bigint | string | (() => any), options?: { decimals?: number | bigint | string; tolerance?: Amount; timeout?: number }): Promise<void>;
  /** The page fetches `url`, with its cookies. `field` is a path such as "orders.0.pnl". */
  toMatchApi(url: string, field: string, options?: { decimals?: number | bigint | string; tolerance?: Amount; timeout?: number }): Promise<void>;
  /** `field` picks one of several returned values, by a path such as "position.size". */
  toMatchCall(contract: string, fn: string, ...args: [...args: unknown[], options: { field?: string; decimals?: number | bigint | string; tolerance?: Amount; timeout?: number }] | unknown[]): Promise<void>;
}

export interface DownloadAssertions {
  /** `name` may be a glob. Text is looked for in the file as UTF-8, with its line ends as `\n`. */
  toBe(name: string, options?: { holding?: string | RegExp | Uint8Array }): Promise<void>;
}

export interface WalletRequest {
  kind: string;
  at: number;
  method: string;
  params: any;
  origin: string;
  wallet: string;
  account: string | null;
  chainId: number | null;
  outcome: "held" | "pending" | "dropped" | "cancelled" | "mined" | "reverted" | "signed" | "answered" | "rejected" | "blocked";
  intent: Intent | null;
  transactionHash: string | null;
  effects: Effects | null;
  errorCode: number | null;
  error: string | null;
  injected: boolean;
  edited: boolean;
  replaced: "repriced" | "cancelled" | "replaced" | null;
  awaitsOwner: boolean;
  stack: Array<string>;
}

export interface Intent {
  summary: string;
  action: string;
  to: string | null;
  arguments: Record<string, any>;
  amounts: Array<TokenAmount>;
  calls: Array<Intent>;
}

export interface TokenAmount {
  raw: bigint;
  token: string | null;
  symbol: string | null;
  decimals: number | null;
  unlimited: boolean;
  tokenId: bigint | null;
  value: string;
}

export interface Event {
  name: string;
  address: string;
  arguments: Record<string, any>;
}

export interface Effects {
  succeeded: boolean;
  simulated: boolean;
  block: number | null;
  gasUsed: number | null;
  gasFee: bigint | null;
  revertReason: string | null;
  events: Array<Event>;
  balanceChanges: Array<BalanceChange>;
}

export interface Order {
  method: string;
  url: string;
  body: any;
  intent: Intent | null;
}

export interface BalanceChange {
  holder: string;
  amount: TokenAmount;
}
