import pytest

from web3sentinel.check.rulebook import judged
from web3sentinel.check.rules import unreachable_control as unreachable
from web3sentinel.check.rules.contrast import contrast
from web3sentinel.check.rules.sideways_overflow import sideways_overflow
from web3sentinel.check.scene import Scene
from web3sentinel.core import finish
from web3sentinel.drive.witness import LivePage
from web3sentinel.errors import StepFailed
from web3sentinel.records.steps import Check, Upload, View

pytestmark = pytest.mark.slow

LIGHT, DARK, MOBILE = View(), View(theme="dark"), View(device="mobile")
VIEWPORT = '<meta name=viewport content="width=device-width">'
BREAKPOINT = "<style>@media (max-width: 500px) { h1 { margin: 0 } }</style>"
RESPONSIVE = VIEWPORT + BREAKPOINT
WIDE = (
    '<div style="display: flex; width: 800px; justify-content: space-between"><b>Size</b><b>Profit</b></div>'
)
SWAP = '<button style="margin: 40px">Swap</button>'
BAR = "position: fixed; inset: 0 0 auto; height: 120px; background: #eee"
DIALOG = "position: fixed; inset: 10% 10% auto; background: #fff"
TALL = '<div style="height: 2000px"></div>'


def text(style):
    return f'<p style="{style}">Your balance</p>'


BROKEN = {
    "pale grey": (text("color: #ddd"), LIGHT, "contrast"),
    "translucent, in oklch": (text("color: oklch(0 0 0 / 15%)"), LIGHT, "contrast"),
    "below the fold": (TALL + text("color: #fff"), LIGHT, "contrast"),
    "black in the dark theme": (
        "<meta name=color-scheme content='light dark'>" + text("color: #222"),
        DARK,
        "contrast",
    ),
    "fixed width": (RESPONSIVE + WIDE, MOBILE, "sideways-overflow"),
    "under a bar": (f'{SWAP}<nav style="{BAR}">Menu</nav>', LIGHT, "unreachable-control"),
    "under a clear box": (
        f'{SWAP}<div style="position: absolute; inset: 0 0 auto; height: 200px"></div>',
        LIGHT,
        "unreachable-control",
    ),
    "in a dialog that cannot scroll": (
        f'{RESPONSIVE}<div role=dialog style="{DIALOG}">{TALL}{SWAP}</div>',
        MOBILE,
        "unreachable-control",
    ),
}
SOUND = {
    "below the guideline": (text("color: #aaa"), LIGHT),
    "orange on white": (text("color: orange"), LIGHT),
    "disabled": ('<button disabled style="color: #eee">Swap now</button>', LIGHT),
    "a placeholder": ("<style>::placeholder { color: #eee }</style><input placeholder=Amount>", LIGHT),
    "faded out of use": (text("opacity: .2"), LIGHT),
    "on a gradient": (text("color: #fff; background: linear-gradient(navy, purple)"), LIGHT),
    "on a box of its own": (
        '<div style="position: absolute; inset: 0; background: navy"></div>'
        + text("position: relative; color: #fff"),
        LIGHT,
    ),
    "for screen readers": (text("color: #fff; width: 1px; height: 1px; overflow: hidden"), LIGHT),
    "the browser's dark theme": ("<style>:root { color-scheme: light dark }</style>" + text(""), DARK),
    "a theme that fades in": (
        "<style>p { transition: color 60s } @media (prefers-color-scheme: dark) "
        "{ body { background: #000 } p { color: #fff } }</style>" + text(""),
        DARK,
    ),
    "no viewport tag": (BREAKPOINT + WIDE, MOBILE),
    "no breakpoints": (VIEWPORT + WIDE, MOBILE),
    "a wide table": (f"{RESPONSIVE}<table width=900><tr><td>Size<td>Price<td>Profit</table>", MOBILE),
    "a long hash": (f"{RESPONSIVE}<p>0x{'ab' * 40}</p>", MOBILE),
    "a box that scrolls": (f'{RESPONSIVE}<div style="overflow: auto">{WIDE}</div>', MOBILE),
    "under a bar until scrolled": (f'{TALL}{SWAP}{TALL}<nav style="{BAR}">Menu</nav>', LIGHT),
    "under a cookie banner": (f'{SWAP}<div style="{BAR}"><button>Got it</button></div>', LIGHT),
    "under a backdrop": (
        f'{SWAP}<div style="position: fixed; inset: 0; background: #0008">Loading</div>',
        LIGHT,
    ),
    "in a closed drawer": (f'<div style="position: fixed; left: 100%">{SWAP}</div>', LIGHT),
    "in a dialog that scrolls": (
        f'<div style="{DIALOG}; height: 70%; overflow: auto">{TALL}{SWAP}</div>',
        LIGHT,
    ),
}


def objections(driver):
    rules = [sideways_overflow, unreachable.unreachable_control, contrast]
    return [
        rule.name
        for rule in rules
        for _ in finish(judged(Scene(driver.trace, witness=LivePage(driver)), rule))
    ]


@pytest.mark.parametrize(("html", "view", "rule"), BROKEN.values(), ids=BROKEN)
def test_a_rule_objects_to_what_is_broken(show, monkeypatch, html, view, rule):
    monkeypatch.setattr(unreachable, "TOAST_SECONDS", 0)
    assert objections(show(html, view)) == [rule]


@pytest.mark.parametrize(("html", "view"), SOUND.values(), ids=SOUND)
def test_the_rules_put_up_with_what_is_only_plain(show, html, view):
    assert objections(show(html, LIGHT, view)) == []


def test_a_toast_that_goes_away_covers_nothing(show):
    driver = show(f'{SWAP}<div id=toast style="{BAR}">Connected</div>', LIGHT)
    driver.tab.page.evaluate("setTimeout(() => toast.remove(), 500)")
    assert objections(driver) == []


@pytest.mark.parametrize(
    ("check", "sound", "broken", "message"),
    [
        # WCAG's own boundary: #767676 is the lightest grey that passes on white.
        (Check(readable="balance"), text("color: #767676"), text("color: #777"), r"4\.47:1 .* needs 4\.5:1"),
        (Check(fits=True), "", WIDE, "808 px wide on a screen of 390 px"),
        (Check(reachable="Swap"), SWAP, f'{SWAP}<nav style="{BAR}"></nav>', '"Swap" is covered by <nav'),
    ],
)
def test_a_check_holds_a_page_to_the_guideline(show, check, sound, broken, message):
    show(sound, MOBILE, check)
    with pytest.raises(StepFailed, match=message):
        show(broken, MOBILE, check)


def test_an_upload_can_bring_its_own_content(show):
    html = '<input type=file aria-label=Logo onchange="files[0].text().then(text => this.after(text))">'
    driver = show(html, Upload(target="Logo", file="logo.png", content="not a picture"))
    assert finish(driver.tab.until(lambda screen: screen.shows("not a"), 30)).shows("not a picture")
