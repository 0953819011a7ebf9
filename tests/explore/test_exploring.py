"""What the explorer does with whatever it finds, and in what order."""

import asyncio

import pytest
from aiohttp import web

from tests.support.environments import opened
from tests.support.patterns import pattern_app
from tests.support.servers import pages_app, serve
from tests.support.tipjar import tipjar
from web3sentinel.core import block_on
from web3sentinel.explore.jobs import Job, JobQueue, Urgency

STICKS_AFTER_A_REJECTION = r"""document.body.insertAdjacentHTML('beforeend',
    '<button id=in>Sign in with Ethereum</button>')
  $('in').onclick = async () => {
    $('in').disabled = true;
    const text = `${location.host} wants you to sign in with your Ethereum account:\n${account}\n\nHello\n\n`
      + `URI: ${location.origin}\nVersion: 1\nChain ID: 31337\nNonce: 12345678\n`
      + `Issued At: ${new Date().toISOString()}`;
    const bytes = [...new TextEncoder().encode(text)].map((byte) => byte.toString(16).padStart(2, 0));
    await ask('personal_sign', `0x${bytes.join('')}`, account);
    $('in').remove() }"""
COPIES = """document.body.insertAdjacentHTML('beforeend', '<button id=copy>Copy it</button>');
  $('copy').onclick = () => navigator.clipboard.writeText(account).then(() => say('Copied'))"""
LOOKS_UP = '<div><input aria-label="Holder"><button>Read</button></div>'
CROWDED = """for (const name of ['Ann', 'Ben', 'Cat', 'Dan', 'Eve', 'Fay', 'Gus', 'Hal', 'Ivy', 'Jon']) {
    const button = Object.assign(document.createElement('button'), {textContent: `Pay ${name}`});
    button.onclick = () => ask('eth_sendTransaction', {from: account, to: account}).catch(() => {});
    document.body.append(button) }"""

NAMESAKES = """const cards = {Piggy: '0x6001', Token: '0x6002', Alpha: '0x11111111', Beta: '0x22222222',
    Gamma: '0x33333333', Delta: '0x44444444', Omega: '0x55555555'};
  for (const [title, data] of Object.entries(cards)) {
    const to = data.length > 6 ? `0x${'7e'.repeat(20)}` : undefined;
    const card = document.body.appendChild(document.createElement('section'));
    card.innerHTML = `<h2>${title}</h2><button>${to ? 'Send' : 'Deploy'}</button>`;
    card.onclick = () => ask('eth_sendTransaction', {from: account, to, data}).catch(() => {}) }"""
ONE_CONFIRM = """const card = document.body.appendChild(document.createElement('section'));
  const menu = () =>
    (card.innerHTML = '<h2>Loan</h2><button value=1>Wind up</button><button value=2>Roll over</button>');
  menu();
  card.onclick = async ({target: {value, name}}) => {
    if (value)
      card.innerHTML = `<h2>Loan</h2><button name=0>Cancel</button><button name=${value}>Confirm</button>`;
    const call = {from: account, to: `0x${'7e'.repeat(20)}`, data: `0x${name?.repeat(8)}`};
    if (Number(name)) await ask('eth_sendTransaction', call).catch(() => {});
    if (name) menu() }"""

WANTS_A_SIDE = """$('amount').parentElement.insertAdjacentHTML('beforebegin',
    '<p><button>Heads</button><button>Tails</button></p>');
  objection = () => 'Please say whether it is heads or tails';
  for (const side of document.querySelectorAll('p > button')) side.onclick = () => (objection = () => {})"""

NO_KNOWN_WORD = """$('amount').previousSibling.remove();
  $('amount').name = 'ui_id_7';
  $('send').textContent = 'Lähetä'"""


@pytest.mark.slow
def test_a_numbered_id_does_not_make_a_field_a_setting(site, explore):
    page = tipjar(NO_KNOWN_WORD).replace("amount", "summa")
    assert [action.control for action in explore(site(page)).completed] == ["Lähetä"]


@pytest.mark.slow
def test_a_choice_that_a_message_asks_for_is_made(site, explore):
    (tip,) = explore(site(tipjar(WANTS_A_SIDE))).completed
    assert [step.target.name for step in tip.steps if step.do == "click"] == ["Heads"]


@pytest.mark.slow
def test_buttons_of_one_name_that_ask_for_different_things_are_each_an_action(site, explore):
    completed = [action.control for action in explore(site(tipjar(NAMESAKES))).completed]
    assert (completed.count("Deploy"), completed.count("Send")) == (2, 5)


@pytest.mark.slow
def test_one_confirm_button_serves_each_action_that_brings_it_up(site, explore):
    selectors = {action.selector for action in explore(site(tipjar(ONE_CONFIRM))).completed}
    assert selectors == {"0x", "0x11111111", "0x22222222"}


@pytest.mark.slow
def test_a_sign_in_is_an_action_and_gets_the_rejection_probe(site, explore):
    explored = explore(site(tipjar(STICKS_AFTER_A_REJECTION)), "rejection-unhandled")
    assert sorted(action.function for action in explored.completed) == ["send", "sign-in"]
    assert [finding.title for finding in explored.findings] == [
        '"Sign in with Ethereum" stays stuck after a rejection'
    ]


