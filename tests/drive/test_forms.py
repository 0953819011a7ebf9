"""Which fields and buttons belong together, and what the fields are for."""

import pytest

from web3sentinel import Sentinel
from web3sentinel.core import finish
from web3sentinel.drive.driver import Driver
from web3sentinel.page.fields import amount_field
from web3sentinel.page.forms import forms_on
from web3sentinel.records.steps import Open, Submit, Type

CONTRACT_CONSOLE = """<main>
  <div><input placeholder="address"><button>Read 📡</button></div>
  <div><input placeholder="greeting"><input placeholder="value (wei)">
    <input type="number" aria-label="Token decimals"><button>Send 💸</button></div>
</main>"""


def test_a_query_is_a_form_of_its_own_and_units_are_no_amount(chain, chromium, site, cleanup):
    page = cleanup.enter_context(Sentinel(chain)).new_page(chromium)
    cleanup.callback(page.context.close)
    screen = finish(Driver(page, site(CONTRACT_CONSOLE)).perform(Open(url="/"))).after
    forms = forms_on(screen)
    assert [[control.name for control in form.fields + form.buttons] for form in forms] == [
        ["address", "Read 📡"],
        ["greeting", "value (wei)", "Token decimals", "Send 💸"],
    ]
    assert amount_field(forms[1], screen) is None


def test_a_field_that_is_wrapped_in_a_button_is_read(chain, chromium, site, cleanup):
    page = cleanup.enter_context(Sentinel(chain)).new_page(chromium)
    cleanup.callback(page.context.close)
    url = site('<p>Deadline</p><button><input placeholder="20"></button> minutes')
    screen = finish(Driver(page, url).perform(Open(url="/"))).after
    assert [control.name for control in screen.controls if control.is_field] == ["20"]


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        (
            """<div><input placeholder="Pay"><button>Unlock</button><button>DAI</button></div>
            <div><input placeholder="Get"><button>OAK</button></div><button disabled>Swap</button>""",
            ["Pay", "Get", "Unlock", "Swap"],
        ),
        (
            """<input placeholder="Pay"><button aria-label="Swap tokens">⇅</button><button>Go on</button>""",
            ["Pay", "Go on"],
        ),
        (
            """<input placeholder="Pay"><button>Exchange rate 1 DAI = 2 OAK</button>
            <button>Swap Tokens</button>""",
            ["Pay", "Swap Tokens"],
        ),
        (
            """<section aria-label="Remove"><section aria-label="Amount"><input placeholder="LP"></section>
            <button style="width: 20rem">Approve LP</button></section>""",
            ["LP", "Approve LP"],
        ),
    ],
    ids=["an approval in a field's row", "an icon that flips", "a price to press", "a field in a panel"],
)
def test_the_buttons_of_a_swap(chain, chromium, site, cleanup, html, expected):
    page = cleanup.enter_context(Sentinel(chain)).new_page(chromium)
    cleanup.callback(page.context.close)
    (form,) = forms_on(finish(Driver(page, site(f"<main>{html}</main>")).perform(Open(url="/"))).after)
    assert [control.name for control in form.fields + form.buttons] == expected


def test_a_field_is_still_meant_once_an_approval_has_its_name(chain, chromium, site, cleanup):
    page = cleanup.enter_context(Sentinel(chain)).new_page(chromium)
    cleanup.callback(page.context.close)
    html = """<p>DAI</p><input placeholder="0.0" oninput="go.textContent = 'Approve DAI'">
    <button id="go">Deposit</button>"""
    driver = Driver(page, site(f"<main>{html}</main>"))
    driver.tab.hurried = True
    finish(driver.perform_all([Open(url="/"), Type(target="DAI", text="5"), Submit(target="DAI")]))
    assert driver.moments[-1].control.is_field
