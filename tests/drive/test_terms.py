from web3sentinel import Sentinel
from web3sentinel.core import finish
from web3sentinel.drive.driver import Driver
from web3sentinel.page.terms import terms_on
from web3sentinel.records.steps import Open

ROWS = """<div><p>ETH Deposited</p><p>1</p></div><div><p>USDC Deposited</p><p>2000</p></div>
<div><p>Fee in LINK or DAI</p><p>3</p><p>DAI</p></div>
<div><p>??? Lent</p><p>6</p></div><div><p>ELM Lent</p><p>7</p></div>
<p>Balance: 8 DAI / OAK LP</p>
<div><p>Pooled OAK:</p><p>4</p></div><div><p>Your pool share:</p><p>5%</p></div>"""


def test_the_next_rows_label_is_not_a_figures_unit(chain, chromium, site, cleanup):
    page = cleanup.enter_context(Sentinel(chain)).new_page(chromium)
    cleanup.callback(page.context.close)
    screen = finish(Driver(page, site(ROWS)).perform(Open(url="/"))).after
    assert [term.unit for term in terms_on(screen)] == ["ETH", "USDC", "DAI", "", "ELM", "", "OAK", "%"]
