"""Each rule beside the look-alikes that it must let pass. The whole runs show each on real apps."""

import pytest

from tests.check.cases import Case, TipJar
from web3sentinel.check.rules.internal_id_label import looks_internal
from web3sentinel.check.rules.wrong_chain_unguarded import UNKNOWN_CHAIN
from web3sentinel.records.chain_steps import MoveTime
from web3sentinel.records.steps import Click, Submit, Type, Wait, WalletAction

LENIENT = "objection = () => {};"
TICKER = "setInterval(() => ($('tick').textContent = `Price +${Math.random()}`), 200);"
POSTS_ONCE = """$('send').onclick = async () => {
  setBusy(true); await fetch('/', {method: 'POST'}); setBusy(false); say('Noted') }"""
LISTED_ON_LOAD = """$('tick').textContent = localStorage.last ?? 'No tips yet';
  $('amount').oninput = () => (localStorage.last = `Last tip: ${$('amount').value}`)"""
ASKS_AROUND = """$('send').onclick = () => { say(Math.random());
  fetch('/flags'); fetch('/track', {method: 'POST', body: 'clicked'}).catch(() => {});
  fetch('/flags', {method: 'POST', body: '{"jsonrpc": "2.0", "id": 1, "method": "eth_gasPrice"}'}) }"""
TRACKED = "fetch('/track', {method: 'POST', body: 'seen'}).catch("
DROPS = "$('send').onclick = () => onAccounts([]);"
PAYS_FROM_THE_NODE = """$('send').onclick = () => {};
  fetch('/', {method: 'POST', body: '{"jsonrpc": "2.0", "id": 1, "method": "eth_accounts"}'});"""
FAUCET = "$('send').textContent = 'Get test tokens';"
REVERTS = (
    "$('send').onclick = () => ask('eth_sendTransaction', {from: account, data: '0xfe', gas: '0x30000'})"
)
STORES = "0x6001600055"
MODAL = """onReceipt = () => document.body.insertAdjacentHTML('beforeend',
  '<div id=modal style="position: fixed; inset: 0; background: white">Sent <button>Close</button></div>');"""
WAITS_IN_A_MODAL = """follow = () => new Promise(() => document.body.insertAdjacentHTML('beforeend',
  '<div style="position: fixed; inset: 0; background: white">Sending…</div>'));"""
APPROVES_FIRST = """$('send').insertAdjacentHTML('beforebegin', '<button id=approve>Approve</button>');
  $('send').disabled = true;
  $('approve').onclick = () => ask('eth_sendTransaction', {from: account, to: `0x${'7e'.repeat(20)}`,
    data: `0x095ea7b3${'1'.padStart(64, 0)}${toWei($('amount').value).toString(16).padStart(64, 0)}`});"""
OTHER_NETWORK = """$('send').onclick = async () => {
  await ask('wallet_addEthereumChain', {chainId: '0x705', chainName: 'Other',
  rpcUrls: ['https://other.invalid'], nativeCurrency: {name: 'Ether', symbol: 'ETH', decimals: 18}});"""
COUNTS_AT_ONCE = """$('tick').textContent = `Your tips: ${localStorage.tips ?? '0.00'} ETH`;
  let count = () => ($('tick').textContent = `Your tips: ${keep(Number($('amount').value).toFixed(2))} ETH`);
  let keep = (tips) => tips;
  const followed = follow;
  follow = (hash) => (count(), followed(hash));"""
REMEMBERS = "if (localStorage.sent) say('Tip %s'); follow = () => new Promise(() => (localStorage.sent = 1));"
CALCULATOR = """$('tick').textContent = 'Your votes: 0';
  $('amount').oninput = () => ($('tick').textContent = `Your votes: ${$('amount').value * 2}`)"""
BESIDE_AN_ICON = """onReceipt = () => ($('status').innerHTML =
  '<svg width=9 height=9 stroke=%s></svg><div>Tip for the band</div>');"""
KEEPS_THE_FIRST = """const asked = ethereum.request.bind(ethereum); let first;
  ethereum.request = ({method, params}) => asked({method, params: method === 'eth_sendTransaction'
    ? [{...params[0], data: first}] : params});
  const followed = onAccounts; onAccounts = (all) => ((first ??= all[0]), followed(all));"""
