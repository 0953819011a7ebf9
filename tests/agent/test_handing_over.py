"""From the explorer to the agent, back, and into the config."""

import tomllib

import pytest

from tests.agent.scripts import finish, on
from tests.support.cli import web3sentinel
from tests.support.model_server import call, text_of
from tests.support.tipjar import tipjar

pytestmark = pytest.mark.slow
RIDDLE = """<label>Which animal purrs? <input id="animal"></label>"""
# Past the riddle, it takes any amount.
GATE = """const send = $("send"); send.before($("animal").parentElement); send.disabled = true;
  $("animal").oninput = () => (send.disabled = $("animal").value !== "cat");
  objection = (text) => (/^\\d+(\\.\\d+)?$/.test(text) && +text ? undefined : "Enter a positive number.")"""
OWN_CONFIG = """# Mine.
[gate.rules]
lost-track = "off"
"""


def test_what_the_agent_completes_is_probed_kept_and_covered_with_no_model(site, anvil, model, tmp_path):
    config = tmp_path / "web3sentinel.toml"
    config.write_text(OWN_CONFIG)
    command = ["run", site(tipjar(GATE, RIDDLE)), "--anvil", anvil.url]
    server = model(
        [
            call("connect_wallet"),
            on("type", "Amount", text="0.5"),
            on("type", "Which animal purrs\\?", text="cat"),
            on("submit", "Send tip"),
            finish(),
        ]
    )

    helped = web3sentinel(tmp_path, *command)

    (action,) = helped.report["actions"]
    assert (helped.code, action["status"]) == (3, "untested")
    assert action["reason"] in text_of(server.requests[0])
    assert helped.report["agent_flows"][0]["completes"] == action["id"]
    assert [(f["rule"], f["source"]) for f in helped.confirmed] == [("over-balance", "model")]

    assert "Send tip" in web3sentinel(tmp_path, "keep").output
    assert "has them already" in web3sentinel(tmp_path, "keep", action["id"]).output
    assert config.read_text().startswith(OWN_CONFIG)
    assert [flow["explore"] for flow in tomllib.loads(config.read_text())["flows"]] == [True]

    alone = web3sentinel(tmp_path, *command, "--no-model")

    assert [(one["control"], one["status"]) for one in alone.report["actions"]] == [("Send tip", "tested")]
    assert (alone.code, [(f["rule"], f["source"]) for f in alone.confirmed]) == (
        1,
        [("over-balance", "rule")],
    )
