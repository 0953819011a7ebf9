import re

import pytest

from web3sentinel.agent.page_text import MAX_CHARS, PageText
from web3sentinel.core import finish
from web3sentinel.drive.tab import Tab

FORM = """<title>Vault</title><h1>Deposit into the vault, which takes the other side of every trade</h1>
<dl><dt>Balance</dt><dd id="balance">—</dd></dl>
<label for="amount">Amount</label><input id="amount" value="5" aria-invalid="true">
<label><input type="checkbox" checked> Stake</label>
<select aria-label="Token"><option>USDC<option>DAI</select>
<input type="password" aria-label="PIN" value="1234">
<button id="go" disabled>Deposit</button><button id="max">Max</button><p id="hint">Enter an amount.</p>
<dialog id="review"><p>Are you sure?</p><button>Confirm</button></dialog>"""


@pytest.fixture
def tab(chromium):
    with chromium.new_page() as page:
        page.set_content(FORM)
        yield Tab(page)


@pytest.fixture
def snapshots():
    return PageText(lambda text: text.replace("a-long-secret", "[redacted]"))


def rows(text):
    return re.sub(r"\[\d+\]", "[n]", text).splitlines()


def test_the_first_has_text_states_and_references(tab, snapshots):
    assert rows(snapshots.changes(finish(tab.read())))[2:] == [
        "Balance | —",
        '[n] textbox "Amount" = "5" invalid',
        '[n] checkbox "Stake" on',
        '[n] combobox "Token" = "USDC" of USDC / DAI',
        '[n] textbox "PIN" = "••••"',
        '[n] button "Deposit" disabled',
        '[n] button "Max"',
        "Enter an amount.",
    ]


def test_later_ones_have_only_what_changed(tab, snapshots):
    snapshots.whole(finish(tab.read()))
    assert snapshots.changes(finish(tab.read())) == "The page did not change."
    tab.page.evaluate("balance.textContent = '9 USDC'; go.disabled = false; max.remove(); hint.remove()")
    assert rows(snapshots.changes(finish(tab.read()))) == [
        "~ Balance | 9 USDC",
        '~ [n] button "Deposit"',
        "- [n]",
        "- Enter an amount.",
    ]


def test_a_dialog_comes_first(tab, snapshots):
    tab.page.evaluate("review.showModal()")
    assert rows(snapshots.whole(finish(tab.read())))[1:3] == [
        "(dialog) Are you sure?",
        '(dialog) [n] button "Confirm"',
    ]


def test_a_long_page_says_what_is_cut_and_can_be_searched(tab, snapshots):
    tab.page.set_content(
        "".join(f"<p>Row {number} of a page that goes on and on</p>" for number in range(900))
    )
    screen = finish(tab.read())
    *shown, note = snapshots.whole(screen).splitlines()
    assert sum(map(len, shown)) < MAX_CHARS
    assert note == f"({901 - len(shown)} more rows: use snapshot with find)"
    assert rows(snapshots.whole(screen, find="row 899"))[1:] == ["Row 899 of a page that goes on and on"]


def test_a_secret_is_masked_before_its_row_is_cut(tab, snapshots):
    tab.page.set_content(f'<input aria-label="Key" value="{"x" * 570}a-long-secret{"x" * 30}">')
    assert "a-lo" not in snapshots.whole(finish(tab.read()))