UNLABELLED = """refresh = async () => {
  held = BigInt(await ask('eth_getBalance', account, 'latest'));
  $('tick').innerHTML = `<div>Balloons</div><div>🎈 ${(Number(held) / 1e18).toFixed(2)}</div>` };"""
ONLY_ONCE = """onAccounts = ([first]) => { const isFirst = !account; account = first;
  $('connect').hidden = Boolean(first); $('account').textContent = first;
  if (isFirst && first) refresh(); };"""
AS_A_FLOAT = """objection = () => {}; onError = (error) => say(error.message);
  toWei = (text) => { if (/e/.test(+text)) throw Error(`invalid decimal ${+text}`); return 1n };"""
MAX = """$('amount').insertAdjacentHTML('afterend', '<button id=max>Max</button>');
  $('max').onclick = () => ($('amount').value = %s);"""
DEAD_REVIEW = """$('send').onclick = () => document.body.insertAdjacentHTML('beforeend',
  '<dialog open><p>If the price moves, it will revert.</p><button onclick=0>Confirm</button></dialog>');"""
FIRST_ACCOUNTS_REWARDS = """$('tick').textContent = `Rewards: ${localStorage.switched ? 0 : 3.21} OAK`;
  ethereum.on('accountsChanged', ([a]) => (localStorage.first ??= a) !== a && (localStorage.switched = 1));"""
SWAP = "$('send').textContent = 'Swap';"


FORECASTS = """$('tick').textContent = 'Tipped: 10.00 ETH';
  $('amount').insertAdjacentHTML('afterend', '<p id=next></p>');
  $('amount').oninput = () => ($('next').textContent = `%s ${(10 + $('amount').value * %s).toFixed(2)} ETH`);
  onReceipt = () => (say('Thanks'), $('next').remove(), ($('tick').textContent = 'Tipped: 17.50 ETH'));"""
REVIEWED = """const tip = $('send').onclick;
  $('amount').oninput = () => ($('tick').textContent = 'Fee: 0.075 ETH');
  $('send').onclick = () => { document.body.insertAdjacentHTML('beforeend',
    '<dialog open><p>Fee: %s ETH</p><button id=ok>Confirm</button></dialog>');
    $('ok').onclick = () => ($('ok').parentNode.remove(), tip()) };"""
A_PAIRS_PRICE = REVIEWED.replace("Fee: 0.075 ETH", "Rate ETH/OAK: 0.5000").replace(
    "Fee: %s ETH", "Price ETH/OAK: %s"
)
SYMBOLS_FIRST = REVIEWED.replace(
    "<p>Fee: %s ETH</p>", "<div><p>OAK</p><p>5.25</p></div><div><p>ETH</p><p>7.5</p></div>"
)
UNDER_HEADINGS = """const [field, send] = [$('amount').parentNode, $('send')];
  send.parentNode.insertAdjacentHTML('beforeend', `<div><div id=from><h3>From</h3></div>
    <div><h3>To</h3><button>OAK Oak token</button><input disabled aria-label=Output></div></div>
    <div id=end></div>`);
  $('from').append(field); $('end').append(send);"""
WORTH = """$('tick').textContent = 'ETH price: $2,000.00';
  $('tick').insertAdjacentHTML('afterend', '<p>Raised: 12.50 ETH ($%s)</p>');"""
IN_TILES = """const tile = (caption, amount, worth) =>
    `<div><p>${caption}</p><div><div>${amount}</div><div>OAK</div></div><p>${worth}</p></div>`;
  $('tick').outerHTML = tile('Total staked', '10,000', '$12,960') + tile('My Earned', '0.068', '≃ $%s');"""
PRICES_GAS = """const asked = ethereum.request.bind(ethereum);
  ethereum.request = ({method, params}) => asked({method, params: method === 'eth_sendTransaction'
    ? [{...params[0], gasPrice: `0x${(%s * 1e9).toString(16)}`}] : params});"""
FOR_AN_ADDRESS = """$('amount').parentNode.innerHTML = 'Address <input>';
  $('send').onclick = () =>
  ask('eth_sendTransaction', {from: account, to: `0x${'%s'.repeat(20)}`, value: '0x1'});"""
A_TOAST_NAMES_IT = """$('amount').parentNode.replaceWith(Object.assign(document.createElement('p'),
    {textContent: 'OAK'}), $('amount'));
  $('tick').outerHTML = '<button>At 10:33 PM you have approved the spending of OAK</button>';"""
