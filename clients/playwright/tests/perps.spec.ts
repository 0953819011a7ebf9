// Run in an empty folder by tests/clients, which names the example's config.
import { connect, expect, expectChain, expectFigure, expectWallet, type Page, test, typeText } from "@web3sentinel/playwright";

test.use({ web3sentinel: { config: process.env.PERPS_CONFIG, fund: { USDC: "1000" } } });
test.describe.configure({ mode: "parallel", timeout: 120_000 });
const PATIENT = { timeout: 30_000 };

async function fillTicket(page: Page) {
  await page.goto("/");
  await connect(page);
  await typeText(page.getByLabel("Collateral"), "100");
  await page.getByLabel("Leverage").fill("10");
  return page.getByRole("button", { name: "Open position" });
}

test("a long closes at a profit after a rise", async ({ page, wallet, chain }) => {
  await chain.setAllowance("USDC", wallet.address, "exchange", "1000");
  await (await fillTicket(page)).click();
  await expectWallet(wallet).toHaveBalanceChanges({ USDC: "-100" }, PATIENT);
  expect(await chain.balance(wallet.address, "USDC")).toBe(900_000_000n);

  await chain.snapshot(async () => {
    await chain.override("oracle", "price", { returns: "2200e8" });
    const pnl = expectFigure(page.locator("[data-column='PnL']"));
    await pnl.toMatchCall("exchange", "unrealizedPnl", wallet.address, true, { decimals: "USDC", ...PATIENT });
    await page.getByRole("button", { name: "Close long" }).click();
    await expectWallet(wallet).toHaveEmitted("PositionClosed", { pnl: 100_000_000n }, PATIENT);
  });
  await expectChain(chain).toHaveBalance(wallet.address, "900", "USDC");
});

test("the user reads a request and rejects it", async ({ page, wallet }) => {
  await fillTicket(page);
  const approve = page.getByRole("button", { name: "Approve" });
  const held = await wallet.expectRequest("eth_sendTransaction", () => approve.click());
  expect(held.intent?.amounts[0]).toMatchObject({ raw: 100_000_000n, symbol: "USDC", value: "100" });
  expect((await held.reject()).errorCode).toBe(4001);
  await expect(approve).toBeEnabled(PATIENT);
  expect((await wallet.requests).at(-1)?.outcome).toBe("rejected");
});

test("steps, rules and a second user", async ({ dapp, newUser, wallet }) => {
  await dapp.open("/");
  await dapp.connect();
  await dapp.type("Collateral", "50");
  await dapp.submit("Collateral", { mishap: "double-click" });
  await dapp.assertRule("double-submit");
  expect(dapp.wallet).toBe(wallet);

  const other = await newUser({ persona: "rabby" });
  await other.open("/");
  await other.connect();
  await other.check({ text: other.wallet.address.slice(-4), noText: "Close long" });
});
