"""A page shows only a spinner or an error under its header, or a step leaves it blank."""

from collections.abc import AsyncIterator
from itertools import takewhile

from web3sentinel.check.rule import Violation, rule
from web3sentinel.check.scene import Scene
from web3sentinel.page import wording
from web3sentinel.page.control import Control
from web3sentinel.page.routes import page_of
from web3sentinel.page.screen import Screen
from web3sentinel.page.texts import names_address
from web3sentinel.records.steps import Connect, OnControl, Open, Reload, quoted
from web3sentinel.records.timeline import FailedRequest, GuardDecision
from web3sentinel.records.urls import origin_of
from web3sentinel.trace.trace import Moment

LOADING_SECONDS = 15.0
_RECOVERY_SECONDS = 3.0
_MOST_LINES = 6
_WAY_OUT = wording.words("retry|try again|reload|refresh|back|home")


@rule("page-broken", "high")
async def page_broken(scene: Scene) -> AsyncIterator[Violation]:
    if not isinstance(scene.last.step, Open | Reload | Connect):
        if (cause := _crashed_by(scene)) and (seen := await scene.lasting(_wreck, _RECOVERY_SECONDS)):
            yield Violation(
                title=f"{page_of(cause.before.route)} crashes",
                expected="The page stays usable, whatever is entered or pressed.",
                actual=f"{seen} The step before: {cause.step}.",
                subject="crash",
                scope="route",
            )
        return
    if not _symptom(scene.screen):
        return
    if scene.last.accounts and scene.asks_to_connect(scene.screen):
        return  # it may only be waiting for a wallet
    if seen := await scene.lasting(_symptom, LOADING_SECONDS):
        yield Violation(
            title=f"{page_of(scene.screen.route)} shows no content",
            expected="The page loads.",
            actual=seen,
            scope="route",
            severity="low" if _lacks_another_host(scene) else None,
        )


def _crashed_by(scene: Scene) -> Moment | None:
    """The step after which a page of the app has had nothing left."""
    wrecked = list(takewhile(lambda moment: _wreck(moment.after), reversed(scene.trace.moments)))
    cause = wrecked[-1] if wrecked else None
    is_in_place = cause and cause.after.url == cause.before.url and cause.before.controls
    if not cause or not is_in_place or not isinstance(cause.step, OnControl):
        return None
    is_the_servers = any(
        failure.url == cause.after.url for failure in scene.timeline.of(FailedRequest, since=cause.at)
    )
    return None if is_the_servers else cause


def _wreck(screen: Screen) -> str | None:
    if not screen.lines and not screen.controls and not screen.spinners:
        return "It is blank."
    is_an_error_page = len(screen.controls) <= 1 and not any(line.dialog for line in screen.lines)
    return _symptom(screen) if is_an_error_page and wording.CRASH.search(screen.text) else None


def _symptom(screen: Screen) -> str | None:
    content = [line.text for line in screen.lines if line.control is None]
    if len(content) > _MOST_LINES or not all(map(_is_furniture, screen.controls)):
        return None
    if error := next(filter(wording.CRASH.search, content), None):
        return f"All that it has is {quoted(error)}."
    waiting = next(filter(wording.PENDING.search, content), None)
    if waiting and not any(map(str.isdigit, waiting)):  # "3 pending" is a figure
        return f"It stays at {quoted(waiting)}."
    return "All that it has is a spinner." if screen.spinners and len(content) <= _MOST_LINES / 2 else None


def _is_furniture(control: Control) -> bool:
    is_for_the_wallet = any(words.search(control.name) for words in (wording.CONNECT, wording.LEAVE))
    leads_away = control.role == "link" or _WAY_OUT.search(control.name)
    return bool(control.landmark or leads_away or is_for_the_wallet or names_address(control.name))


def _lacks_another_host(scene: Scene) -> bool:
    """What the page is waiting for may be out of reach only from here, or stopped by the guard."""
    failed = [request.url for request in scene.timeline.of(FailedRequest)]
    failed += [decision.url for decision in scene.timeline.of(GuardDecision) if decision.went_nowhere]
    return any(origin_of(url) not in scene.trace.origins for url in failed)
