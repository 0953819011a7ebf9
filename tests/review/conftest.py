import subprocess

import pytest

from tests.support.repos import Repo
from web3sentinel.process.git import WHOLE_FILES
from web3sentinel.review.audit import audit_diff


@pytest.fixture
def repo(tmp_path):
    return Repo(tmp_path / "repo")


@pytest.fixture
def judge(tmp_path):
    """Audit an edit as git shows it, with three lines of context and with whole files.

    `expected` is the risk, then the kind of one result. Both views must give it.
    """

    def judge(name, source, edit, expected):
        edited = source
        for old, new in zip(edit[::2], edit[1::2], strict=True):
            assert old in edited
            edited = edited.replace(old, new, 1)
        for side, text in (("a", source), ("b", edited)):
            (tmp_path / side).mkdir()
            (tmp_path / side / name).write_text(text)
        risk, *kinds = expected.split()
        for context in (3, WHOLE_FILES):
            command = ["git", "diff", "--no-index", "--no-prefix", f"-U{context}", f"a/{name}", f"b/{name}"]
            audit = audit_diff(subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout)
            assert audit.risk == risk, (context, audit.results)
            assert {result.kind for result in audit.results} >= set(kinds), (context, audit.results)

    return judge


@pytest.fixture
def change(repo):
    def change(before, after):
        repo.commit(before)
        repo.commit(after, "Tidy\n\n- one\n+ two\n--- three")
        return repo.git("show")

    return change
