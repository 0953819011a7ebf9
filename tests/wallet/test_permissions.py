import pytest

from tests.support.provider import PAGE, Provider, until

ACCOUNTS = {"eth_accounts": {}}


def test_connecting_and_revoking(visit):
    dapp = visit(connected=False)
    assert dapp.ask("eth_accounts") == dapp.ask("wallet_getPermissions") == []
    assert dapp.ask("eth_coinbase") is None
    assert dapp.code("personal_sign", "hello", dapp.me) == 4100

    dapp.page.evaluate(
        "ethereum.request({ method: 'eth_requestAccounts' }).then(() => events.push('resolved'))"
    )
    assert dapp.events() == [["accountsChanged", [dapp.me]], "resolved"]
    asked = len(dapp.wallet.requests)
    assert dapp.ask("eth_requestAccounts") == dapp.ask("eth_accounts") == [dapp.me]
    assert (dapp.events(), len(dapp.wallet.requests)) == ([], asked)
    assert dapp.ask("personal_sign", "hi", dapp.me) == dapp.ask("personal_sign", "hi", dapp.wallet.address)

    granted = dapp.ask("wallet_getPermissions")
    assert [(entry["parentCapability"], *entry["caveats"]) for entry in granted] == [
        ("eth_accounts", {"type": "restrictReturnedAccounts", "value": [dapp.me]}),
        ("endowment:permitted-chains", {"type": "restrictNetworkSwitching", "value": ["0x7a69"]}),
    ]
    assert dapp.ask("wallet_requestPermissions", ACCOUNTS) == granted
    assert dapp.last.intent.action == "connect"

    assert dapp.code("wallet_revokePermissions") == dapp.code("wallet_revokePermissions", {}) == -32602
    assert dapp.ask("wallet_revokePermissions", ACCOUNTS) is None
    assert dapp.events() == [["accountsChanged", []]]
    assert dapp.ask("wallet_getPermissions") == []


def test_a_returning_user_is_not_prompted_until_they_disconnect(visit):
    dapp = visit(approve="manual")
    for _ in range(2):
        assert dapp.ask("eth_accounts") == dapp.ask("eth_requestAccounts") == [dapp.me]
        dapp.page.reload()
    assert dapp.wallet.requests == []
    dapp.ask("net_version")
    dapp.wallet.disconnect()
    assert dapp.events()[1:] == [["accountsChanged", []]]
    dapp.page.reload()
    assert dapp.ask("eth_accounts") == []


def test_a_permission_belongs_to_one_origin(visit, site, blank_url):
    dapp = visit(connected=False)
    dapp.ask("eth_requestAccounts")
    tab = dapp.page.context.new_page()
    for url, accounts in [(site(PAGE), []), (blank_url, [dapp.me])]:
        tab.goto(url)
        assert Provider(tab).ask("eth_accounts") == accounts


@pytest.mark.parametrize(("persona", "code"), [("metamask", -32002), ("rabby", -32001)])
def test_a_second_connection_while_the_first_is_held(visit, persona, code):
    dapp = visit(persona=persona, connected=False, approve="manual")
    first = dapp.start("eth_requestAccounts")
    (held,) = until(lambda: dapp.wallet.held)
    assert dapp.code("eth_requestAccounts") == dapp.code("wallet_requestPermissions", ACCOUNTS) == code
    held.approve()
    assert first() == {"result": [dapp.me]}


def test_metamask_lists_the_selected_account_first(visit, chain):
    dapp = visit(accounts=2)
    first, second = map(str.lower, dapp.wallet.addresses)
    dapp.wallet.switch_account(second.upper().replace("0X", "0x"))
    assert dapp.events() == [["accountsChanged", [second, first]]]
    assert dapp.ask("personal_sign", "hello", first)
    dapp.wallet.switch_account(2)
    assert dapp.ask("eth_accounts") == [dapp.me, second, first]
    assert chain.balance(dapp.me) > 0


def test_rabby_shows_one_account_and_no_caveats(visit):
    dapp = visit(persona="rabby", accounts=2)
    first = dapp.me
    dapp.wallet.switch_account(1)
    assert dapp.events() == [["accountsChanged", [dapp.me]]]
    assert dapp.code("personal_sign", "hello", first) == -32602
    assert dapp.ask("wallet_getPermissions") == [{"parentCapability": "eth_accounts"}]


@pytest.mark.parametrize("persona", ["metamask", "rabby"])
def test_a_locked_wallet_keeps_prompts_waiting(visit, persona):
    dapp = visit(persona=persona)
    dapp.wallet.lock()
    seen = ([["accountsChanged", []]], []) if persona == "rabby" else ([], [dapp.me])
    assert (dapp.events(), dapp.ask("eth_accounts")) == seen
    assert dapp.page.evaluate("ethereum._metamask.isUnlocked()") is True

    signed = dapp.start("personal_sign", "hello", dapp.me)
    assert dapp.ask("metamask_getProviderState")["isUnlocked"] is False
    assert dapp.ask("eth_blockNumber") and dapp.last.outcome == "held"
    dapp.wallet.unlock()
    assert "result" in signed()
    assert dapp.ask("eth_accounts") == [dapp.me]
