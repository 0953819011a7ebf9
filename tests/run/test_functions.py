"""A run tells which contract functions it reached, and which the front end names beside them."""

import json

import pytest

from tests.support.cli import web3sentinel
from tests.support.servers import folder_app, serve
from tests.support.tipjar import tipjar

pytestmark = pytest.mark.slow
VAULT = "0x52908400098527886E0F7030069857D2E4169EE7"
ABI = [
    *(f"function {name}()" for name in ["deposit", "harvest", "pause", "sweep"]),
    "function withdraw(uint256)",
    "function totalAssets() view returns (uint256)",
]
APP = f"""
const abi = {json.dumps(ABI)}, vault = {{}}, to = "{VAULT}";
$("deposit").onclick = async () => {{
  await ask("eth_sendTransaction", {{from: account, to, data: "0xd0e30db0"}});
  const calls = [{{to}}, {{to, data: "0x4641257d"}}];
  const {{id}} = await ask("wallet_sendCalls", {{version: "2.0.0", chainId: "0x7a69", calls}});
  while ((await ask("wallet_getCallsStatus", id)).status === 100);
  say("Done");
}};
const later = () => [import("./dialog.js"), vault.totalAssets()];
"""
CONFIG = """
[chain]
abis = ["vault.json"]
[explore]
enabled = false
[[flows]]
name = "Deposit"
steps = [{do = "connect"}, {do = "click", target = "Deposit"}, {do = "check", text = "Done"}]
"""


@pytest.fixture
def url(tmp_path, cleanup):
    (public := tmp_path / "public").mkdir()
    page = tipjar(html='<button id="deposit">Deposit</button><script src="app.js"></script>')
    (public / "index.html").write_text(page)
    (public / "app.js").write_text(APP)
    (public / "dialog.js").write_text("export const leave = (vault, n) => vault.withdraw(n);")
    (tmp_path / "vault.json").write_text(json.dumps(ABI))
    (tmp_path / "web3sentinel.toml").write_text(CONFIG)
    return cleanup.enter_context(serve(folder_app(public)))


def coverage(ran):
    return {f["name"]: (f["reached"], f["selector"], f["named_in"]) for f in ran.report["functions"]}


def test_with_abis_the_served_scripts_say_what_is_named(tmp_path, url):
    ran = web3sentinel(tmp_path, "run", url)
    assert ran.code == 0, ran.output
    assert coverage(ran) == {
        "deposit": (True, "0xd0e30db0", "/app.js"),
        "harvest": (True, "0x4641257d", "/app.js"),
        "withdraw": (False, None, "/dialog.js"),
    }
    single, batch = (request for request in ran.report["wallet_requests"] if request["to"])
    assert (single["to"], single["selector"], batch["selector"]) == (VAULT, "0xd0e30db0", "0x4641257d")
    assert [call["selector"] for call in batch["calls"]] == ["0x", "0x4641257d"]


def test_with_a_repo_its_code_does(tmp_path, url):
    (repo := tmp_path / "repo").mkdir()
    (repo / "admin.ts").write_text('\nwriteContract({abi, functionName: "sweep"})')
    ran = web3sentinel(tmp_path, "run", url, "--repo", repo, "--no-model")
    assert coverage(ran)["sweep"] == (False, None, "admin.ts:2")
    assert coverage(ran).keys() == {"deposit", "harvest", "sweep"}
