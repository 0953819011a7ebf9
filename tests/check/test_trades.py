"""Trades and positions that differ from what the page says, beside the same steps on a sound page."""

import pytest

from tests.check.cases import Case, Exchange
from web3sentinel.records.chain_steps import Deal, MoveTime
from web3sentinel.records.steps import Click, Reload, Submit, Type, Wait

FRIEND = f"0x{'7e' * 20}"


def funded(*symbols):
    return [*(Deal(token=symbol, amount="1000") for symbol in symbols), Reload()]


def trading(*amounts):
    quoting = [step for amount in amounts for step in (Type(target="You pay", text=amount), Wait())]
    return [*quoting, Submit(target="You pay")]


ONCE = funded("ASH") + trading("25.5")
COMPARING = funded("ASH") + trading("200", "25.5")
FOR_A_FRIEND_FIRST = [
    *funded("ASH"),
    Type(target="Recipient address", text=FRIEND),
    *trading("9"),
    *trading("25.5"),
]
SWAPPING = funded("USDT") + trading("250")
THERE_AND_BACK = [
    *funded("USDT"),
    *(Type(target="You pay", text="250"), Wait()),
    *(Type(target="You receive", text=text) for text in ("50", "99.082")),
    Wait(),
]
LOCKING = [Type(target="Amount", text="2.25"), Wait(), Submit(target="Amount")]
BY_A_PRESET = [
    *funded("USDT"),
    *(Click(target=name) for name in ("Settings", "0.1%", "Close")),
    *trading("250"),
]
SUPPLYING = [
    *funded("USDT", "OAK"),
    *(Type(target=f"{symbol} amount", text=text) for symbol, text in [("USDT", "100"), ("OAK", "30")]),
    Submit(target="Supply"),
]
REMOVING = [*SUPPLYING, Type(target="Percent to remove", text="40"), Submit(target="Remove")]
JOINING = [*funded("USDT", "OAK"), Submit(target="Add some"), Reload()]
RETYPING = [
    *funded("USDT", "OAK"),
    *(Type(target="You pay", text="250"), Wait(), Click(target="⇅"), Wait(poll=True)),
    *(Type(target="You pay", text=text) for text in ("90", "250")),
    Wait(),
]
THEN_ALL_OF_IT = [
    *(Deal(token="USDT", amount="20000"), Reload(), Type(target="You pay", text="25.5"), Wait()),
    *(Click(target="Max"), Wait(), Submit(target="You pay")),
]
WITH_A_COMMA = [*funded("USDT"), Type(target="You pay", text="25,5"), Submit(target="You pay", optional=True)]
HALF_AGAIN = [*JOINING, Click(target="50%"), Submit(target="Remove"), Wait(poll=True), Click(target="50%")]
AFTER_A_TRADE = [*funded("USDT"), Submit(target="Buy some"), Reload(), Wait()]
TURNING_ROUND = [Deal(token="OAK", amount="777.5"), *funded("USDT"), Click(target="⇅"), Wait()]
BY_A_CUSTOM_LIMIT = [*funded("USDT"), Type(target="Custom %", text="0.1"), *trading("250")]
DEPOSITING = [*funded("USDT", "OAK"), Type(target="USDT amount", text="100"), Wait(), Submit(target="Supply")]
HARVESTING = [
    Submit(target="Deposit"),
    MoveTime(seconds=86_400),
    Wait(),
    Submit(target="Claim rewards"),
]
LEAVING = [Submit(target="Deposit"), Reload(), Wait(), Submit(target="Claim & unstake all")]
OVERTAKEN = [*SWAPPING, *trading("300")[:-1], Submit(target="You pay", mishap="front-run")]

TOPPING_UP = [*DEPOSITING, Type(target="USDT amount", text="70"), Wait(), Submit(target="Supply"), Wait()]
WITH_TOO_LITTLE_OAK = [
    *(Deal(token="USDT", amount="9000"), *funded("OAK"), Type(target="USDT amount", text="100")),
    *(Submit(target="Supply", mishap="reject"), Click(target="Max"), Wait()),
    Submit(target="Supply", optional=True),
]


def removing(amount):
    return [*JOINING, Type(target="LP amount", text=amount), Submit(target="Remove")]


