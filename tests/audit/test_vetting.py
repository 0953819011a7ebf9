import pytest
from pydantic import ValidationError

from tests.support.vision import claim
from web3sentinel.audit.claims import Audit, Case, Observation
from web3sentinel.audit.evidence import VIEWS, Evidence, Sight
from web3sentinel.audit.vetting import objection_to, why_unchecked
from web3sentinel.config.schema import ExploreConfig
from web3sentinel.core import finish
from web3sentinel.drive import appearance
from web3sentinel.explore.graph import AppGraph

PAGE = """<h1>Vault</h1><p style="color: #aaa">Yield: 4.2%</p>
<p style="background: linear-gradient(red, blue)">Banner</p><input aria-label=Amount>
<button>Deposit</button><button>Delete account</button><button>Emergency stop</button>"""
HEADING = {"fact": "text-1", "quote": "Vault"}
ATLAS = AppGraph(ExploreConfig(avoid=["emergency*"]))


@pytest.fixture(scope="module")
def evidence(show):
    driver = show(PAGE, VIEWS["desktop-light"])
    layout, inks = finish(appearance.layout_of(driver.tab)), finish(appearance.inks_of(driver.tab))
    sight = Sight(screen=driver.screen, layout=layout, inks=inks, obstacles=[], picture=None)
    sights = dict.fromkeys(VIEWS, sight)
    return Evidence(route="/", state="connected", steps=[], sights=sights, notes={}, redact=str)


@pytest.mark.parametrize(
    ("citation", "check", "objection"),
    [
        ({"fact": "console-1"}, None, 'it cites "console-1", which is not in the evidence'),
        ({"fact": "text-1", "quote": "NaN"}, None, 'text-1 does not say "NaN"'),
        (
            HEADING,
            {"readable": "Vault"},
            '"Vault" has a contrast of 21:1 (#000000 on #ffffff), which is enough',
        ),
        (HEADING, {"readable": "Rewards"}, '"Rewards" is not on the screen'),
        (HEADING, {"no_text": "undefined"}, '"undefined" is not on the screen'),
        (HEADING, {"text": "Deposit"}, '"Deposit" is on the screen'),
        (HEADING, {"fits": True}, "the page was measured, and fits the screen"),
        (HEADING, {"reachable": "Deposit"}, '"Deposit" was measured, and can be pressed'),
        (HEADING, {"wallet": "mined"}, "its check is not about what the screen shows"),
        ({"fact": "contrast-1", "quote": "Yield: 3.9% has a contrast"}, {"readable": "Yield"}, None),
    ],
)
def test_a_claim_is_held_against_the_evidence(evidence, citation, check, objection):
    assert objection_to(Observation(**claim("Fault", citation, check=check)), evidence) == objection


def test_contrast_that_cannot_be_measured_is_neither_rejected_nor_replayed(evidence):
    observation = Observation(**claim("Fault", HEADING, check={"readable": "Banner"}))
    assert objection_to(observation, evidence) is None
    assert "gradient" in why_unchecked(observation, evidence, ATLAS, wallet=True)


@pytest.mark.parametrize(
    ("step", "hazard"),
    [
        ({"do": "type", "target": "Amount", "text_env": "QA_API_KEY"}, "read the environment"),
        ({"do": "upload", "target": "Amount", "file": ".env"}, "read a file"),
        ({"do": "click", "target": "Delete account"}, "destructive"),
        ({"do": "click", "target": "account"}, "no control of just that name"),
        ({"do": "submit", "target": "Emergency stop"}, "the config avoids it"),
        ({"do": "press", "key": "Enter"}, "any control"),
        ({"do": "wallet", "action": "switch_account", "value": 99}, "may not"),
    ],
)
def test_an_unsafe_case_is_not_run(evidence, step, hazard):
    case = Case(**claim("Case", HEADING, topic="odd-transition", steps=[step], check={"no_text": "NaN"}))
    assert hazard in why_unchecked(case, evidence, ATLAS, wallet=True)


@pytest.mark.parametrize("step", [{"do": "open", "url": "/"}, {"do": "api", "url": "/", "method": "DELETE"}])
def test_a_case_cannot_leave_its_screen(step):
    with pytest.raises(ValidationError, match="does not match any of the expected tags"):
        Case(**claim("Case", HEADING, topic="odd-transition", steps=[step], check={"no_text": "NaN"}))


@pytest.mark.parametrize(
    ("findings", "message"),
    [
        ([claim("One", HEADING, confidence=80)], "less than or equal to 1"),
        ([claim("One", HEADING), claim("One", HEADING)], "the id One is used twice"),
        ([claim("One", HEADING, evidence=[])], "at least 1 item"),
        ([claim("One", HEADING, uncertain="")], "at least 1 character"),
    ],
)
def test_a_reply_must_fit_the_schema(findings, message):
    with pytest.raises(ValidationError, match=message):
        Audit(findings=findings)
