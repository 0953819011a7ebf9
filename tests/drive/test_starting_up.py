"""A step waits for a page that is still starting, or the start would pass for what the step did."""

import pytest

from tests.support.tipjar import tipjar
from web3sentinel import Sentinel
from web3sentinel.core import finish
from web3sentinel.drive.driver import Driver
from web3sentinel.records.steps import Connect, Open, Type

SLOW_STARTS = {
    "computes in slices": """const [end, { port1, port2 }] = [performance.now() + 1000, new MessageChannel()];
      port1.onmessage = () => (performance.now() < end ? port2.postMessage(0) : say('Ready'));
      port2.postMessage(0)""",
    "hydrates late": """const handler = $('send').onclick;
      $('send').onclick = null;
      setTimeout(() => (($('send').onclick = handler), say('Ready')), 1000)""",
    "reconnects late": """const show = onAccounts;
      onAccounts = (accounts) => setTimeout(() => (show(accounts), say('Ready')), 1000)""",
    "reads through the wallet": "ask('eth_gasPrice').then(() => say('Ready'))",
}


@pytest.mark.slow
@pytest.mark.parametrize("start", SLOW_STARTS)
def test_the_screen_before_a_step_is_the_started_page(worker_chain, chromium, site, start):
    with Sentinel(worker_chain) as sentinel, sentinel.new_context(chromium) as context:
        driver = Driver(context.new_page(), site({"/": tipjar(), "/slow": tipjar(SLOW_STARTS[start])}))
        finish(driver.perform_all([Open(url="/"), Connect()]))
        sentinel.wallet.delay_next(1, when="eth_gasPrice")
        finish(driver.perform(Open(url="/slow")))
        assert finish(driver.perform(Type(target="Amount", text="5"))).before.shows("Ready")
