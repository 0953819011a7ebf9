"""The example's two visual bugs, from a model's hypothesis to a test that guards the fix."""

import pytest

from tests.support.cli import pytest_in, web3sentinel
from tests.support.model_server import model_server
from tests.support.perps import perps
from tests.support.vision import advising, cite, claim
from web3sentinel import Anvil

CONFIG = """
app.has_actions = false
explore.enabled = false
audit.max_screens = 3
models.proposer.enabled = false
"""


def hypotheses(request):
    faint = {"topic": "contrast", "check": {"readable": "The vault"}}
    wide = {"topic": "mobile", "view": "mobile", "check": {"fits": True}}
    return [
        claim("The introduction is faint", cite(request, "below WCAG"), **faint),
        claim("The summary does not fit", cite(request, "scrolls sideways"), **wide),
    ]


@pytest.mark.slow
@pytest.mark.timeout(900)
def test_visual_bugs_become_tests_that_fail_until_they_are_fixed(tmp_path):
    (tmp_path / "web3sentinel.toml").write_text(CONFIG)
    with Anvil() as chain, model_server(advising(hypotheses)) as server:
        with perps(chain, bugs=["contrast", "sideways-overflow"]) as app:
            ran = web3sentinel(tmp_path, "run", app.url, "--anvil", chain.url, env=server.environ("VISION"))
            assert sorted((finding["rule"], finding["route"]) for finding in ran.confirmed) == [
                ("auditor-contrast", "/vault"),
                ("auditor-mobile", "/portfolio"),
                ("contrast", "/vault"),
                ("sideways-overflow", "/portfolio"),
            ]
            assert ran.code == 0
            web3sentinel(tmp_path, "promote", *(finding["id"] for finding in ran.confirmed))
            failing = pytest_in(tmp_path).output
            assert "4 failed" in failing
            assert all(cause in failing for cause in ("has a contrast of 1.8", "px wide on a screen of 390"))
        with perps(chain) as fixed:
            assert "4 passed" in pytest_in(tmp_path, "--base-url", fixed.url).output
