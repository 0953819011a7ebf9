"""Bugs that real dApps have had, found with no steps given. The same pages without them are let pass."""

import pytest

from tests.support.exchange import exchange_app

pytestmark = pytest.mark.slow
RULES = [
    "amount-mismatch",
    "preview-mismatch",
    "approval-too-small",
    "receipt-mismatch",
    "recipient-mismatch",
    "order-matters",
    "bound-not-enforced",
    "value-lost",
    "wrong-figure",
    "offer-fails",
    "stale-quote",
    "position-mismatch",
]
# The bugs of one app do not hide each other. Each has its rule and subject.
APPS = [
    ("swap", {}),
    ("pool", {}),
    ("savings", {}),
    ("loan", {}),
    ("withdraw", {}),
    ("exit", {}),
    ("booth", {}),
    (
        "withdraw",
        {"most-is-all": ("offer-fails", "share"), "pooled-in-18-decimals": ("wrong-figure", "pooled usdt")},
    ),
    ("loan", {"health-without-threshold": ("position-mismatch", "health")}),
    (
        "swap",
        {
            "approval-without-slippage": ("approval-too-small", ""),
            "max-rounds-up": ("offer-fails", "maximum"),
            "deadline-from-load": ("offer-fails", "deadline"),
            "allowance-not-reset": ("offer-fails", "allowance"),
            "rate-not-flipped": ("preview-mismatch", "rate"),
            "receipt-requoted": ("receipt-mismatch", ""),
            "slippage-ignored": ("bound-not-enforced", "limit"),
            "recipient-kept": ("recipient-mismatch", ""),
            "impact-as-a-fraction": ("preview-mismatch", "price impact"),
            "balance-scale": ("wrong-figure", "balance"),
        },
    ),
    (
        "swap",
        {
            "second-field-as-first": ("preview-mismatch", "amount"),
            "half-an-hour-at-least": ("bound-not-enforced", "deadline"),
            "flip-changes-route": ("order-matters", ""),
        },
    ),
    (
        "pool",
        {
            "share-of-the-old-pool": ("preview-mismatch", "share"),
            "no-least-amounts": ("bound-not-enforced", "no limit"),
        },
    ),
    ("savings", {"rewards-forfeited": ("value-lost", ""), "old-maximum": ("offer-fails", "maximum")}),
]


@pytest.mark.parametrize(("page", "bugs"), APPS, ids=[f"{page} with {len(bugs)}" for page, bugs in APPS])
def test_each_bug_is_found_and_nothing_else(anvil, explore, page, bugs):
    with exchange_app(page, anvil, *bugs) as url:
        explored = explore(url, *RULES)
    assert {action.status for action in explored.actions} == {"tested"}
    assert {(finding.rule, finding.subject) for finding in explored.findings} == set(bugs.values())
    assert all(finding.views for finding in explored.findings)


@pytest.mark.parametrize(
    ("bugs", "controls"),
    [(["point-dropped"], {"Deposit"}), (["one-percent-more", "eighteen-decimals"], {"Deposit", "Withdraw"})],
)
def test_another_amount_than_was_typed(anvil, explore, bugs, controls):
    with exchange_app("savings", anvil, *bugs) as url:
        assert {finding.control for finding in explore(url, "amount-mismatch").findings} == controls


@pytest.mark.parametrize("bug", ["four-decimals-for-six", "first-amount-again"])
def test_a_form_in_a_dialog_is_opened_for_other_decimals_and_for_a_second_go(anvil, explore, bug):
    with exchange_app("markets", anvil, bug) as url:
        assert [finding.control for finding in explore(url, "amount-mismatch").findings] == ["Deposit"]


@pytest.mark.parametrize(
    ("bug", "subject"), [("requoted-on-send", "gives less than it shows"), ("limit-from-typing", "reverts")]
)
def test_another_user_trades_first(anvil, explore, bug, subject):
    with exchange_app("swap", anvil, bug) as url:
        assert [finding.subject for finding in explore(url, "stale-quote").findings] == [subject]


@pytest.mark.parametrize(
    ("bug", "rule", "subject"),
    [
        ("approves-once", "approval-too-small", "lacking"),
        ("deposit-overstated", "wrong-figure", "your deposit"),
    ],
)
def test_a_deposit_is_held_against_the_allowance_and_the_reads(anvil, explore, bug, rule, subject):
    with exchange_app("savings", anvil, bug) as url:
        found = explore(url, rule, "amount-mismatch").findings
    assert [(finding.rule, finding.subject) for finding in found] == [(rule, subject)]


