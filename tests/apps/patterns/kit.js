// What every page shares: the wallet, calls, amounts, and buttons that send.
import { chainId, selectors } from "/deployment.js";

export const $ = (selector) => document.querySelector(selector);
export const $$ = (selector) => [...document.querySelectorAll(selector)];
export const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
export const pause = (milliseconds) => new Promise((done) => setTimeout(done, milliseconds));

// `data` is what the page's `load` last returned for this account, or null.
export const app = { provider: null, account: null, chain: null, data: null, busy: false, offline: false };

export const words = {
  point: ".",
  connect: "Connect wallet",
  switchChain: "Switch network",
  noWallet: "No wallet was found",
  notConnected: "Connect your wallet to continue",
  wrongChain: "Wrong network",
  loading: "Loading…",
  offline: "The network could not be reached. Trying again",
  empty: "Enter an amount",
  invalid: "Enter a valid amount above zero",
  insufficient: (symbol) => `Insufficient ${symbol} balance`,
  confirm: "Confirm in your wallet",
  pending: "Transaction pending…",
  done: "Transaction confirmed",
  rejected: "You rejected the request",
  failed: "The request failed. Please try again",
  reverted: "The transaction failed",
  dropped: "The transaction was dropped. Please try again",
  changed: "Cancelled, because the account or network changed",
};

// Amounts

export const ETH = { symbol: "ETH", decimals: 18 };
export const GAS_RESERVE = 10n ** 16n;

/** Base units, or null unless the text is an amount above zero that the token can express. */
export function parse(text, { decimals }) {
  const [, whole, part = ""] = text.trim().replace(words.point, ".").match(/^(\d*)(?:\.(\d*))?$/) ?? [];
  if (whole === undefined || part.length > decimals) return null;
  return BigInt(whole + part.padEnd(decimals, "0")) || null;
}

export function exact(amount, { decimals }) {
  const digits = String(amount).padStart(decimals + 1, "0");
  const part = digits.slice(-decimals).replace(/0+$/, "");
  return digits.slice(0, -decimals) + (part && words.point + part);
}

/** Rounded down to six places, with the symbol. */
export function format(amount, token) {
  const step = 10n ** BigInt(token.decimals - 6);
  if (amount > 0n && amount < step) return `<${exact(step, token)} ${token.symbol}`;
  return `${exact(amount - (amount % step), token)} ${token.symbol}`;
}

export function amountProblem(text, token, limit) {
  if (!text.trim()) return words.empty;
  const amount = parse(text, token);
  if (!amount) return words.invalid;
  return amount > limit ? words.insufficient(token.symbol) : "";
}

// Calls

class Notice extends Error {}
let sender = null;

export const request = (method, ...params) => app.provider.request({ method, params });
export const word = (value) => BigInt(value).toString(16).padStart(64, "0");
export const hex = (bytes) => `0x${[...bytes].map((byte) => byte.toString(16).padStart(2, "0")).join("")}`;
export const encode = (signature, values) => selectors[signature] + values.map(word).join("");
export const call = async (to, signature, ...values) =>
  BigInt(await request("eth_call", { to, data: encode(signature, values) }, "latest"));
export const balance = async (token) =>
  token === ETH
    ? BigInt(await request("eth_getBalance", app.account, "latest"))
    : call(token.address, "balanceOf(address)", app.account);
export const allowance = (token, spender) => call(token.address, "allowance(address,address)", app.account, spender);

/** A provider that speaks to a node directly. */
export const nodeProvider = (url) => ({
  async request({ method, params }) {
    const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method, params });
    const response = await fetch(url, { method: "POST", headers: { "content-type": "application/json" }, body });
    const { result, error } = await response.json();
    if (error) throw Object.assign(new Error(error.message), { code: error.code });
    return result;
  },
});

export async function wait(hash, every = 250) {
  say(words.pending);
  for (let lastSeen = Date.now(); Date.now() - lastSeen < 10_000 + every; ) {
    await pause(every);
    if (app.chain !== chainId) {
      lastSeen = Date.now();
      continue;
    }
    const receipt = await request("eth_getTransactionReceipt", hash).catch(() => null);
    if (receipt?.status === "0x1") return;
    if (receipt) throw new Notice(words.reverted);
    if (await request("eth_getTransactionByHash", hash).catch(() => true)) lastSeen = Date.now();
  }
  throw new Notice(words.dropped);
}

/** Send a transaction and wait for it. `every` is the time between looks for its receipt. */
export async function send(to, signature, values = [], { value = 0n, every } = {}) {
  if (app.account !== sender || app.chain !== chainId) throw new Notice(words.changed);
  say(words.confirm);
  const data = encode(signature, values);
  await wait(await request("eth_sendTransaction", { from: sender, to, data, value: `0x${value.toString(16)}` }), every);
}