RETRIES = """const asked = ethereum.request.bind(ethereum);
  ethereum.request = (request) => asked(request).catch(() => asked(request));"""
EVERYONES_TIPS = """const show = () => ($('tick').textContent = `%s: ${localStorage.tips ?? '0.00'} ETH`);
  show(); onReceipt = () => ((localStorage.tips = '7.50'), show(), say('Thanks'));"""

switching = [WalletAction(action="switch_account", value=1)]
disconnecting = [WalletAction(action="disconnect")]
submitting = [Submit(target="Amount", optional=True)]
typing = [Type(target="Amount", text="7.5")]
reading = [*typing, Wait(), *submitting]
straying = [WalletAction(action="switch_chain", value=UNKNOWN_CHAIN)]
addressing = [Type(target="Address", text=f"0x{'7e' * 20}"), Submit(target="Address")]
nothing = []


def pressing(name):
    return [Click(target=name)]


def tipping(amount, mishap=None):
    return [
        Type(target="Amount", text=amount, optional=True),
        Submit(target="Amount", mishap=mishap, optional=True),
    ]


BUGS = [
    ("negative-amount", "objection = (text) => text < 0 && ' '", tipping("-5"), "with no message"),
    ("negative-amount", LENIENT, tipping("-5"), "went to the wallet"),
    ("malformed-amount", LENIENT + "onError = (e) => say(e.message)", tipping("1.2.3"), "BigInt"),
    ("over-balance", LENIENT, tipping("201"), "went to the wallet"),
    ("amount-mismatch", "toWei = (t) => BigInt(t * 1e6)", tipping("7.5"), "It is for 0.0000000000075 ETH"),
    ("amount-mismatch", "toWei = (t) => BigInt(parseInt(t)) * 10n ** 18n", tipping("7.5"), "rounded to 7"),
    ("amount-mismatch", LENIENT + "toWei = (t) => BigInt(t.slice(1)) * 10n ** 18n", tipping(".3"), "3 ETH"),
    ("broken-value", "say(`Ends ${new Date(1.8e9).toLocaleString('en-US')}`)", nothing, "1/21/1970"),
    ("no-preview", SWAP + TICKER, typing, "no text or figure changed"),
    (
        "no-preview",
        SWAP + "oninput = () => ($('tick').outerHTML = '<p>The feed is stale')",
        typing,
        "no text",
    ),
    ("no-slippage-limit", SWAP, tipping("7.5"), "none was in sight"),
    ("action-hangs", TICKER + "$('send').onclick = () => {}", tipping("7.5"), "Nothing changed"),
    ("action-hangs", PAYS_FROM_THE_NODE, tipping("7.5"), "Nothing changed"),
    ("action-hangs", DEAD_REVIEW, tipping("7.5"), "Nothing changed"),
    ("action-hangs", FAUCET + "$('send').onclick = () => {}", tipping("7.5"), "Nothing changed"),
    ("double-submit", "setBusy = () => {}", tipping("7.5", "double-click"), "Two requests"),
    ("rejection-unhandled", "setBusy = () => (busy = true)", tipping("7.5", "reject"), "does nothing"),
    ("false-success", "onError = () => say('Tip sent!')", tipping("7.5", "fail"), "Tip sent!"),
    ("lost-track", "follow = () => say('Tip confirmed!')", tipping("7.5", "cancel"), "is pending"),
    ("lost-track", "onReplaced = () => say('Thank you!')", tipping("7.5", "cancel"), "was cancelled"),
    ("lost-track", "say = () => {}; follow = () => {}", tipping("7.5", "speed-up"), "nothing says so"),
    ("lost-track", "onReplaced = onError", tipping("7.5", "speed-up"), "was sped up"),
    ("lost-track", "onReplaced = () => new Promise(() => {})", tipping("7.5", "speed-up"), "stays busy"),
    ("lost-track", "onReplaced = () => say('Thank you!')", tipping("7.5", "drop"), "was dropped"),
    ("lost-track", COUNTS_AT_ONCE, tipping("7.5", "cancel"), "Your tips: 7.50"),
    (
        "lost-track",
        COUNTS_AT_ONCE + "keep = (n) => (localStorage.tips = n)",
        tipping("7.5", "reorg"),
        "undone",
    ),
    ("lost-track", REMEMBERS % "confirmed!", tipping("7.5", "reload"), "is pending"),
    ("lost-track", REMEMBERS % "pending…", tipping("7.5", "reload"), "stays busy"),
    ("wrong-chain-unguarded", "isRightChain = () => true", straying + tipping("1"), "on chain"),
    (
        "double-submit",
        "$('send').onclick = () => fetch('/', {method: 'POST'})",
        tipping("1", "double-click"),
        "Two",
    ),
    ("failed-request", TRACKED + "() => fetch('/api/tips'))", nothing, "/api/tips fails with 404"),
    ("page-error", TRACKED + "() => { throw Error('See https://react.dev/418') })", nothing, "react.dev"),
    ("connection-lost", DROPS, pressing("Send tip"), "asks to connect again"),
    ("stale-value", LISTED_ON_LOAD, tipping("7.5"), "shows only after a reload"),
    ("stale-value", LISTED_ON_LOAD + "; toWei = () => 0n", tipping("7.5"), "shows only after a reload"),
    (
        "action-reverts",
        REVERTS.replace("0xfe", STORES).replace("0x30000", "0xf000"),
        tipping("7.5"),
        "too low a gas limit",
    ),
    ("action-reverts", REVERTS, tipping("7.5"), "reverted"),
    (
        "page-broken",
        "document.querySelector('section').innerHTML = 'Something went wrong.'",
        nothing,
        "went wrong",
    ),
    ("page-broken", "document.querySelector('section').innerHTML = 'Loading…'", nothing, "stays at"),
    ("dialog-stuck", MODAL, tipping("7.5"), "covers the page"),
    ("over-balance", APPROVES_FIRST, tipping("201"), "approve"),
    ("page-error", "setTimeout(() => missing(), 500)", nothing, "missing is not defined"),
    ("false-success", "onError = () => say('Tip sent!')", tipping("7.5", "reject"), "that was rejected"),
    ("receipt-mismatch", "onReceipt = () => say('Tip confirmed: 100.00 ETH')", tipping("7.5"), "100.00 ETH"),
    ("false-success", BESIDE_AN_ICON % "green", tipping("7.5", "revert"), "beside a green icon"),
    ("rejection-unhandled", "onReceipt = () => {}", tipping("7.5", "revert"), "stuck after a revert"),
    ("lost-track", "onReceipt = () => {}", tipping("7.5"), "that was mined"),
    (
        "page-broken",
        "oninput = () => $('amount').value.length > 6 && document.body.replaceChildren()",
        tipping("1.1234567"),
        "It is blank",
    ),
    (
        "page-error",
        "oninput = () => $('amount').value == '7.5' && missing()",
        tipping("-5") + typing,
        "missing is not defined",
    ),
    ("negative-amount", LENIENT, tipping("0"), "an amount of zero"),
    ("account-change-ignored", KEEPS_THE_FIRST, switching + tipping("7.5"), "It names 0x"),
    ("account-change-ignored", UNLABELLED + ONLY_ONCE, tipping("7.5") + switching, "🎈 92.50"),
    (
        "account-change-ignored",
        "onAccounts = ((go) => (all) => all[0] && go(all))(onAccounts)",
        disconnecting,
        "still shows",
    ),
    ("offer-fails", AS_A_FLOAT, tipping("0.0000003"), "3e-7"),
    ("offer-fails", MAX % "1", tipping("7.5") + pressing("Max"), "The preset enters 1, and"),
    (
        "offer-fails",
        MAX % "92.4999" + "toWei = ((go) => (text) => text > 90 ? held : go(text))(toWei)",
        tipping("7.5") + pressing("Max") + submitting,
        "which fails",
    ),
    ("preview-mismatch", FORECASTS % ("Tipped after:", 2), reading, "It came to Tipped: 17.50 ETH"),
    ("preview-mismatch", FORECASTS % ("Tipped: 10.00 →", 0.5), reading, "It came to Tipped: 17.50 ETH"),
    ("preview-mismatch", REVIEWED % "0.75", reading, "Its review says Fee: 0.75 ETH"),
    ("recipient-mismatch", FOR_AN_ADDRESS % "5a", addressing, "nowhere in the request"),
    (
        "amount-mismatch",
        "toWei = (t) => BigInt(Math.round(t * 100)) * 10n ** 16n",
        tipping("75.4049"),
        "was rounded",
    ),
    ("preview-mismatch", A_PAIRS_PRICE % "2.0000", reading, "Its review says Price ETH/OAK: 2.0000"),
    (
        "amount-mismatch",
        UNDER_HEADINGS + "toWei = (t) => BigInt(t * 1e6)",
        tipping("7.5"),
        "It is for 0.0000",
    ),
    ("value-lost", PRICES_GAS % 500, tipping("7.5"), "It paid 500 gwei"),
    ("rejection-unhandled", RETRIES, tipping("7.5", "reject"), "asks again"),
    ("wrong-figure", IN_TILES % "85.68", nothing, '"My Earned" is not'),
    ("wrong-figure", WORTH % "12.50", nothing, "one ETH is worth $2,000"),
    ("lost-track", "onReceipt = () => say('Transaction failed')", tipping("7.5"), "that succeeded"),
    ("account-change-ignored", EVERYONES_TIPS % "Your deposit", tipping("7.5") + switching, "done nothing"),
]
LOOK_ALIKES = [
    ("preview-mismatch", FORECASTS % ("Tipped after:", 1), reading),
    ("preview-mismatch", FORECASTS % ("Tipped: 10.00 →", 1), reading),
    ("preview-mismatch", REVIEWED % "0.07", reading),
    ("recipient-mismatch", FOR_AN_ADDRESS % "7e", addressing),
    (
        "page-error",
        "setTimeout(console.error, 1500, 'execution reverted: Stale price')",
        [MoveTime(seconds=9000)],
    ),
    ("preview-mismatch", A_PAIRS_PRICE % "0.5000", reading),
    ("preview-mismatch", SYMBOLS_FIRST, reading),
    (
        "negative-amount",
        A_TOAST_NAMES_IT,
        [Type(target="OAK", text="-5"), Submit(target="OAK", optional=True)],
    ),
    ("value-lost", PRICES_GAS % 20, tipping("7.5")),
    ("wrong-figure", IN_TILES % "0.09", nothing),
    ("wrong-figure", WORTH % "24,800.00", nothing),
    ("lost-track", "onReceipt = () => say('Failed to load your transaction list')", tipping("7.5")),
    ("account-change-ignored", EVERYONES_TIPS % "Total deposits", tipping("7.5") + switching),
    ("false-success", BESIDE_AN_ICON % "red", tipping("7.5", "revert")),
    ("account-change-ignored", "", switching + tipping("7.5")),
    ("account-change-ignored", UNLABELLED, tipping("7.5") + switching),
    ("account-change-ignored", "", disconnecting),
    ("value-lost", FIRST_ACCOUNTS_REWARDS, switching + tipping("7.5")),
    ("page-error", "oninput = () => $('amount').value == '-5' && missing()", tipping("-5") + typing),
    ("rejection-unhandled", "", tipping("7.5", "revert")),
    ("lost-track", "onReceipt = () => setTimeout(say, 3000, 'Thanks')", tipping("7.5")),
    ("offer-fails", MAX % "92", tipping("7.5") + pressing("Max")),
    (
        "offer-fails",
        MAX % "10" + "$('tick').textContent = 'A tip is 10 ETH at most'",
        tipping("7.5") + pressing("Max"),
    ),
    ("negative-amount", "objection = () => 'No less than one has to be sent to us'", tipping("-5")),
    ("over-balance", "", tipping("500") + tipping("600")),
    ("action-hangs", "objection = () => 'Whom is it for?'", tipping("1") + tipping("2")),
    ("connection-lost", OTHER_NETWORK + "onAccounts([]) }", pressing("Send tip")),
    ("page-error", OTHER_NETWORK + "await ask('eth_blockNumber') }", pressing("Send tip")),
    ("negative-amount", "objection = () => 'Kwota nieprawidłowa'", tipping("-5")),
    (
        "negative-amount",
        "$('amount').oninput = (e) => (e.target.value = e.target.value.replace('-', ''))",
        tipping("-5"),
    ),
    ("malformed-amount", "say = (text) => alert(text)", tipping("12abc")),
    ("over-balance", LENIENT + "refresh = () => ($('balance').textContent = '1.00')", tipping("5")),
    ("amount-mismatch", "", tipping("7.5")),
    ("no-preview", "", typing),
    ("no-preview", SWAP + "$('amount').oninput = () => setTimeout(say, 900, 'About 9 USD')", typing),
    ("no-slippage-limit", "$('send').textContent = 'Buy'", tipping("7.5")),
    ("action-hangs", "$('send').onclick = () => setTimeout(say, 2000, 'Closed today')", tipping("7.5")),
    ("action-hangs", FAUCET + PAYS_FROM_THE_NODE, tipping("7.5")),
    ("double-submit", "setBusy = (now) => (busy = now)", tipping("7.5", "double-click")),
    ("double-submit", POSTS_ONCE, tipping("1", "double-click")),
    ("double-submit", ASKS_AROUND, tipping("1", "double-click")),
    (
        "connection-lost",
        DROPS + "$('send').textContent = 'Use window.ethereum'",
        pressing("Use"),
    ),
    ("rejection-unhandled", "onError = () => say('')", tipping("7.5", "reject")),
    ("false-success", "onError = () => say('Your tip was not completed.')", tipping("7.5", "fail")),
    ("false-success", "onError = () => say('Use your wallet to complete it.')", tipping("7.5", "fail")),
    ("false-success", "onError = () => say('Minimum received')", tipping("7.5", "fail")),
    ("lost-track", "onReplaced = onError", tipping("7.5", "cancel")),
    ("negative-amount", f"{LENIENT} toWei = () => 10n ** 17n", tipping("-7.5")),
    ("lost-track", "onReplaced = () => new Promise(() => {})", tipping("7.5", "drop")),
    ("lost-track", COUNTS_AT_ONCE, tipping("7.5", "reorg")),
    ("lost-track", "", tipping("7.5", "reload")),
    ("stale-value", CALCULATOR, tipping("7.5")),
    ("lost-track", "onReplaced = () => say('Thank you!')", tipping("7.5", "speed-up")),
    ("stale-value", TICKER + "onReceipt = () => setTimeout(refresh, 4000, say('Thanks'))", tipping("7.5")),
    ("page-error", "onError = (error) => { throw error }", tipping("7.5", "reject")),
    ("broken-value", "say('A transfer to the null address cannot be undone by us or anyone.')", nothing),
    ("failed-request", "fetch('/favicon.ico')", nothing),
    ("dialog-stuck", MODAL + "onkeydown = () => $('modal').remove()", tipping("7.5")),
    ("dialog-stuck", WAITS_IN_A_MODAL, tipping("7.5", "drop")),
    ("page-broken", "say('Loading…')", nothing),
    ("stale-value", "onReceipt = () => setTimeout(refresh, 12000, say('Thanks'))", tipping("7.5")),
]


