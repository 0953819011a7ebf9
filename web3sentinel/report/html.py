"""report.html: one file with no script, which loads nothing."""

import hashlib
import json
from base64 import b64encode
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from web3sentinel.records.intent import TokenAmount
from web3sentinel.report.app_map import RESULTS, map_of
from web3sentinel.report.outline import (
    Outline,
    Standing,
    endpoint_of,
    gap_of,
    history_of,
    place_of,
    result_of,
)
from web3sentinel.report.screenshots import Screenshots
from web3sentinel.report.text import counted, duration, ending, one_line, printable, spending


def html_of(outline: Outline) -> str:
    style = _TEMPLATES.get_template("report.css").render()
    return _TEMPLATES.get_template("report.html").render(
        outline=outline,
        report=outline.report,
        app_map=map_of(outline),
        results=RESULTS,
        screenshots=Screenshots(outline.out),
        style=Markup(style),
        style_hash=b64encode(hashlib.sha256(style.encode()).digest()).decode(),
    )


def _shown(value: object) -> str:
    """Every value that a template prints passes through here, and is then escaped."""
    if isinstance(value, Markup):
        return value
    return "" if value is None else printable(str(value))


def _pretty(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, indent=2, ensure_ascii=False, default=str)


def _balance_changes(request: dict[str, Any]) -> list[str]:
    """What an exported wallet request did to its sender's balances."""
    changes = (request.get("effects") or {}).get("balance_changes", [])
    account = str(request.get("account")).lower()
    amounts = [TokenAmount(**change["amount"]) for change in changes if change["holder"].lower() == account]
    return [f"{'+' if amount.raw > 0 else ''}{amount}" for amount in amounts]


_TEMPLATES = Environment(
    loader=PackageLoader("web3sentinel.report"),
    autoescape=True,
    finalize=_shown,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.globals["Standing"] = Standing
_TEMPLATES.filters |= {
    "balance_changes": _balance_changes,
    "counted": counted,
    "endpoint": endpoint_of,
    "duration": duration,
    "ending": ending,
    "gap": gap_of,
    "history": history_of,
    "one_line": one_line,
    "place": place_of,
    "pretty": _pretty,
    "result": result_of,
    "spending": spending,
}
