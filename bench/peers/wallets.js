// The peers, set up as their READMEs say. Each line on stdin is a job, and gets one line on stdout.

import { createInterface } from "node:readline";
import { createRequire } from "node:module";

const require = createRequire(import.meta.url);
const { installMockWallet } = require("@johanneskares/wallet-mock");
const { chromium } = require("@playwright/test");
const { injectHeadlessWeb3Provider } = require("headless-web3-provider");
const { http } = require("viem");
const { privateKeyToAccount } = require("viem/accounts");
const { foundry } = require("viem/chains");

const { launch, app, node, key } = JSON.parse(process.argv[2]);
const account = privateKeyToAccount(key);
const permitted = ["eth_requestAccounts", "eth_accounts", "personal_sign", "eth_sendTransaction"];
const installers = {
  "wallet-mock": (page) =>
    installMockWallet({ page, account, defaultChain: foundry, transports: { [foundry.id]: http(node) } }),
  "headless-web3-provider": (page) => injectHeadlessWeb3Provider(page, [key], foundry.id, node, { permitted }),
};

const browser = await chromium.launch(launch);
const pages = {};
const jobs = {
  async open(peer) {
    const page = (pages[peer] = await (await browser.newContext()).newPage());
    await installers[peer](page);
    await page.goto(app);
  },
  evaluate: (peer, script) => pages[peer].evaluate(script),
  close: (peer) => pages[peer].context().close(),
};

for await (const line of createInterface({ input: process.stdin })) {
  const [job, ...given] = JSON.parse(line);
  console.log(JSON.stringify((await jobs[job](...given)) ?? null));
}
await browser.close();
