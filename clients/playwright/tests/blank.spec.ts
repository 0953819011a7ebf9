// Run in an empty folder by tests/clients, which serves the pages.
import { expect, expectWallet, test } from "@web3sentinel/playwright";

const { SITE, CALLS } = process.env;
const PAYEE = `0x${"be".repeat(20)}`;
test.use({ web3sentinel: { connected: true } });

test.describe(() => {
  test.use({ web3sentinel: { rpc: `${SITE}/rpc` } });

  test("every channel of the page is used", async ({ page }) => {
    await page.goto(`${SITE}/host.html`);
    await page.evaluate("globalThis.use = (way, call) => channels[way]('http://node.test/rpc', call); null");
    for (const calls of JSON.parse(CALLS!) as string[][]) {
      for (const [number, name] of (await page.evaluate<string[]>("Object.keys(channels)")).entries()) {
        await page.evaluate(async ([way, call]) => void (await (globalThis as any).use(way, call)), [name, calls[number]]);
      }
    }
    await page.waitForTimeout(3000);
  });
});

test("the wallet's facts follow its verbs", async ({ wallet, chain }) => {
  const first = wallet.address;
  await wallet.switchAccount(1);
  expect(wallet.addresses).toEqual([first, wallet.address]);
  expect(await chain.balance(wallet.address)).toBe(100n * 10n ** 18n);
  await expect(chain.fund(PAYEE, 5 as never)).rejects.toThrow('Give amount as "5" in human units');
  await expect(wallet.failNext({ when: "personal_sing" })).rejects.toThrow("personal_sign");
  const own = new Error("the test's own");
  await expect(chain.snapshot(() => Promise.reject(own))).rejects.toBe(own);
});

test("functions of the test's are called back", async ({ page, wallet, market }) => {
  await page.goto(SITE!);
  await market.rewrite("*/data", () => ({ $: "server", number: 0 }));
  expect(await page.evaluate("fetch('/data').then((reply) => reply.json())")).toEqual({ $: "server", number: 0 });
  await wallet.rejectNext({ when: (request) => request.params[0] === "second" });
  const sign = (text: string) => page.evaluate(`ethereum.request({ method: "personal_sign", params: ["${text}", "${wallet.address}"] }).catch((e) => e.code)`);
  expect([String(await sign("first")).length, await sign("second")]).toEqual([132, 4001]);
});

test("a failure", async ({ page, wallet }) => {
  await page.goto(SITE!);
  await page.evaluate(`ethereum.request({ method: "personal_sign", params: ["hello", "${wallet.address}"] })`);
  await expectWallet(wallet).toHaveLastRequest(undefined, { outcome: "mined", timeout: 200 });
});