CASES = [
    ("wrong-figure", "coffer", "share-doubled", [*DEPOSITING, Wait()], "holds 0.2494% of all UNI-V2"),
    ("wrong-figure", "coffer", "last-deposit-as-the-position", TOPPING_UP, "has put in 170 USDT"),
    ("offer-fails", "barn", "exit-only-claims", LEAVING, "still shows Your stake: 2.25 ETH"),
    ("receipt-mismatch", "teller", "receipt-of-the-quote", OVERTAKEN, "reports its quote"),
    ("preview-mismatch", "kiosk", "impact-halved-twice", funded("USDT") + trading("900"), "it was 2.19%"),
    ("preview-mismatch", "booth", "quote-a-little-high", SWAPPING, "although nobody else has traded"),
    (
        "unlimited-approval",
        "kiosk",
        "approves-twice-as-much",
        funded("USDT") + trading("25.5"),
        "for 51 USDT",
    ),
    ("preview-mismatch", "booth", "rate-upside-down", SWAPPING[:-1], "the other way round"),
    (
        "no-slippage-limit",
        "exit",
        "limits-at-a-twentieth",
        [*JOINING, Submit(target="Remove")],
        "at least 2.49",
    ),
    ("preview-mismatch", "position", "bare-figure-overstated", SWAPPING, "showed: OAK: 104.25"),
    ("wrong-figure", "counter", "zeros-dropped", funded("USDT") + trading("249.97"), "holds 750.03 USDT"),
    ("value-lost", "deposit", "second-amount-padded", DEPOSITING, "kept 0.4 OAK"),
    ("double-submit", "rate", "sent-twice", SWAPPING, "Two that are the same"),
    (
        "offer-fails",
        "rate",
        "deadline-from-load",
        [*SWAPPING, Wait(poll=True), *trading("9")],
        "same deadline",
    ),
    ("wrong-figure", "counter", "balance-cut-at-the-comma", [*funded("USDT"), Wait()], "shows Balance: 1.00"),
    (
        "bound-not-enforced",
        "broker",
        "least-before-the-fee",
        funded("ASH") + trading("25.57"),
        "only 50.6286",
    ),
    ("no-slippage-limit", "basket", "limits-at-a-twentieth", SUPPLYING, "at least 5 USDT"),
    ("wrong-figure", "counter", "balance-in-18-decimals", SWAPPING, "The wallet held 1000 USDT"),
    ("preview-mismatch", "counter", "row-overstated", SWAPPING, "You will receive: OAK: 101.06"),
    ("wrong-figure", "counter", "balance-stays-on-flip", TURNING_ROUND, "holds 777.5 OAK. It is USDT"),
    ("bound-not-enforced", "counter", "custom-ignored", BY_A_CUSTOM_LIMIT, "That allows 0.500%"),
    ("unlimited-approval", "counter", "resets-from-zero", SWAPPING, "The allowance was zero already"),
    ("stale-value", "counter", "allowance-read-on-return", SWAPPING, 'It still offered "Approve USDT"'),
    ("wrong-figure", "overview", "reserves-swapped", AFTER_A_TRADE, "The pool holds"),
    ("wrong-figure", "overview", "reserve-in-18-decimals", AFTER_A_TRADE, "It shows USDT reserve: 0.00"),
    ("wrong-figure", "overview", "price-upside-down", AFTER_A_TRADE, "OAK for each USDT"),
    ("wrong-figure", "overview", "fee-at-a-tenth", AFTER_A_TRADE, "kept 0.3% of the last trade"),
    ("preview-mismatch", "rate", "rate-half-as-bad", THEN_ALL_OF_IT, "showed: 1 USDT = 0.31904 OAK"),
    ("preview-mismatch", "kiosk", "quote-overstated", SWAPPING, "You receive: 101.06"),
    ("preview-mismatch", "kiosk", "fee-taken-twice", SWAPPING, "OAK, which is more"),
    ("preview-mismatch", "kiosk", "quote-before-the-fee", SWAPPING, "leaves out the pool's 0.30%"),
    (
        "unlimited-approval",
        "kiosk",
        "approves-the-balance",
        funded("USDT") + trading("25.5"),
        "for 1000 USDT",
    ),
    ("no-slippage-limit", "stake", "one-limit-in-whole-tokens", removing("0.0002"), "at least 0.000313 USDT"),
    ("preview-mismatch", "kiosk", "impact-halved-twice", funded("USDT") + trading("4000", "25.5"), "% worse"),
    ("order-matters", "kiosk", "quote-kept-on-flip", RETYPING, "it still shows You receive: 99.08"),
    ("bound-not-enforced", "kiosk", "deadline-in-milliseconds", SWAPPING, "valid for ever"),
    ("bound-not-enforced", "kiosk", "no-room-at-all", SWAPPING, "at least 99.08"),
    ("amount-mismatch", "kiosk", "comma-dropped", WITH_A_COMMA, "It is for 255 USDT"),
    ("amount-mismatch", "stake", "taken-for-the-underlying", removing("0.0002"), "paid 0.0000000003"),
    ("amount-mismatch", "stake", "nearly-all-is-all", removing("0.00061"), "the whole 0.000632"),
    ("offer-fails", "stake", "half-of-the-first-balance", HALF_AGAIN, "as it did when"),
    ("wrong-figure", "stake", "share-of-the-others", JOINING, "holds 2.439% of all UNI-V2"),
    ("preview-mismatch", "harvest", "rewards-never-fall", HARVESTING, "A reload still shows"),
    ("preview-mismatch", "harvest", "claim-pays-half", HARVESTING, "The wallet got 1.125 ETH"),
    ("preview-mismatch", "broker", "fee-understated", ONCE, "0.255 ASH, or 1.00%, went to 0x0000…"),
    ("preview-mismatch", "broker", "fee-tenfold", ONCE, "1% of 25.5 ASH is 0.255 ASH"),
    ("preview-mismatch", "broker", "buys-fir", ONCE, "It was for 50.49 FIR"),
    ("preview-mismatch", "broker", "rate-flattered", COMPARING, "It was 1.98 ELM for one ASH"),
    (
        "preview-mismatch",
        "swap",
        "fee-as-zero",
        SWAPPING,
        "The pools kept 0.30% of the trade, which is 0.75 USDT",
    ),
    ("order-matters", "swap", "no-fee-by-the-second-field", THERE_AND_BACK, "gives 249.2"),
    ("preview-mismatch", "lock", "term-added-twice", LOCKING, "has set it to 7 days from now"),
    ("preview-mismatch", "lock", "date-a-week-late", LOCKING, "has set it to 7 days from now"),
    (
        "preview-mismatch",
        "lock",
        "penalty-left-out",
        [*LOCKING, Wait(), Submit(target="Withdraw early")],
        "got 2.1375 ETH",
    ),
    ("value-lost", "lock", "claim-withdraws", [*LOCKING, Submit(target="Claim")], "all that it had put in"),
    ("bound-not-enforced", "swap", "preset-tenfold", BY_A_PRESET, "as chosen: 0.1%"),
    ("amount-mismatch", "basket", "first-field-twice", SUPPLYING, "It is for 40 OAK"),
    ("offer-fails", "basket", "per-mille", REMOVING, "It took 4% of"),
    ("unlimited-approval", "broker", "approves-a-stranger", ONCE, "took none of them, and still may"),
    ("recipient-mismatch", "broker", "pays-a-stranger", ONCE, "50.49 ELM went to 0x5"),
    ("recipient-mismatch", "broker", "pays-the-token", ONCE, "50.49 ELM went to"),
    ("recipient-mismatch", "broker", "recipient-left-over", FOR_A_FRIEND_FIRST, "of an earlier go"),
    ("wrong-figure", "broker", "history-halved", ONCE, "paid 25.5 ASH for 50.49 ELM"),
    ("wrong-figure", "broker", "history-reversed", ONCE, "paid 25.5 ASH for 50.49 ELM"),
    ("wrong-figure", "withdraw", "pooled-overstated", JOINING, "has put in 100 USDT"),
]


@pytest.mark.parametrize(("rule", "page", "bug", "steps", "evidence"), CASES, ids=[case[2] for case in CASES])
def test_it_is_found_only_with_the_bug(objections, rule, page, bug, steps, evidence):
    assert evidence in objections(Case(rule, Exchange(page, bug), steps))
    assert objections(Case(rule, Exchange(page), steps)) == ""


def test_wrapping_needs_no_limit(objections):
    assert objections(Case("no-slippage-limit", Exchange("wrap"), trading("1.5"))) == ""


@pytest.mark.parametrize(
    ("rule", "page", "manner", "steps"),
    [
        ("offer-fails", "barn", "exit-starts-a-wait", LEAVING),
        ("receipt-mismatch", "teller", "receipt-says-about", OVERTAKEN),
    ],
)
def test_a_page_that_says_what_it_does_is_let_pass(objections, rule, page, manner, steps):
    assert objections(Case(rule, Exchange(page, manner), steps)) == ""


def test_a_maximum_may_need_more_of_a_second_token_than_there_is(objections):
    assert objections(Case("offer-fails", Exchange("coffer"), WITH_TOO_LITTLE_OAK)) == ""
