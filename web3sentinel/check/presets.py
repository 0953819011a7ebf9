"""What a preset such as "Max" or "50%", or a slider, has entered, and whether that is what it says."""

from dataclasses import replace
from decimal import Decimal

from web3sentinel.check.claims import amount_fields
from web3sentinel.check.promises import Breach, Promises, is_near, shows, size_of
from web3sentinel.check.scene import Scene
from web3sentinel.page import wording
from web3sentinel.page.control import Control
from web3sentinel.page.fields import balances_for
from web3sentinel.page.forms import form_of
from web3sentinel.page.presets import field_of, share_of
from web3sentinel.page.screen import Screen
from web3sentinel.page.settings import is_in_percent, tolerance_offered
from web3sentinel.page.terms import terms_on, value_of
from web3sentinel.records.intent import TokenAmount
from web3sentinel.records.steps import Click, Slide, Type
from web3sentinel.trace.attempt import Attempt
from web3sentinel.trace.questions import Balance
from web3sentinel.trace.trace import Moment

_GAS_RESERVE = Decimal("0.05")
_CENT = Decimal("0.01")


def filled_by(moment: Moment) -> tuple[Decimal, Control] | None:
    """The share that a preset stands for, and the field or slider that it has filled."""
    if not isinstance(moment.step, Click) or not moment.control:
        return None
    if not (share := share_of(moment.control, moment.before)):
        return None
    fields = (control for control in moment.after.controls if control.takes_a_value and value_of(control))
    changed = (field for field in fields if field.value != (moment.before.at(field.ref) or field).value)
    return (share, field) if (field := field_of(moment.control, changed)) else None


def out_of_proportion(scene: Scene) -> Breach | None:
    """Two presets in a row must be in proportion."""
    presses = [filled for moment in scene.trace.moments[-2:] if (filled := filled_by(moment))]
    if len(presses) < 2 or presses[0][1].ref != presses[1][1].ref:
        return None
    (whole, first), (share, second) = presses
    expected = (value_of(first) or 0) * share / whole
    if abs((value_of(second) or 0) - expected) <= expected * _GAS_RESERVE + _CENT:
        return None
    actual = f"{share:.0%} enters {second.value}, while {whole:.0%} enters {first.value}."
    return Breach("share", f"{share:.0%}", second.ref, actual)


def of_an_old_balance(scene: Scene) -> Breach | None:
    """A preset that was its share of the balance shown has not followed it since. "Max" is tried out."""
    presses = [(moment, *filled) for moment in scene.trace.moments if (filled := filled_by(moment))]
    for late, share, now in (press for press in presses if press[0] in scene.trace.moments[-2:]):
        early, _, then = next(press for press in presses if press[0].step == late.step)
        old, new = _balance_beside(then, early.after), _balance_beside(now, late.after)
        first, second = value_of(then) or Decimal(0), value_of(now) or Decimal(0)
        if share < 1 and old and new and is_near(first, old * share, _CENT) and old != new:
            scene.count_promise(now.key, checked=True)
            if abs(second - first) < abs(new - old) * share / 10 and _before_rounding(new * share) < second:
                actual = f"{share:.0%} enters {now.value}, as it did when the {new:f} was {old:f}."
                return Breach("old balance", f"{share:.0%}", now.ref, actual)
    return None


def _balance_beside(field: Control, screen: Screen) -> Decimal | None:
    form = form_of(screen, field)
    return next(iter(balances_for(field, form, screen)), None) if form else None


async def another_share_taken(promises: Promises) -> Breach | None:
    """A share in percent was chosen, and another share of the wallet's tokens was burnt for what it got."""
    attempt = promises.attempt
    chosen = [entry for moment in promises.edits if (entry := _share_chosen(moment))]
    burnt = [one for one in attempt.moved if one.raw < 0 and one.token and attempt.has_burnt(one.token)]
    is_an_amount = attempt.entered and not is_in_percent(attempt.entered.field, promises.form)
    if not chosen or is_an_amount or len(burnt) != 1 or not any(one.raw > 0 for one in attempt.moved):
        return None
    (share, control), spent = chosen[-1], -burnt[0].raw
    promises.scene.count_promise(control.key, checked=True)
    left = await promises.scene.ask(Balance(str(attempt.main[0].account), burnt[0].token))
    # A preset may be a share of less than the wallet holds, such as what is unlocked.
    taken = Decimal(spent) / (spent + left)
    if taken <= share + _CENT and (taken >= share - _CENT or not is_in_percent(control, promises.form)):
        return None
    actual = f"It took {taken:.0%} of the wallet's {burnt[0].symbol}: {size_of(burnt[0])}."
    return Breach("share", f"{share:.0%}", control.ref, actual)