@pytest.mark.parametrize(("rule", "script", "steps", "evidence"), BUGS, ids=[bug[0] for bug in BUGS])
def test_a_bug_is_found(objections, rule, script, steps, evidence):
    assert evidence in objections(Case(rule, TipJar(script), steps))


@pytest.mark.parametrize(("rule", "script", "steps"), LOOK_ALIKES, ids=[case[0] for case in LOOK_ALIKES])
def test_a_look_alike_passes(objections, rule, script, steps):
    assert objections(Case(rule, TipJar(script), steps)) == ""


# A recording cannot show that a mishap still befalls a page, or that a question is still answered.
LIVE = {mishap: bug for bug in BUGS for step in bug[2] if (mishap := getattr(step, "mishap", None))}
LIVE |= {bug[3]: bug for bug in BUGS if bug[3] in ("too low a gas limit", "covers the page", "🎈 92.50")}


@pytest.mark.slow
@pytest.mark.parametrize(("rule", "script", "steps", "evidence"), LIVE.values(), ids=list(LIVE))
def test_a_bug_is_found_on_a_live_page(objections, rule, script, steps, evidence):
    assert evidence in objections(Case(rule, TipJar(script), steps), live=True)


def test_which_names_are_internal():
    internal = ["slider-ex-2", "btn_submit", "amountInput", ":r1f:", "radix-:r3:", "trade.form.submit"]
    human = ["Auto-compound", "ERC-20", "eth_accounts", "stETH", "ETH-USD", "Toggle", "pay.vitalik.eth", "2x"]
    assert [name for name in internal + human if looks_internal(name)] == internal
