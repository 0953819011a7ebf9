"""Find the button of a form that shows none until it is filled."""

from dataclasses import replace

from web3sentinel.explore.candidates import Place
from web3sentinel.explore.graph import AppGraph
from web3sentinel.explore.journey import Journey
from web3sentinel.explore.offers import View, stands_out
from web3sentinel.explore.open_form import set_pickers
from web3sentinel.explore.variants import variants_of
from web3sentinel.page.control import Control
from web3sentinel.page.fields import purpose_of
from web3sentinel.page.forms import form_of
from web3sentinel.records.steps import Type

_SAMPLE, _QUOTE_SECONDS = "1", 1.5


def amount_with_no_button(view: View, graph: AppGraph) -> Control | None:
    learned = graph.as_learned(view.screen)
    fields = (
        c for c in view.controls if c.is_field and not (c.disabled or c.landmark or c.value.strip("0.,"))
    )
    amounts = (field for field in fields if purpose_of(field, view.screen) == "amount")
    forms = ((field, form_of(learned, field)) for field in amounts)
    return next((field for field, form in forms if not form or not stands_out(form.commit)), None)


async def with_its_button(field: Control, view: View, journey: Journey) -> View:
    """The blank form, with whatever filling it has brought up. The journey is at that view."""
    blank, exploration = journey.screen, journey.exploration
    beside = tuple(control for control in blank.reachable if not control.landmark)
    place = journey.graph.with_pickers(Place(view.state, field, beside=beside, page=view.page))
    await set_pickers(place, variants_of(place, exploration.funds, exploration.native)[0], journey)
    target = journey.screen.target_for(journey.screen.counterpart(field) or field)
    await journey.do([Type(target=target, text=_SAMPLE)])
    filled = await journey.driver.look_again(_QUOTE_SECONDS)
    controls = [blank.at(control.ref) or control for control in filled.controls]
    return replace(view, screen=replace(filled, controls=controls), parent=blank, is_filled=True)
