"""Run with `pytest examples/pytest`. Add `--headed --slowmo 500` to watch."""

from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import pytest
from playwright.sync_api import expect

from web3sentinel import connect, type_text

JAR = "0x000000000000000000000000000000000000bEEF"


@pytest.fixture(scope="module")
def url():
    """Stands for your dev server."""
    handler = partial(SimpleHTTPRequestHandler, directory=Path(__file__).parent)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/tip_jar.html"
        server.shutdown()


def send_tip(page, url):
    page.goto(url)
    type_text(page.get_by_label("Tip in ETH"), "0.5")
    page.get_by_role("button", name="Send tip").click()


def test_connecting(page, wallet, url):
    page.goto(url)
    connect(page)
    expect(page.get_by_role("status")).to_contain_text(wallet.address.lower())


@pytest.mark.web3sentinel(connected=True, persona="rabby")
def test_a_tip_reaches_the_jar(page, chain, url):
    send_tip(page, url)
    expect(page.get_by_role("status")).to_have_text("Thank you")
    assert chain.balance(JAR) == 5 * 10**17


@pytest.mark.web3sentinel(connected=True)
def test_the_user_reads_the_prompt_and_says_no(page, wallet, url):
    with wallet.expect_request("eth_sendTransaction") as asked:
        send_tip(page, url)
    assert str(asked.value.intent.amounts[0]) == "0.5 ETH"
    asked.value.reject()
    expect(page.get_by_role("status")).to_have_text("Cancelled")


@pytest.mark.web3sentinel(connected=True)
def test_a_revert_is_not_thanked_for(page, wallet, url):
    wallet.revert_next()
    send_tip(page, url)
    expect(page.get_by_role("status")).to_have_text("The tip failed")


@pytest.mark.web3sentinel(connected=True)
def test_a_slow_transaction(page, wallet, url):
    wallet.stall_next()
    send_tip(page, url)
    expect(page.get_by_role("status")).to_have_text("Pending")
    wallet.release_stalled()
    expect(page.get_by_role("status")).to_have_text("Thank you")
