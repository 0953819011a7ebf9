"""Measure a page with axe-core."""

from collections.abc import Sequence
from functools import cache
from importlib.resources import files

from web3sentinel.core import either
from web3sentinel.drive.tab import Tab
from web3sentinel.page.measurements import AxeViolation

_RUN = """async rules => {
  const options = {runOnly: rules, resultTypes: ["violations"], iframes: false, elementRef: true};
  const {violations} = await axe.run(options);
  const reader = window[Symbol.for("web3sentinel.reader")];
  return violations.map(({id, help, nodes}) => ({
    rule: id,
    help,
    count: nodes.length,
    html: nodes[0].html.slice(0, 300),
    detail: [...nodes[0].any, ...nodes[0].all, ...nodes[0].none][0]?.message ?? "",
    ref: nodes[0].element ? reader.keep(nodes[0].element) : null,
  }));
}"""


async def run_axe(tab: Tab, rules: Sequence[str]) -> list[AxeViolation]:
    if not await either(tab.page.evaluate("Boolean(window.axe?.run)")):
        await either(tab.page.evaluate(_source()))
    return [AxeViolation(**found) for found in await either(tab.page.evaluate(_RUN, list(rules)))]


@cache
def _source() -> str:
    return (files("axe_playwright_python") / "axe.min.js").read_text(encoding="utf-8") + "\n;null"
