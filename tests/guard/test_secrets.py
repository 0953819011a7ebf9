import json
import re

import pytest

from tests.guard.network import rpc, signed_transaction
from web3sentinel.records.redact import redact, redact_json
from web3sentinel.records.timeline import Entry

SIGNATURE = "0x" + "5e" * 65
WORD = "0x" + "5e" * 32


def exported(app):
    entries = [app.timeline.export(entry) for entry in app.timeline.of(Entry)]
    return json.dumps(entries, ensure_ascii=False).encode().decode() + str(app.timeline)


def test_no_secret_reaches_the_timeline_or_a_log(visit, caplog):
    app, raw = visit(), signed_transaction()
    node = "https://node.test/v2/s3cr3tKey?apikey=s3cr3tQuery"
    caplog.set_level("DEBUG")

    app.fetch(node, rpc("eth_sendRawTransaction", raw), headers={"authorization": "Bearer s3cr3tToken"})
    app.fetch(node, rpc("acme_login", {"password": "s3cr3t"}, SIGNATURE))
    app.fetch(node, "unreadable")
    app.page.evaluate("(node) => console.error(`Failed: ${node}, s3cr3tToken`)", node)
    for body in [
        {"tx": raw},
        {"signature": {"r": WORD, "s": WORD}, "pad": ["x" * 100] * 100},
        {"proof": SIGNATURE, "agentPrivateKey": WORD, "user_password": "s3cr3t"},
        {"pad": "x" * 3900, "proof": SIGNATURE},
        "password=s3cr3t&user=ann",
    ]:
        app.fetch("https://api.test/login?token=s3cr3t", body)
        app.fetch("/login", body)

    text = exported(app) + "".join(r.getMessage() for r in caplog.records if r.name != "asyncio")
    assert len(app.decisions) == 13
    assert "user=ann" in text
    assert re.findall(f".{{0,60}}(?:s3cr3t|5e5e5e|{raw[-60:]})", text) == []


@pytest.mark.parametrize(
    "body",
    [
        '{"a":' * 700 + "1" + "}" * 700,
        '{"side":"\\ud800","size":1,"\\udc00":2}',
        '{"method":"eth_\\ud800","id":1}',
    ],
    ids=["deep", "surrogate", "surrogate method"],
)
def test_an_odd_body_can_be_reported(visit, body):
    app = visit()
    app.fetch("https://node.test/rpc", rpc("eth_chainId"))
    for url in "https://api.test/log", "https://node.test/rpc":
        assert "Blocked" in app.fetch(url, body)["error"]["message"]
    assert exported(app).count("blocked") >= 2


def test_what_is_no_secret_stays():
    order = {"r": False, "s": "0.2", "token": "USDC", "hash": WORD, "functionSignature": None}
    text = f"https://app.test/tx/{WORD}?tab=open-orders"
    assert (redact_json(order), redact(text)) == (order, text)
