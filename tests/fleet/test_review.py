import pytest

from tests.support.model_server import text_of

TEST = "def test_fee():\n    assert fee() == 1\n"
HOOKED = {"fleet": {"webhook_env": "HOOK"}}


def found(*lines, title="The fee is wrong", file="fee.js"):
    defect = {"file": file, "severity": "high", "title": title, "explanation": "It is."}
    return {"findings": [defect | {"line": line} for line in lines]}


def test_without_leave_the_audit_runs_and_nothing_goes_to_a_model(fleet):
    fleet.configure(review=True, allow_models=False)
    fleet.repo.commit({"test_fee.py": TEST})
    fleet.repo.commit({"test_fee.py": None})
    assert fleet.tick() == ["shop review: fail"]
    assert [(one.place, one.found_by) for one in fleet.last("review").findings] == [
        ("test_fee.py:1", ["rule"])
    ]
    assert fleet.model.requests == []


def test_a_missing_model_is_incomplete(fleet, monkeypatch):
    monkeypatch.delenv("QA_MODEL")
    fleet.configure(review=True)
    assert fleet.tick() == ["shop review: incomplete (AI_NOT_CONFIGURED)"]


@pytest.mark.parametrize(("second_try", "places"), [(1, ["fee.js:1"]), (98, [])])
def test_a_finding_must_be_on_a_line_of_the_diff(fleet, second_try, places):
    fleet.configure(review=True)
    fleet.model.script = [found(99), found(second_try)]
    assert fleet.tick() == ["shop review: pass" if places else "shop review: incomplete (AI_OUTPUT_INVALID)"]
    assert [one.place for one in fleet.last("review").findings] == places


def test_a_second_model_agrees_or_adds(fleet):
    fleet.configure({"models": {"second_opinion": {"model": "other"}}}, review=True)
    fleet.repo.commit({"fee.js": "const fee = 2\nconst tax = 0\n"})
    fleet.model.script = [found(1), found(1, 2)]
    fleet.tick()
    assert [one.found_by for one in fleet.last("review").findings] == [["scripted", "other"], ["other"]]


def test_a_folder_of_a_monorepo_sends_only_its_own_code_and_no_key(fleet):
    fleet.configure(review=True, repo="shop/web")
    fleet.repo.commit({"web/a.js": f"sign('0x{'ab' * 32}')\n", "secret/b.js": "plans\n"})
    fleet.tick()
    sent = text_of(fleet.model.requests[0])
    assert "web/a.js" in sent and "plans" not in sent and "abab" not in sent


def test_a_finding_is_announced_once_even_after_an_outage(fleet, webhook):
    fleet.configure(HOOKED, review=True)
    fleet.model.script = [found(1), found(2, title="Reworded")]
    webhook.status = 500
    fleet.tick()
    assert not fleet.ok and "answered 500" in fleet.said[-1] and "private" not in fleet.said[-1]

    webhook.status = 200
    assert fleet.tick() == []
    fleet.repo.commit({"fee.js": "// moved down\nconst fee = 1\n"})
    assert fleet.tick() == ["shop review: pass"]
    [post] = webhook
    assert "fee.js:1: The fee is wrong" in post["text"] == post["content"]


def test_announcements_ping_no_one_and_fit_discord(fleet, webhook):
    fleet.configure(HOOKED, review=True)
    name = "@here" + "x" * 200
    fleet.repo.commit({name: "".join(f"line {n}\n" for n in range(15))})
    title = "` @everyone <!channel> <@U1> <http://a.test|b>\n".ljust(200, "y")
    fleet.model.script = [found(*range(1, 16), title=title, file=name)]
    fleet.tick()
    assert sum(post["text"].count("`") for post in webhook) == 2 * 15
    for post in webhook:
        assert not set("@<>") & set(post["text"]) and len(post["content"]) <= 2000
        assert post["allowed_mentions"] == {"parse": []}
