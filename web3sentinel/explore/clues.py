"""What the chain and the user's earlier actions tell about the values that a form takes."""

import re
from decimal import Decimal
from itertools import permutations

from web3sentinel.chain.pools import pools_called_by
from web3sentinel.check.request_numbers import numbers_carried, power_of_ten
from web3sentinel.explore.candidates import Candidate
from web3sentinel.explore.entries import Entry
from web3sentinel.explore.funds import DEALT_AMOUNT
from web3sentinel.explore.journey import Journey
from web3sentinel.explore.slots import STRANGER, Clues, Slot
from web3sentinel.explore.states import State
from web3sentinel.explore.variants import Variant
from web3sentinel.page import wording
from web3sentinel.page.forms import Form
from web3sentinel.page.screen import Screen
from web3sentinel.page.units import unit_of
from web3sentinel.records.intent import wraps
from web3sentinel.records.numbers import written_for
from web3sentinel.records.requests import SENDING
from web3sentinel.records.steps import Type
from web3sentinel.records.timeline import Timeline
from web3sentinel.trace.attempt import Attempt

_LEAST_DECIMALS = 6
_MOST_WORDS = 100
_CONTRACTS = 4
_NUMBER = re.compile(r"[\d.]+")


async def clues_for(
    journey: Journey, state: State, form: Form, candidate: Candidate, variant: Variant
) -> Clues:
    config, opener = journey.graph.config, state.via if state.reach else ""
    funds = journey.exploration.funds
    return Clues(
        hints=config.hints,
        moved=[amount for episode in state.history for amount in episode.amounts],
        holdings=await _holdings(journey) if form.fields else {},
        addresses=await _contracts_in_sight(journey) if form.fields else [],
        tokens=[token.address for token in funds.choices if token.address in funds.kit],
        names=_names_made_of(state, journey.screen),
        seed=f"{config.seed} {candidate.key}",
        takes_back=bool(wording.UNDOING.search(f"{form.commit.name} {opener}")),
        scale=variant.scale,
        price=variant.price,
    )


async def for_a_real_spender(entry: Entry, attempt: Attempt, journey: Journey) -> Entry | None:
    """An approval is of use only to the app's contract, and only if it covers what is spent later."""
    if not attempt.approvals or attempt.main != attempt.asks or STRANGER not in entry.values():
        return None
    intent = attempt.approvals[0].intent
    token = intent and (intent.to or "").lower()
    spender = next((address for address in await _contracts_in_sight(journey) if address != token), None)
    if spender is None:
        return None
    ample = {}
    for approved in intent.amounts[:1] if intent else ():
        for index, text in entry.items():
            if approved.decimals and approved.raw and _NUMBER.fullmatch(text):
                per_unit = Decimal(text) / approved.value  # the field may count in base units
                ample[index] = f"{int(per_unit * DEALT_AMOUNT / 2)}"
    return entry | ample | {index: spender for index, text in entry.items() if text == STRANGER}


async def in_a_pools_ratio(
    slots: list[Slot], entry: Entry, attempt: Attempt, journey: Journey
) -> list[Entry]:
    """For two amounts that the chain has turned down: the second as the pool which it asked would have it."""
    amounts = [index for index, slot in enumerate(slots) if slot.purpose == "amount" and slot.field.is_field]
    reverted = [
        ask.params[0] for ask in attempt.main if ask.outcome == "reverted" and ask.method == SENDING[0]
    ]
    call = reverted[-1] if reverted else attempt.moment.estimated
    is_a_pair = (
        len(amounts) == 2
        and _NUMBER.fullmatch(entry.get(amounts[0], ""))
        and not wording.TRADE.search(attempt.name)
    )
    if not is_a_pair or not call or not (chain := journey.anvil):
        return []
    (first, second), screen, found = amounts, attempt.moment.before, []
    unit = unit_of(screen.counterpart(slots[first].field) or slots[first].field, screen)
    for pool in (await pools_called_by(chain, call, journey.exploration.funds.kit))[:1]:
        likeliest = sorted(pool.reserves, key=lambda one: one.symbol != unit and not wraps(one.symbol, unit))
        for own, other in permutations(likeliest):
            partner = Decimal(entry[first]) * other.value / own.value
            found.append(entry | {second: written_for(partner, other.decimals or 0)})
    return found


def evident_amounts(slots: list[Slot], entry: Entry, attempt: Attempt, timeline: Timeline) -> list[int]:
    """The fields with no telling name whose number has travelled as a token's would."""
    numbers = [number.value for request in attempt.asks for number in numbers_carried(request)]
    numbers += _numbers_tried_out(timeline, since=attempt.moment.at)
    return [
        index
        for index, text in entry.items()
        if slots[index].purpose == "unknown" and _NUMBER.fullmatch(text)
        if any((power_of_ten(number, Decimal(text)) or 0) >= _LEAST_DECIMALS for number in numbers)
    ]


def _names_made_of(state: State, screen: Screen) -> list[str]:
    """What the app has made of a text that the user entered earlier, as "alice.eth" of "alice"."""
    steps = (step for episode in state.history for step in episode.steps)
    typed = {step.text for step in steps if isinstance(step, Type) and step.text and step.text.isalpha()}
    return sorted({word for word in screen.text.split() for text in typed if text in word and text != word})[
        :2
    ]


async def _holdings(journey: Journey) -> dict[str, Decimal]:
    if not (chain := journey.anvil):
        return {}
    wallet, tokens = journey.driver.tab.user.wallet.address, journey.exploration.funds.kit
    held = [await chain.amount(await chain.balance(wallet, token), token) for token in [None, *tokens]]
    return {amount.symbol: amount.value for amount in held if amount.symbol}


async def _contracts_in_sight(journey: Journey) -> list[str]:
    """Those that the page names, and then those that it only reads. A token comes after the rest."""
    if not (chain := journey.anvil):
        return []
    screen = journey.screen
    text = " ".join([screen.text, *(control.href for control in screen.controls)]).lower()
    written = re.findall(r"0x[0-9a-f]{40}\b", text)
    read = [read.to for read in journey.driver.tab.timeline.reads() if read.to]
    tokens = {address.lower() for address in journey.exploration.funds.kit}
    known = sorted(
        dict.fromkeys([*written, *read]),
        key=lambda a: (a in tokens, a not in written and not screen.shows_address(a)),
    )
    return [a for a in known[:_CONTRACTS] if await chain.rpc("eth_getCode", a, "latest") != "0x"]


def _numbers_tried_out(timeline: Timeline, *, since: float) -> list[Decimal]:
    """In the calls and estimates with which the page has rehearsed a transaction."""
    reads = timeline.reads(since=since)
    rehearsals = [read.data for read in reads if read.sender]
    words = [data[start : start + 64] for data in rehearsals for start in range(10, len(data), 64)]
    words += [read.value for read in reads if read.value]
    return [Decimal(int(word, 16)) for word in words[:_MOST_WORDS] if re.fullmatch("(0x)?[0-9a-f]+", word)]
