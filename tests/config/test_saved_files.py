"""Files as people save them give the same result, or a message that names the cause."""

import asyncio
import json
import unicodedata

import pytest

from tests.support.cli import pytest_in
from tests.support.servers import pages_app, serve
from web3sentinel.agent.plan import Plan
from web3sentinel.chain.decoder import Decoder
from web3sentinel.config.load import load_config
from web3sentinel.confirm.gate import read_baseline
from web3sentinel.core import block_on
from web3sentinel.errors import SentinelError
from web3sentinel.records.files import read_model
from web3sentinel.review.diff import read_diff

VAULT = "0xaf88d065e77c8cC2239327C5EDb3A432268e5831"
CONFIG = '''
[[app.setup]]
command = """
echo un
echo dé"""
[chain]
chain_id = ID
[guard]
endpoints = { "https://rpc.example/*" = ID }
[[flows]]
name = "Dépôt"
steps = [{ do = "wallet", action = "switch_chain", value = ID }]
'''
DEPLOYMENT = json.dumps({"name": "Trésor", "address": VAULT, "abi": ["function withdraw()"]}, indent=1)
DIFF = "--- a/café.py\n+++ b/café.py\n@@ -1 +1 @@\n-prix = '1 €'\n+prix = '2 €'\n"


def config_in(file):
    config = load_config(file)
    (flow,), (endpoint,) = config.flows, config.guard.endpoints.values()
    return config.app.setup[0].command, flow.name, {config.chain.chain_id, endpoint, flow.steps[0].value}


def withdrawal_by(file):
    decoder = Decoder(lambda *_: asyncio.sleep(0))
    decoder.load(file)
    intent = block_on(decoder.transaction({"to": VAULT.lower(), "data": "0x3ccfd60b"}))
    return intent.action, "Trésor" in intent.summary, block_on(decoder.directory.resolve("trésor"))


def change_in(file):
    (change,) = read_diff(file.read_bytes().decode(errors="replace"))
    return change.path, [line.text for line in change.added]


FILES = {
    "web3sentinel.toml": (CONFIG.replace("ID", "42161"), config_in, ("echo un\necho dé", "Dépôt", {42161})),
    "Vault.json": (DEPLOYMENT, withdrawal_by, ("withdraw", True, VAULT)),
    "plan.json": (
        '{"flows": [\n{"name": "Dépôt", "goal": "Déposer"}\n]}\n',
        lambda file: read_model(Plan, file).flows[0].name,
        "Dépôt",
    ),
    "baseline.json": (
        '{"accepted": {\n"a-1": "Reçu"\n}}\n',
        lambda file: read_baseline(file).accepted,
        {"a-1": "Reçu"},
    ),
    "change.diff": (DIFF, change_in, ("café.py", ["prix = '2 €'"])),
}


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_line_ends_and_a_byte_order_mark_change_nothing(tmp_path, name, encoding, newline):
    text, read, expected = FILES[name]
    (file := tmp_path / name).write_text(text, encoding, newline=newline)
    assert read(file) == expected


@pytest.mark.parametrize("name", FILES)
def test_utf_16_is_named_as_the_cause(tmp_path, name):
    text, read, _ = FILES[name]
    (file := tmp_path / name).write_text(text, "utf-16")
    with pytest.raises(SentinelError, match="is not UTF-8 text"):
        read(file)


@pytest.mark.parametrize("written", ["42_161", "0xa4b1", '"42161"', '"0xa4b1"', '"0XA4B1"'])
def test_a_chain_id_is_decimal_or_hex_everywhere(tmp_path, written):
    (file := tmp_path / "web3sentinel.toml").write_text(CONFIG.replace("ID", written), "utf-8")
    assert config_in(file)[2] == {42161}


@pytest.mark.parametrize("written", ['"arbitrum"', '"a4b1"', "true"])
def test_any_other_chain_id_is_refused(tmp_path, written):
    (file := tmp_path / "web3sentinel.toml").write_text(CONFIG.replace("ID", written), "utf-8")
    with pytest.raises(SentinelError, match=r"chain\.chain_id: .* write it like 42161 or 0xa4b1"):
        load_config(file)


def test_pytest_takes_a_chain_id_in_hex(pytester):
    pytester.makepyfile("def test_it(_web3sentinel_options): assert _web3sentinel_options['chain_id'] == 10")
    pytester.runpytest_subprocess("--sentinel-chain-id=0xA").assert_outcomes(passed=1)


@pytest.mark.parametrize("spell", [str.lower, str.upper, str.swapcase])
def test_an_address_is_read_in_any_case(tmp_path, spell):
    (file := tmp_path / "Vault.json").write_text(DEPLOYMENT.replace(VAULT, spell(VAULT)))
    assert withdrawal_by(file) == ("withdraw", True, VAULT)


@pytest.mark.slow
def test_a_flow_finds_accents_and_addresses_however_they_are_spelt(tmp_path, cleanup):
    page = f"""<meta charset="utf-8"><button onclick="location.hash = '/reçu/{VAULT}'">Dépôt</button>"""
    url = cleanup.enter_context(serve(pages_app({"/": page})))
    steps = f'{{ do = "click", target = "Dépôt" }}, {{ do = "check", url = "/reçu/{VAULT.lower()}" }}'
    config = f'wallet = false\n[app]\nurl = "{url}"\n[[flows]]\nname = "pay"\nsteps = [{steps}]'
    (tmp_path / "web3sentinel.toml").write_text(unicodedata.normalize("NFD", config), "utf-8")
    assert "1 passed" in pytest_in(tmp_path, "web3sentinel.toml").output