def _share_chosen(moment: Moment) -> tuple[Decimal, Control] | None:
    now = moment.control and moment.after.at(moment.control.ref)
    is_entered = now and isinstance(moment.step, Slide | Type) and is_in_percent(now, moment.after)
    if now and is_entered and (percent := value_of(now)) and percent <= 100:
        return percent / 100, now
    button = moment.control if isinstance(moment.step, Click) else None
    if button and "%" in button.name and not tolerance_offered(button, moment.before):
        return filled_by(moment) or ((share, button) if (share := share_of(button, moment.before)) else None)
    return filled_by(moment)


async def not_the_maximum(scene: Scene) -> Breach | None:
    """ "Max" has entered far less than the wallet holds of what the form takes, and no figure says why."""
    filled, earlier = filled_by(scene.last), scene.earlier_attempt
    if not filled or filled[0] != 1 or not earlier:
        return None
    field, paid = filled[1], [amount for amount in earlier.moved if amount.raw < 0]
    if len(paid) != 1 or not (held := await _holding_of_what_was_typed(scene, earlier)):
        return None
    scene.count_promise(field.key, checked=True)
    entry = value_of(field) or Decimal(0)
    figures = [term.number for term in terms_on(scene.last.before) if term.number.text != "1"]  # as in a rate
    is_beside_it = any(shows(figure, held.value) for figure in figures)
    if not is_beside_it or entry > held.value / 2 or any(shows(one, entry, _GAS_RESERVE) for one in figures):
        return None
    return Breach(
        "maximum", field.value, field.ref, f"The preset enters {field.value}, and the wallet holds {held}."
    )


async def maximum_fails(scene: Scene, attempt: Attempt, failure: str | None) -> Breach | None:
    presses = [filled for moment in Promises(scene, attempt).edits if (filled := filled_by(moment))]
    earlier = scene.earlier_attempt
    if not presses or presses[-1][0] != 1 or attempt.entered or not earlier:
        return None
    if not (earlier.went_through or scene.has_just_worked):  # or the fault may not be the preset's
        return None
    field, screen = presses[-1][1], attempt.moment.before
    entry, held = value_of(field) or Decimal(0), await _holding_of_what_was_typed(scene, earlier)
    form = (now := screen.at(field.ref)) and form_of(screen, now)
    shown = max(balances_for(now, form, screen), default=None) if now and form else None
    refusals = [
        line.text for line in screen.lines_since(earlier.moment.before) if _is_of_the_balance(line.text)
    ]
    paid = [amount for amount in earlier.moved if amount.raw < 0]
    is_all_it_takes = len(paid) <= 1 if earlier.moved else len(amount_fields(Promises(scene, earlier))) <= 1
    if held and entry > held.value and not attempt.moved:
        reason = f"and the wallet holds {held}."
    elif shown is not None and entry > _before_rounding(shown) and not attempt.asks:
        reason = f"and the page allows {shown:f}."
    elif failure and (is_all_it_takes or (held and not held.token and is_near(entry, held.value))):
        reason = f"which fails: {failure}"
    elif refusals and is_all_it_takes and not attempt.asks:
        reason = f"and the page then says: {refusals[0]}"
    else:
        return None
    return Breach("maximum", field.value, field.ref, f"The preset enters {field.value}, {reason}")


async def _holding_of_what_was_typed(scene: Scene, attempt: Attempt) -> TokenAmount | None:
    typed = attempt.entered and attempt.entered.value
    for spent in (amount for amount in attempt.moved if -amount.value == typed):
        return replace(spent, raw=await scene.ask(Balance(str(attempt.main[0].account), spent.token)))
    return None


def _is_of_the_balance(text: str) -> bool:
    return bool(wording.COMPLAINT.search(text) and wording.WALLET_BALANCE.search(text))


def _before_rounding(shown: Decimal) -> Decimal:
    """The most that it may stand for, with its last digit cut off, or all but four."""
    return shown * Decimal("1.001") + Decimal(1).scaleb(int(shown.as_tuple().exponent))
