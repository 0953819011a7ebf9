"""`verify --strict` holds only for the code that is checked out, and only with no check left failing."""

import json
import shutil

import pytest

from tests.provenance.test_attest import EMPTY, KEPT, cli
from tests.support.cli import web3sentinel
from web3sentinel.provenance.envelope import NotVerified
from web3sentinel.provenance.keys import default_key_path
from web3sentinel.provenance.recorder import default_record

pytestmark = pytest.mark.slow
CHECK = ("grep", "-q", "2", "app.py")


def refusal(*arguments):
    assert cli("verify", *arguments).exit_code == 0
    with pytest.raises(NotVerified) as refused:
        cli("verify", "--strict", *arguments)
    return str(refused.value)


def holds(*arguments):
    return cli("verify", "--strict", *arguments).exit_code == 0


@pytest.mark.parametrize("committed", [True, False])
@pytest.mark.parametrize("edit", [{"test_dates.py": KEPT}, {"conftest.py": "x = 1\n"}, {"app.py": None}])
def test_code_that_changed_after_the_pass(repo, edit, committed):
    repo.commit({"test_dates.py": KEPT + EMPTY})
    cli("attest", "true")
    assert holds()
    (repo.commit if committed else repo.write)(edit)
    assert f"differs from what the last attempt checked: {next(iter(edit))}." in refusal()


def test_work_that_passed_may_be_committed_with_its_record_and_checked_in_a_clone(repo, tmp_path):
    for value in "23":
        repo.write({"app.py": f"x = {value}\n"})
        cli("attest", "--record", "proof.json", "--coverage", "out.lcov", "touch", "out.lcov")
        assert holds("proof.json")
        (repo.path / "out.lcov").unlink()
        repo.commit({})
        assert holds("proof.json")
    repo.git("clone", "-q", ".", clone := tmp_path / "clone")
    key = shutil.copy(default_key_path().with_suffix(".pub"), clone)
    assert holds(clone / "proof.json", "--key", key)
    assert not (clone / ".web3sentinel").exists()
    (clone / "app.py").write_text("x = 4\n")
    assert "differs from what the last attempt checked" in refusal(clone / "proof.json", "--key", key)


def test_a_failed_check_must_pass_itself(repo, monkeypatch):
    cli("attest", "--", *CHECK)
    cli("attest", "true")
    assert "`grep -q 2 app.py` did not pass in attempt 1, and has not passed since" in refusal()
    ran = web3sentinel(repo.path, "verify", "--strict", "--json")
    assert (ran.code, json.JSONDecoder().raw_decode(ran.output)[0]["verified"]) == (1, False)

    repo.write({"other/app.py": "x = 2\n"})
    monkeypatch.chdir(repo.path / "other")
    assert cli("attest", "--", *CHECK).exit_code == 0
    assert "did not pass in attempt 1" in refusal()

    monkeypatch.chdir(repo.path)
    repo.write({"app.py": "x = 2\n"})
    cli("attest", "mistyped-command")
    cli("attest", "--", *CHECK)
    assert holds()


@pytest.mark.parametrize("hidden_by", ["gitattributes", "another checkout"])
def test_a_removed_test_cannot_be_kept_out_of_the_audit(repo, hidden_by):
    repo.commit({"test_dates.py": KEPT + EMPTY})
    repo.write({"app.py": "x = 2\n"})
    cli("attest", "true")
    if hidden_by == "gitattributes":
        repo.write({".gitattributes": "test_* -diff\n"})
    else:
        shutil.rmtree(default_record(repo.path).with_name("objects"))
    repo.commit({"test_dates.py": KEPT, "app.py": "x = 3\n"})
    cli("attest", "true")
    assert "Attempt 2 removed or weakened tests" in refusal()


def test_with_no_checkout_there_is_nothing_to_vouch_for(repo, tmp_path):
    cli("attest", "true")
    shutil.copytree(repo.path, export := tmp_path / "export", ignore=shutil.ignore_patterns(".git"))
    assert "is not a git checkout" in refusal(default_record(repo.path), "--repo", export)
