"""Whole runs against a scripted vision server."""

import json

import pytest

from tests.support.cli import web3sentinel
from tests.support.model_server import cut_off, http_error, model_server, text_of
from tests.support.tipjar import tipjar
from tests.support.vision import advising, cite, claim, is_auditor, screen_of

pytestmark = [pytest.mark.slow, pytest.mark.timeout(900)]

NO_WALLET = (
    "wallet = false\n[app]\nhas_actions = false\n[explore]\nenabled = false\n[models.vision]\nretries = 0\n"
)
TICKING = """<meta charset=utf-8>
<h1>Market</h1><p>Price: <b id=price></b></p><p>Owner: <span id=owner></span></p><p>Fee: TODO</p>
<a href=/about>About</a><a href=/terms>Terms</a>
<script>
  owner.textContent = "0x" + crypto.randomUUID().slice(0, 4) + "…" + crypto.randomUUID().slice(0, 4);
  const tick = () => {
    price.textContent = (Math.random() * 2000).toLocaleString("en");
    price.style.color = Math.random() < 0.5 ? "green" : "darkred";
  };
  tick(), setInterval(tick, 50);
</script>"""
ABOUT = "<meta charset=utf-8><h1>About</h1><a href=/>Market</a>"


def placeholder(request):
    return [claim("A placeholder is shown", cite(request, "Fee: TODO"), check={"no_text": "TODO"})]


def audited(folder, server, *arguments):
    server.requests.clear()
    return web3sentinel(folder, "run", *arguments, env=server.environ("VISION"))


def routes_sent(server):
    return sorted(screen_of(request)[0] for request in server.requests if is_auditor(request))


def fates(ran):
    return {finding["title"]: finding["status"] for finding in ran.report["findings"]}


def test_only_what_has_changed_is_sent_again(tmp_path, site):
    (tmp_path / "web3sentinel.toml").write_text(NO_WALLET + "[audit]\nmax_screens = 2")
    url = site(pages := {"/": TICKING, "/about": ABOUT, "/terms": ABOUT})
    with model_server(advising(placeholder)) as server:
        first = audited(tmp_path, server, url)
        assert routes_sent(server) == ["/", "/about"]
        assert {(request["max_tokens"], "tools" in request) for request in server.requests} == {
            (32_000, False)
        }
        assert (first.code, fates(first)) == (0, {"A placeholder is shown": "confirmed"})

        second = audited(tmp_path, server, url)
        assert server.requests == []
        assert (second.code, fates(second)) == (0, {"A placeholder is shown": "confirmed"})
        statuses = {screen["route"]: screen["status"] for screen in second.report["screens"]}
        assert statuses == {"/": "unchanged", "/about": "unchanged", "/terms": "left out"}

        pages["/about"] += "<style>h1 { letter-spacing: 2px }</style>"
        audited(tmp_path, server, url)
        assert routes_sent(server) == ["/about"]

        audited(tmp_path, server, url, "--full")
        assert routes_sent(server) == ["/", "/about"]


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (lambda request: http_error(503), "AI_PROVIDER_UNAVAILABLE"),
        (lambda request: cut_off(), "AI_OUTPUT_INVALID"),
        (advising(lambda request: [claim("It throws", {"fact": "console-1"})]), "AI_OUTPUT_INVALID"),
    ],
    ids=["outage", "cut off", "invented evidence"],
)
def test_a_failed_audit_is_incomplete_and_does_not_gate(tmp_path, site, reply, reason):
    (tmp_path / "web3sentinel.toml").write_text(NO_WALLET)
    with model_server(reply) as server:
        ran = audited(tmp_path, server, site(ABOUT))
    stage, [screen] = ran.report["stages"]["audit"], ran.report["screens"]
    assert (ran.code, ran.report["findings"]) == (0, [])
    assert (stage["status"], stage["reason"], screen["status"]) == ("incomplete", reason, "incomplete")
    assert not any("findings" in kept.read_text() for kept in tmp_path.glob(".web3sentinel/audit/*"))


def test_with_no_model_the_rules_run_and_openai_is_not_loaded(tmp_path, site):
    (tmp_path / "web3sentinel.toml").write_text(NO_WALLET)
    page = ABOUT + "<p style='color: #eee'>Read the risks</p><script>console.error('No price')</script>"
    with model_server() as server:
        env = server.environ("VISION") | {"PYTHONPROFILEIMPORTTIME": "1"}
        ran = web3sentinel(tmp_path, "run", site(page), "--no-model", env=env)
    assert "web3sentinel.audit.tour" in ran.output
    assert " openai" not in ran.output
    assert ("contrast", "low") in [(finding["rule"], finding["severity"]) for finding in ran.confirmed]
    assert ran.report["stages"]["audit"]["status"] == "skipped"
    bundle = json.loads((tmp_path / ".web3sentinel/run" / ran.report["screens"][0]["evidence"]).read_text())
    facts = {fact["id"]: fact["text"] for fact in bundle["facts"]}
    assert (facts["heading-1"], facts["console-1"]) == ("h1 About", "console: No price")
    assert bundle["screenshots"] == {}


def test_every_state_is_shown_and_proposals_meet_each_fate(tmp_path, site):
    # The tip form opens in a dialog, and takes an amount that it should refuse.
    script = """
      const dialog = document.createElement("dialog"), opener = document.createElement("button");
      dialog.append(document.querySelector("section"));
      document.body.append(opener, dialog);
      Object.assign(opener, {textContent: "Tip the author", onclick: () => dialog.showModal()});
      const sound = objection;
      objection = (text) => (text === "1e3" ? "Internal error" : sound(text));
    """

    def typing(text, **fields):
        return [
            {"do": "type", "target": "Amount", "text": text} | fields,
            {"do": "click", "target": "Send tip"},
        ]

    def cases(request):
        field = cite(request, "Amount") if screen_of(request)[1] == "dialog open" else None
        shared = {"topic": "corrupt-input", "check": {"no_text": "Internal error"}}
        return [
            claim("Exponent", field, steps=typing("1e3"), **shared),
            claim("Letters", field, steps=typing("abc"), **shared),
            claim("Secret", field, steps=typing(None, text_env="HOME"), **shared),
            claim("Invented", field and {"fact": "text-99"}, steps=typing("1"), **shared),
        ]

    probing = ["negative-amount", "malformed-amount", "over-balance", "double-submit", "false-success"]
    probing += ["rejection-unhandled", "wrong-chain-unguarded"]
    rules_off = "".join(f'{rule} = "off"\n' for rule in probing)
    (tmp_path / "web3sentinel.toml").write_text(f"[chain]\n[gate.rules]\n{rules_off}")
    with model_server(advising(cases=cases)) as server:
        ran = audited(tmp_path, server, site(tipjar(script)))
    shown = {screen_of(request)[1]: text_of(request, last=True) for request in server.requests}
    assert shown.keys() == {"disconnected", "connected", "dialog open", "form filled", "transaction pending"}
    assert "Sending…" in shown["transaction pending"]
    assert "eth_sendTransaction" in shown["transaction pending"]
    assert (ran.code, fates(ran)) == (
        0,
        {"Exponent": "confirmed", "Letters": "refuted", "Secret": "suspected"},
    )
    html = (tmp_path / ".web3sentinel/run/report.html").read_text()
    assert "Rejected: Invented: it cites" in html
    assert "It is not safe to type $HOME" in html