/** Approve exactly `amount`, unless the allowance covers it. */
export async function approve(token, spender, amount, options) {
  if ((await allowance(token, spender)) >= amount) return;
  await send(token.address, "approve(address,uint256)", [spender, amount], options);
}

// The page

const status = make("p");
const painters = [];
let load = async () => ({});
let loads = 0;

export const say = (text) => (status.textContent = text);
export const onDraw = (painter) => painters.push(painter);
export const draw = () => painters.forEach((painter) => painter(app.data));
export const figure = (element, text) => onDraw((data) => (element.textContent = data ? text(data) : "–"));

/** Why no action can start, or "". */
export function blocker() {
  if (!app.account) return words.notConnected;
  if (app.chain !== chainId) return words.wrongChain;
  if (app.offline) return words.offline;
  return app.data ? "" : words.loading;
}

let shown = 0;
export async function refresh() {
  const turn = ++loads;
  const usable = app.account && app.chain === chainId;
  const data = usable ? await load().catch(() => null) : null;
  if (turn < shown) return;
  shown = turn;
  Object.assign(app, { data, offline: usable && !data });
  draw();
}

/** Do one thing at a time, and say how it ended. */
export async function attempt(work, done = words.done) {
  if (app.busy) return;
  app.busy = true;
  sender = app.account;
  say("");
  draw();
  let outcome;
  try {
    await work();
    outcome = typeof done === "function" ? done() : done;
  } catch (error) {
    outcome = error instanceof Notice ? error.message : error?.code === 4001 ? words.rejected : words.failed;
  }
  await refresh();
  app.busy = false;
  say(outcome);
  draw();
}

/** A button that is enabled only while `problem` finds none. The problem is shown in `note`. */
export function action(button, { problem = () => "", run, note, clear = [], done }) {
  onDraw((data) => {
    const reason = blocker() || problem(data);
    button.disabled = app.busy || Boolean(reason);
    if (note) note.textContent = app.busy ? "" : reason;
  });
  button.onclick = () =>
    attempt(async () => {
      await run(app.data);
      for (const field of clear) field.value = "";
    }, done);
}

function follow(change) {
  if (Object.entries(change).every(([key, value]) => app[key] === value)) return;
  Object.assign(app, change, { data: null, offline: false });
  shown = loads + 1;
  if (!app.busy) say("");
  draw();
  return refresh();
}

/** Take the account and chain from `provider`, or from nothing. */
export async function use(provider) {
  const ask = (method) => provider?.request({ method, params: [] }).catch(() => null);
  const [accounts, chain] = await Promise.all([ask("eth_accounts"), ask("eth_chainId")]);
  await follow({ provider, account: accounts?.[0] ?? null, chain: Number(chain ?? 0) });
}

async function connect() {
  if (!app.account) await ethereum.request({ method: "eth_requestAccounts" });
  else await request("wallet_switchEthereumChain", { chainId: `0x${chainId.toString(16)}` });
  await use(ethereum);
}

/** `header` receives the address and the connect button. Without `roles` the status line is plain text. */
export function start({ header = $("header"), provider = window.ethereum, every = 4000, roles = true, ...page }) {
  load = page.load ?? load;
  Object.assign(words, page.words);
  if (roles) status.role = "status";
  $("main").append(status);
  const [address, button] = [make("span"), make("button")];
  header?.prepend(address, button);
  button.onclick = () => (window.ethereum ? attempt(connect, "") : say(words.noWallet));
  onDraw(() => {
    address.textContent = app.account ? `${app.account.slice(0, 6)}…${app.account.slice(-4)}` : "";
    button.textContent = app.account ? words.switchChain : words.connect;
    button.hidden = Boolean(app.account) && app.chain === chainId;
    for (const control of [button, ...$$("input, form [type=button]")]) control.disabled = app.busy;
  });
  const injected = (change) => app.provider === window.ethereum && follow(change);
  window.ethereum?.on("accountsChanged", ([account = null]) => injected({ account }));
  window.ethereum?.on("chainChanged", (chain) => injected({ chain: Number(chain) }));
  addEventListener("input", draw);
  addEventListener("submit", (event) => event.preventDefault());
  setInterval(refresh, every);
  draw();
  use(provider);
}

// The vault that many of the pages deposit in

export const position = async (token, vault) => ({
  held: await balance(token),
  saved: await call(vault, "depositOf(address)", app.account),
});

export async function deposit(token, vault, amount) {
  await approve(token, vault, amount);
  await send(vault, "deposit(uint256)", [amount]);
}
