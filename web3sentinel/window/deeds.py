"""Turn what a person has done in the page into a step."""

import json
from dataclasses import dataclass
from urllib.parse import urlsplit

from web3sentinel.assets import injected_script
from web3sentinel.page.control import Control
from web3sentinel.page.screen import Screen
from web3sentinel.records import steps
from web3sentinel.records.steps import Step
from web3sentinel.records.untrusted_json import load_json
from web3sentinel.records.urls import origin_of

BINDING = "__web3sentinel_deed"
PASSWORD_VARIABLE = "APP_PASSWORD"


@dataclass(frozen=True)
class Deed:
    step: Step
    before: Screen | None = None
    control: Control | None = None


def listener_script() -> str:
    source = injected_script("window/listener.js")
    return f"(() => {{\n{source}\nlistenToThePerson({json.dumps(BINDING)});\n}})()"


def deed_in(message: str, app_url: str) -> Deed | None:
    """None for a click on nothing, and for a malformed message: the page can call the binding too."""
    try:
        told = load_json(message)
        did, text = told["did"], told.get("text") or ""
        if did in ("open", "reload"):
            return Deed(steps.Reload() if did == "reload" else steps.Open(url=_within(app_url, text)))
        screen = Screen.parse(told["screen"])
        control = next(filter(None, map(screen.at, told["refs"])), None)
        step = steps.Press(key=text) if did == "press" else control and _step_on(control, did, text, screen)
    except (LookupError, TypeError, ValueError, AttributeError, RecursionError):
        return None
    return Deed(step, screen, control) if step else None


def _within(app_url: str, url: str) -> str:
    """As a path, since the app may have another port next time."""
    is_the_apps = origin_of(url) == origin_of(app_url)
    return urlsplit(url)._replace(scheme="", netloc="").geturl() if is_the_apps else url


def _step_on(control: Control, did: str, text: str, screen: Screen) -> Step | None:
    target = screen.target_for(control)
    match did:
        case "click" if not (control.takes_a_value or control.options):
            return steps.Click(target=target)
        case "type":
            return steps.Type(target=target, text=text)
        case "type a secret":
            return steps.Type(target=target, text_env=PASSWORD_VARIABLE)
        case "select":
            return steps.Select(target=target, option=text)
        case "slide":
            return steps.Slide(target=target, value=int(text) if text.isdigit() else float(text))
        case "upload":
            return steps.Upload(target=target, file=text, sample=True)
    return None