@pytest.mark.slow
def test_a_form_behind_an_approval_gets_bad_amounts_on_both_sides_of_it(anvil, explore):
    with pattern_app("status-button", anvil) as url:
        mined = [ask for ask in explore(url, "negative-amount").asks if ask.outcome == "mined"]
    # One approval is the completed swap's, and the other comes between the two bad amounts.
    assert [ask.intent.action for ask in mined].count("approve") == 2


@pytest.mark.slow
def test_what_only_copies_or_reads_is_no_action_and_rules_do_not_change_what_is_found(site, explore):
    url = site(tipjar(COPIES, LOOKS_UP))
    plain, judged = explore(url), explore(url, "page-error", "action-hangs", "double-submit")
    assert [action.control for action in plain.actions] == ["Send tip"]
    assert (judged.actions, judged.findings) == (plain.actions, [])


@pytest.mark.slow
def test_each_button_of_a_crowded_page_is_completed(site, explore):
    assert len(explore(site(tipjar(CROWDED))).completed) == 11


@pytest.mark.slow
def test_an_app_whose_server_serves_data_has_its_users_on_the_runs_own_chain(anvil, explore, cleanup):
    async def tips(request):
        return web.json_response([])

    server = pages_app({"/": tipjar("fetch('/api/tips')")})
    server.router.add_get("/api/tips", tips)
    explore(cleanup.enter_context(serve(server)))
    assert anvil.balance("0x" + "7e" * 20) > 0


@pytest.mark.slow
def test_a_visit_that_is_cancelled_twice_still_closes_its_context(site, tmp_path):
    async def cancel_twice(url):
        async with opened(url, tmp_path) as app:
            closed = asyncio.Event()

            async def visit():
                async with app.visit("cut short") as driver:
                    driver.tab.page.context.on("close", lambda _: closed.set())
                    task.cancel()
                    try:
                        await asyncio.Future()
                    finally:
                        task.cancel()

            task = asyncio.create_task(visit())
            await asyncio.wait_for(closed.wait(), 30)
            await asyncio.wait([task])
            return app.browser.contexts

    assert block_on(cancel_twice(site())) == []


def order_of(jobs, seed=0):
    async def run():
        queue, done = JobQueue(seed), []

        async def do(job):
            done.append(job.name)

        for urgency, page, name in jobs:
            queue.add(Job(urgency, page, name, None))
        await queue.run(do, 1, lambda: False)
        return done

    return block_on(run())


def test_probes_come_last_and_a_crowded_page_holds_up_no_other():
    crowd = [(Urgency.NEW_FORM, "/debug", f"form {number}") for number in range(20)]
    order = order_of([(Urgency.PROBE, "/", "probe"), *crowd, (Urgency.SECOND_TRY, "/", "withdraw")])
    assert order[-1] == "probe"
    assert order.index("withdraw") < order.index("form 10")


def test_the_seed_settles_the_order_among_equals():
    jobs = [(Urgency.NEW_PAGE, page, page) for page in "abcdefgh"]
    assert order_of(jobs, seed=1) == order_of(jobs[::-1], seed=1) != order_of(jobs, seed=2)


@pytest.mark.slow
def test_a_field_that_counts_only_once_it_is_left(site, explore):
    script = "$('send').disabled = true; $('amount').onblur = () => ($('send').disabled = false)"
    assert [action.control for action in explore(site(tipjar(script))).completed] == ["Send tip"]


@pytest.mark.parametrize(("asked", "is_probed"), [("/api/price", True), ("/api/price?of=${account}", False)])
def test_a_transaction_is_upset_on_a_fork_unless_the_server_follows_the_user(
    explore, cleanup, asked, is_probed
):
    async def price(request):
        return web.json_response({"price": 2})

    script = f"""follow = () => say('Tip confirmed!');
      refresh = ((go) => () => fetch(`{asked}`).then(go))(refresh);"""
    server = pages_app({"/": tipjar(script)})
    server.router.add_get("/api/price", price)
    assert bool(explore(cleanup.enter_context(serve(server)), "lost-track").findings) is is_probed


def test_a_write_to_a_service_that_is_not_there_leaves_users_their_forks(anvil, explore, site):
    html = "<form><input type=email aria-label=Email><button id=join>Subscribe</button></form>"
    script = "$('join').onclick = (event) => (event.preventDefault(), fetch('/join', {method: 'POST'}))"
    explore(site(tipjar(script, html)), "stale-value", "preview-mismatch")
    assert not anvil.web3.eth.get_balance(anvil.web3.to_checksum_address(f"0x{'7e' * 20}"))


def test_only_a_sample_of_a_pages_long_shots_comes_before_the_probes():
    shots = [(Urgency.LONG_SHOT, "/", f"shot {number}") for number in range(30)]
    order = order_of([*shots, (Urgency.PROBE, "/", "probe")])
    assert (order.index("probe"), len(order)) == (10, 31)


@pytest.mark.slow
def test_a_route_that_repeats_the_front_page_is_not_explored_again(explore, cleanup):
    page = tipjar(html="<a href=/tip>Tip jar</a>")
    explored = explore(cleanup.enter_context(serve(pages_app({"/": page, "/tip": page}))))
    assert (explored.routes, len(explored.asks)) == (["/", "/tip"], 1)
