"""What a node fails to give is not blamed on the app."""

import pytest

from tests.support.cli import web3sentinel
from tests.support.failing_node import failing_node
from web3sentinel import Anvil

pytestmark = pytest.mark.slow
STRANGER = "0x" + "5a" * 20
CONFIG = "[app]\nhas_actions = false\n[explore]\nenabled = false\n[wallet]\nconnected = true"
PAGE = f"""<h1>Pool</h1><p id="account"></p><script>
  const read = {{method: "eth_getBalance", params: ["{STRANGER}", "latest"]}};
  ethereum.request({{method: "eth_accounts"}}).then(([first]) => account.textContent = first);
  READ
</script>"""
THROUGH_THE_WALLET = "ethereum.request(read)"
DIRECTLY = """fetch("NODE", {method: "POST", body: JSON.stringify({jsonrpc: "2.0", id: 1, ...read})})
  .then(reply => reply.json()).then(reply => BigInt(reply.result))"""


@pytest.mark.parametrize(
    ("flag", "failure", "read", "cure"),
    [
        ("--fork", "pruned", THROUGH_THE_WALLET, "an archive node"),
        ("--rpc", "limit in a 200", DIRECTLY, "Use a node with a higher limit"),
    ],
    ids=["fork", "rpc"],
)
def test_a_node_that_fails(tmp_path, site, flag, failure, read, cure):
    (tmp_path / "web3sentinel.toml").write_text(CONFIG)
    with Anvil() as real, failing_node(real.url, failure, lambda call: STRANGER in str(call).lower()) as node:
        ran = web3sentinel(
            tmp_path, "run", site(PAGE.replace("READ", read.replace("NODE", node))), flag, node
        )
    assert (ran.code, [one for one in ran.confirmed if one["rule"] == "page-error"]) == (3, []), ran.output
    assert "The chain's node failed" in ran.output and cure in ran.report["stages"]["safety"]["detail"]


def test_no_node_at_all(tmp_path, site):
    (tmp_path / "web3sentinel.toml").write_text(CONFIG)
    ran = web3sentinel(tmp_path, "run", site(PAGE.replace("READ", THROUGH_THE_WALLET)))
    assert (ran.code, ran.confirmed, ran.report["stages"]["chain"]["reason"]) == (3, [], "NO_CHAIN"), (
        ran.output
    )
    assert "Give --anvil, --fork or --rpc" in ran.output
