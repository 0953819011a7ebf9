"""Valid entries for a form."""

import zlib
from datetime import date, timedelta
from decimal import ROUND_DOWN, Context, Decimal

from web3sentinel.check.rule import Recipe
from web3sentinel.errors import StepFailed
from web3sentinel.explore.atlas import Action
from web3sentinel.explore.visitor import Visitor
from web3sentinel.page import wording
from web3sentinel.page.fields import (
    Purpose,
    amount_field,
    balances_for,
    purpose_of,
    uses_decimal_comma,
)
from web3sentinel.page.forms import Form, form_of
from web3sentinel.page.labels import labelled_figures
from web3sentinel.page.screen import Control, Screen
from web3sentinel.records.steps import Type
from web3sentinel.records.timeline import Timeline, WalletRequest

_SAMPLES: dict[Purpose, str] = {
    "address": "0x7e57000000000000000000000000000000007e57",
    "email": "tester@example.com",
    "url": "https://example.com",
    "setting": "2",
    "text": "Test entry",
}
_WITHOUT_A_BALANCE = [Decimal(text) for text in ("12.5", "1", "0.01", "100")]
_FROM_A_FAUCET = [Decimal(1000), Decimal(100), Decimal(1)]
_WHOLE_ONLY = wording.words("numeric|quantity|count|number of|tickets?|anzahl")
_PRICE = wording.words("price|last|mark|mid|index|preis|precio|prix")
_TWO_DIGITS = Context(prec=2, rounding=ROUND_DOWN)


def amounts_to_try(action: Action, screen: Screen, timeline: Timeline) -> list[str | None]:
    """The likeliest first. None stands for a form that has no amount."""
    form = _form_of(action, screen)
    if not form or not (field := amount_field(form, screen)):
        return [None]
    shown = balances_for(field, form, screen)
    # Where the page names no balance that we can read, the least that this user has moved is within reach.
    likeliest, moved = list(filter(None, shown))[:1], _amounts_moved(timeline)
    takes_back = wording.UNDOING.search(f"{action.name} {action.key[-1]}")  # no more than was put in
    balance = min(likeliest + moved if takes_back else likeliest or moved, default=None)
    amounts = _shares_of(balance, action) if balance else [Decimal(1)] if shown else _WITHOUT_A_BALANCE
    amounts = amounts[:1] if shown and not any(shown) else amounts
    if wording.FAUCET.search(f"{action.name} {field.section}"):
        amounts = _FROM_A_FAUCET
    comma = uses_decimal_comma(screen)
    if (comma or _WHOLE_ONLY.search(f"{field.name} {field.hints}")) and amounts[0] >= 1:
        amounts = [amounts[0] // 1, *amounts[1:]]
    points = ",." if comma and field.role != "spinbutton" else "."
    return list(dict.fromkeys(f"{amount:f}".replace(".", point) for amount in amounts for point in points))


def _shares_of(balance: Decimal, action: Action) -> list[Decimal]:
    # Each action takes its own share, so that a change on screen can be traced to it.
    share = 11 + zlib.crc32(repr(action.key).encode()) % 9
    # The small ones are for a size in a dearer unit than the balance.
    first, *others = (_TWO_DIGITS.divide(balance, part) for part in (share, 400, 4, 40_000))
    # A fraction shows an app that rounds it off.
    return [first + Decimal("0.5") if first >= 10 else first, *others, Decimal(1)]


def _amounts_moved(timeline: Timeline) -> list[Decimal]:
    mined = [(request.effects, request.account or "") for request in timeline.of(WalletRequest)]
    return [
        abs(amount.value) for effects, account in mined if effects for amount in effects.changes_of(account)
    ]


async def fill(visitor: Visitor, action: Action, amount: str | None, earlier: Recipe | None) -> Recipe:
    """Type into the action's form, leaving alone the fields that the page fills.

    What an `earlier` go has left in a field is typed again, since a new user would find it empty.
    """
    screen = visitor.screen
    if not (form := _form_of(action, screen)):
        return Recipe(target=action.target)
    main, steps, amount_step = amount_field(form, screen), [], None
    ours = [step.target for step in earlier.fill] if earlier else []
    for field in sorted(form.fields, key=lambda field: purpose_of(field, screen) == "amount"):
        now = next((control for control in visitor.screen.controls if control.ref == field.ref), field)
        target = screen.target_for(field)
        if field != main and target not in ours and (now.disabled or now.value.strip("0.,")):
            continue
        text = amount if purpose_of(field, screen) == "amount" else _sample(field, screen)
        steps.append(step := Type(target=target, text=text or "1", optional=True))
        amount_step = step if field == main else amount_step
        await visitor.do([step])
    balance = max(balances_for(main, form, screen), default=None) if main else None
    return Recipe(target=action.target, fill=steps, amount=amount_step, balance=balance)


def _form_of(action: Action, screen: Screen) -> Form | None:
    if (anchor := screen.find(action.target)) is None:
        raise StepFailed("It is not there for a new user.")
    return form_of(screen, anchor)


def _sample(field: Control, screen: Screen) -> str:
    purpose = purpose_of(field, screen)
    if purpose == "date":
        return f"{date.today() + timedelta(days=30)}{'T12:00' if field.type == 'datetime-local' else ''}"
    if purpose == "price":
        prices = (f.number for f in labelled_figures(screen) if _PRICE.search(f.label) and f.number.value > 0)
        readings = next((price.readings for price in prices), (Decimal(1),))
        return f"{Context(prec=3).plus(readings[-1 if uses_decimal_comma(screen) else 0]).normalize():f}"
    return _SAMPLES.get(purpose, "1")