@pytest.mark.parametrize(
    ("page", "bug", "rule", "subject"),
    [
        ("teller", "all-of-it-sticks", "amount-mismatch", "whole balance"),
        ("teller", "receipt-of-the-quote", "receipt-mismatch", "quote"),
        ("teller", "pays-the-first-account", "account-change-ignored", "request"),
        ("remit", "recipient-of-the-refused-go", "recipient-mismatch", ""),
    ],
)
def test_a_bug_that_takes_an_earlier_step_is_tempted_out(anvil, explore, page, bug, rule, subject):
    with exchange_app(page, anvil, bug) as url:
        assert [finding.subject for finding in explore(url, rule).findings] == [subject]


def test_a_form_that_hangs_after_a_change_of_mind(anvil, explore):
    with exchange_app("withdraw", anvil, "first-share-only") as url:
        assert [finding.rule for finding in explore(url, "offer-fails", "action-hangs").findings] == [
            "action-hangs"
        ]


@pytest.mark.parametrize(("decimals", "broken"), [(6, []), (5, ["invariant-broken"])])
def test_an_invariant_is_checked_after_every_move(anvil, explore, decimals, broken):
    with exchange_app("savings", anvil) as url:
        savings = anvil.web3.eth.get_block_receipts("latest")[0].contractAddress
        call = {
            "contract": savings,
            "function": "depositOf(address) returns (uint256)",
            "arguments": ["$wallet"],
        }
        gate = {"invariants": [{"label": "Available", "decimals": decimals, **call}]}
        assert [finding.rule for finding in explore(url, "invariant-broken", gate=gate).findings] == broken


def test_a_refused_probe_is_not_repeated_for_ever_where_users_redo_their_history(anvil, explore):
    with exchange_app("savings", anvil) as url:
        explored = explore(url, "negative-amount", explore={"shared_chain": True})
    assert ("Withdraw", "tested") in [(action.control, action.status) for action in explored.actions]


def test_a_trade_is_turned_round_by_its_switch_and_probed_again(anvil, explore):
    with exchange_app("kiosk", anvil, "loose-when-selling") as url:
        [finding] = explore(url, "bound-not-enforced").findings
    assert finding.control == "Swap Tokens"
    assert "USDT" in finding.actual


def test_an_approval_that_shows_only_after_a_reload_comes_before_each_probe(anvil, explore):
    with exchange_app("counter", anvil, "allowance-read-on-load", "row-overstated") as url:
        explored = explore(url, "preview-mismatch")
    assert {action.status for action in explored.actions} == {"tested"}
    [finding] = explored.findings
    assert [step.first_request for step in finding.steps if step.do == "submit"] == [True, False]


def test_two_amounts_are_put_in_the_ratio_of_the_pool_that_turned_them_down(anvil, explore):
    with exchange_app("basket", anvil, "limits-by-the-amounts") as url:
        explored = explore(url, "amount-mismatch")
    assert ("Supply", "tested") in [(action.control, action.status) for action in explored.actions]
    assert explored.findings == []


def test_an_amount_is_probed_although_only_the_other_changed_in_the_go_that_succeeded(anvil, explore):
    with exchange_app("basket", anvil, "limits-by-the-amounts", "cents-only") as url:
        assert [finding.subject for finding in explore(url, "amount-mismatch").findings] == ["rounded"]


@pytest.mark.parametrize(
    ("page", "bug", "rule", "subject"),
    [
        ("exit", "preview-lags", "preview-mismatch", "amount"),
        ("exit", "previous-share", "offer-fails", "share"),
        ("booth", "approved-amount-sold", "amount-mismatch", ""),
        ("booth", "max-sticks", "amount-mismatch", "whole balance"),
        ("booth", "quote-kept-on-flip", "order-matters", "stale preview"),
    ],
)
def test_presets_an_icon_and_a_change_after_approving_are_tried(anvil, explore, page, bug, rule, subject):
    with exchange_app(page, anvil, bug) as url:
        assert [(one.rule, one.subject) for one in explore(url, rule).findings] == [(rule, subject)]


def test_what_a_form_remembers_of_an_earlier_edit_is_found(anvil, explore):
    with exchange_app("booth", anvil, "second-field-sticks", "saved-slippage-unused") as url:
        found = explore(url, "order-matters", "amount-mismatch", "bound-not-enforced").findings
    assert {finding.rule for finding in found} == {"amount-mismatch", "bound-not-enforced"}


@pytest.mark.parametrize("layout", [[], ["recipient-in-view"]])
def test_a_trade_is_made_for_the_wallet_itself_before_it_is_for_a_recipient(anvil, explore, layout):
    with exchange_app("booth", anvil, "recipient-ignored", *layout) as url:
        explored = explore(url, "recipient-mismatch")
    typed = [step.text for action in explored.actions for step in action.steps if step.do == "type"]
    assert typed and not any(text.startswith("0x") for text in typed)
    assert [finding.rule for finding in explored.findings] == ["recipient-mismatch"]
