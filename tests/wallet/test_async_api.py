import asyncio
from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright.async_api import async_playwright

from web3sentinel import async_api, sync_api
from web3sentinel.async_api import Anvil, Sentinel, Wallet, connect, expect_wallet, type_text
from web3sentinel.errors import StepFailed

pytestmark = pytest.mark.slow
RECIPIENT = "0x" + "be" * 20
PAY = f"""<button onclick="ethereum.enable()">Connect wallet</button><input aria-label="Wei">
<button onclick="pay()">Pay</button><output></output>
<script>
  const pay = () => ethereum.request({{
    method: "eth_sendTransaction",
    params: [{{
      from: ethereum.selectedAddress,
      to: "{RECIPIENT}",
      value: "0x" + BigInt(document.querySelector("input").value).toString(16),
    }}],
  }}).catch((error) => (document.querySelector("output").value = error.code));
</script>"""


def run(scenario):
    with ThreadPoolExecutor() as thread:  # the sync Playwright holds this thread's loop
        thread.submit(asyncio.run, scenario).result()


def test_both_faces_have_the_same_names():
    assert async_api.__all__ == sync_api.__all__


def test_playing_the_user(site):
    async def scenario(url):
        async with async_playwright() as pw, Anvil() as chain, Sentinel(chain) as sentinel:
            wallet, browser = sentinel.wallet, await sentinel.launch(pw.chromium)
            page = await (await sentinel.new_context(browser)).new_page()
            await page.goto(url)
            await connect(page)
            await type_text(page.get_by_label("Wei"), "7")
            pay = page.get_by_role("button", name="Pay")

            async with chain.snapshot():
                async with wallet.expect_request("eth_sendTransaction") as asked:
                    await pay.click()
                assert await page.evaluate("ethereum.request({ method: 'eth_blockNumber' })") == "0x0"
                await (await asked.value).approve()
                await expect_wallet(wallet).to_have_last_request(action="send", outcome="mined")
                assert await chain.balance(RECIPIENT) == 7
            assert await chain.balance(RECIPIENT) == 0

            await wallet.reject_next()
            await pay.click()
            await page.get_by_text("4001").wait_for()
            with pytest.raises(StepFailed, match="no personal_sign"):
                async with wallet.expect_request("personal_sign", timeout=0.1):
                    pass
            await wallet.disconnect()
            assert await page.evaluate("ethereum.selectedAddress") is None

    run(scenario(site(PAY)))


def test_one_users_held_request_holds_up_no_other_user(site):
    async def scenario(url):
        slow, quick = Wallet(approve="manual"), Wallet(persona="rabby")
        async with (
            async_playwright() as pw,
            Anvil() as chain,
            Sentinel(chain, wallet=slow) as first,
            Sentinel(chain, wallet=quick) as second,
        ):
            browser = await first.launch(pw.chromium)

            async def accounts_under(sentinel):
                page = await (await sentinel.new_context(browser)).new_page()
                await page.goto(url)
                return await page.evaluate("ethereum.enable()")

            async with slow.expect_request() as asked:
                waiting = asyncio.create_task(accounts_under(first))
            assert await accounts_under(second) == [quick.address.lower()]
            assert not waiting.done()
            await asked.value.approve()
            assert await waiting == [slow.address.lower()]

    run(scenario(site()))
