import { existsSync } from "node:fs";
import { test as base } from "@playwright/test";
import type { Browser as PlaywrightBrowser, BrowserContext, BrowserContextOptions, Download, Locator, Page } from "@playwright/test";
import type { Anvil, ChainAssertions, Dapp, DownloadAssertions, FigureAssertions, Market, Wallet, WalletAssertions } from "./api";
import type { Options, WalletOptions } from "./options";
import { Peer } from "./peer";
import { startServer } from "./server";

export { defineConfig, devices, expect } from "@playwright/test";
export type { BrowserContext, Locator, Page } from "@playwright/test";
export type * from "./api";
export type * from "./options";

const CONFIG = "web3sentinel.toml";
const BOOT_MILLISECONDS = 600_000;

export interface Fixtures {
  web3sentinel: Options;
  /** A new, funded wallet, installed in this test's pages. */
  wallet: Wallet;
  chain: Anvil;
  /** `connect(page)` for this test's page. */
  connect: (page?: Page, options?: ConnectOptions) => Promise<void>;
  /** The page's feeds, venue and network. */
  market: Market;
  /** The page and its wallet, with the steps and rules of a run. */
  dapp: Dapp;
  /** Another user on the same chain, with a context and a wallet of their own. */
  newUser: (options?: WalletOptions) => Promise<Dapp>;
}
type ConnectOptions = { wallet?: Wallet; timeout?: number };

/** Python's `Test`. */
interface World {
  wallet(): Promise<Wallet>;
  chain(): Promise<Anvil>;
  newContext(browser: Browser, options: BrowserContextOptions): Promise<BrowserContext>;
  prepare(page: Page): Promise<void>;
  dapp(page: Page): Promise<Dapp>;
  newUser(browser: Browser, options: WalletOptions): Promise<Dapp>;
  timelines(): Promise<string[]>;
  end(): Promise<void>;
}

/** The browser as Python sees it: one whose new contexts do not lead back to Python. */
class Browser {
  readonly newContext: PlaywrightBrowser["newContext"];
  readonly browserType: PlaywrightBrowser["browserType"];
  constructor(real: PlaywrightBrowser) {
    this.newContext = real.newContext.bind(real);
    this.browserType = real.browserType.bind(real);
  }
}

let peer: Peer | undefined;
let running: World | undefined;
let unguarded: Browser;

function ask(name: string, ...args: unknown[]) {
  if (!peer) throw new Error(`${name} works only in a test whose \`test\` comes from @web3sentinel/playwright.`);
  return peer.ask(0, name, args);
}

const step = <T>(title: string, body: () => Promise<T>) => base.step(title, body, { box: true });

export const test = base.extend<Fixtures & { _world: World }, { _server: void }>({
  web3sentinel: [{}, { option: true }],

  _server: [
    async ({}, use) => {
      const { socket, stop } = await startServer();
      peer = new Peer(socket, step);
      await use();
      await stop();
    },
    { scope: "worker", box: true, timeout: BOOT_MILLISECONDS },
  ],

  browser: [
    async ({ _server, launchOptions, playwright, browserName, headless, channel, connectOptions }, use) => {
      if (connectOptions) throw new Error("A remote browser cannot be guarded: the guard listens on loopback only.");
      const [browserType, { executablePath, args }] = [playwright[browserName], launchOptions];
      // Playwright adds the rest of the configured options by itself.
      const browser = await browserType.launch(await ask("launchOptions", browserType, { executablePath, args, headless, channel }));
      unguarded = new Browser(browser);
      browser.newContext = async (options: BrowserContextOptions = {}) => {
        if (!running) throw new Error("A context can be guarded only within a test or its hooks.");
        return running.newContext(unguarded, options);
      };
      await use(browser);
      await browser.close();
    },
    { scope: "worker", box: true, timeout: BOOT_MILLISECONDS },
  ],

  _world: [
    async ({ _server, web3sentinel, baseURL }, use, testInfo) => {
      for (const [token, amount] of Object.entries(web3sentinel.fund ?? {})) {
        if (typeof amount === "number") throw new Error(`Give fund.${token} as "${amount}" in human units, or as a bigint in base units.`);
      }
      const defaults = existsSync(CONFIG) ? { config: CONFIG } : {};
      const world: World = (running = await ask("begin", [defaults, web3sentinel], baseURL, testInfo.config.workers));
      await use(world);
      const timelines = testInfo.status === testInfo.expectedStatus ? [] : await world.timelines();
      for (const body of timelines) await testInfo.attach("web3sentinel timeline", { body, contentType: "text/plain" });
      try {
        await world.end();
      } finally {
        running = undefined;
        peer?.forget();
      }
    },
    { auto: true, box: true, timeout: BOOT_MILLISECONDS },
  ],

  page: async ({ _world, page }, use) => {
    await _world.prepare(page);
    await use(page);
  },
  wallet: async ({ _world }, use) => use(await _world.wallet()),
  chain: async ({ _world }, use) => use(await _world.chain()),
  connect: ({ page: own }, use) => use((page = own, options) => connect(page, options)),
  market: async ({ page }, use) => use(await ask("market", page)),
  dapp: async ({ _world, page }, use) => use(await _world.dapp(page)),
  newUser: ({ _world, browser: _ }, use) => use((options = {}) => _world.newUser(unguarded, options)),
});

/** Click through the app's connect button and its wallet picker. */
export const connect = (page: Page, options: ConnectOptions = {}): Promise<void> => step("connect", () => ask("connect", page, options));

/** Type into a field so that the text stays, through hydration, masks and remounts. */
export const typeText = (field: Locator, text: string): Promise<void> => step("typeText", () => ask("typeText", field, text));

function assertions(name: string, ...subject: unknown[]): any {
  const verb = (key: string) => (...args: unknown[]) => step(`${name}.${key}`, async () => (await ask(name, ...subject))[key](...args));
  return new Proxy({}, { get: (_, key) => (key === "then" ? undefined : verb(String(key))) });
}

export const expectWallet = (wallet: Wallet): WalletAssertions => assertions("expectWallet", wallet);
export const expectChain = (chain: Anvil): ChainAssertions => assertions("expectChain", chain);
export const expectFigure = (locator: Locator, options: { nth?: number } = {}): FigureAssertions => assertions("expectFigure", locator, options);
export const expectDownload = (download: Download): DownloadAssertions => assertions("expectDownload", download);
