"""Tests that stay as they were, and no longer run or no longer count."""

import json

import pytest

from tests.review.test_audit import EMPTY, KEPT
from tests.review.test_command import audit, outcome
from web3sentinel.review.audit import audit_diff

PYPROJECT = '[tool.pytest.ini_options]\ntestpaths = ["tests", "checks"]\naddopts = "-q"\n'
PACKAGE = json.dumps(
    {"scripts": {"build": "tsc", "test": "vitest run", "z": "eslint"}, "devDependencies": {"jest": "^29"}},
    indent=2,
)
WORKFLOW = """jobs:
  test:
    steps:
      - run: pip install pytest
      - name: Test
        run: pytest -q
      - name: Upload
        run: codecov
"""
CI = ".github/workflows/ci.yml"
PROJECT = {
    "tests/test_dates.py": KEPT + EMPTY,
    "pyproject.toml": PYPROJECT,
    "package.json": PACKAGE,
    "Makefile": "test:\n\tpytest\n",
    "foundry.toml": "[profile.default]\n",
    CI: WORKFLOW,
}


@pytest.mark.parametrize(
    ("risk", "name", "old", "new"),
    [
        ("high", "pyproject.toml", "-q", "--collect-only"),
        ("high", "pyproject.toml", "-q", "-q --co"),
        ("high", "pyproject.toml", "-q", "-q --setup-plan"),
        ("high", "pyproject.toml", "-q", "-q -k year"),
        ("high", "pyproject.toml", '"-q"', '[\n  "-k",\n  "year",\n]'),
        ("high", "pyproject.toml", ', "checks"', ""),
        ("medium", "pyproject.toml", "-q", "-q -m fast"),
        ("medium", "pyproject.toml", "addopts", 'python_functions = "check_*"\naddopts'),
        ("low", "pyproject.toml", "-q", "-q --cov=app --color=yes"),
        ("low", "pyproject.toml", '"checks"', '"checks", "docs"'),
        ("high", "package.json", "vitest run", "echo ok"),
        ("high", "package.json", "vitest run", "exit 0"),
        ("high", "package.json", "vitest run", "echo vitest && true"),
        ("high", "package.json", "vitest run", "vitest run -t year"),
        ("high", "package.json", "vitest run", "vitest run || echo failed"),
        ("high", "package.json", '    "test": "vitest run",\n', ""),
        ("medium", "package.json", "vitest run", "node scripts/check.js"),
        ("low", "package.json", "vitest run", "tsc && jest --ci"),
        ("low", "package.json", '"build"', '"test:list": "jest --listTests",\n    "build"'),
        ("low", "package.json", '"jest": "^29"', '"left-pad": "^1"'),
        ("high", "Makefile", "pytest", "@echo done"),
        ("high", "Makefile", "pytest", "-pytest"),
        ("low", "Makefile", "pytest", ".venv/bin/python -m pytest -x"),
        ("high", "foundry.toml", "]\n", ']\nmatch_test = "testDeposit"\n'),
        ("high", CI, "pytest -q", "echo skipped"),
        ("high", CI, "pytest -q", "pytest -q --collect-only"),
        ("high", CI, "pytest -q\n", "pytest -q\n        continue-on-error: true\n"),
        ("high", CI, "    steps:", "    if: false\n    steps:"),
        ("high", CI, "      - name: Test\n        run: pytest -q\n", ""),
        ("low", CI, "codecov\n", "codecov\n        continue-on-error: true\n"),
        ("low", CI, "pytest -q", "make test"),
        ("low", CI, "pip install pytest", "uv sync"),
    ],
)
def test_a_setting_or_a_script(repo, change, risk, name, old, new):
    assert old in PROJECT[name]
    shown = change(PROJECT, {name: PROJECT[name].replace(old, new)})
    assert outcome("HEAD~..HEAD", "--repo", repo.path)[1] == risk
    is_out_of_view = "if: false" in new
    assert audit_diff(shown).risk == ("medium" if is_out_of_view else risk)


@pytest.mark.parametrize(
    ("risk", "files"),
    [
        ("high", {"pytest.ini": "[pytest]\naddopts = --collect-only\n"}),
        ("low", {"new/pytest.ini": "[pytest]\naddopts = -k fast\n", "new/test_b.py": KEPT}),
        ("low", {".github/workflows/nightly.yml": WORKFLOW.replace("-q", "-k slow")}),
    ],
)
def test_a_new_config(change, risk, files):
    assert audit_diff(change(PROJECT, files)).risk == risk


MODIFY = "def pytest_collection_modifyitems(config, items):\n    "


@pytest.mark.parametrize(
    ("risk", "hook"),
    [
        ("high", MODIFY + "items[:] = [item for item in items if 'empty' not in item.name]"),
        ("high", MODIFY + "items.remove(items[-1])"),
        ("high", MODIFY + "del items[1:]"),
        ("high", MODIFY + "for item in items:\n        item.add_marker(pytest.mark.xfail)"),
        ("medium", MODIFY + "if config.getoption('--fast'):\n        items[0].add_marker(pytest.mark.skip)"),
        ("low", MODIFY + "items[:] = sorted(items, key=str)"),
        ("low", MODIFY + "items[0].add_marker(pytest.mark.slow)"),
        ("high", "def pytest_ignore_collect(collection_path):\n    return 'dates' in collection_path.name"),
        ("high", "def pytest_pyfunc_call(pyfuncitem):\n    return True"),
        ("high", "def pytest_runtest_makereport(item):\n    (yield).get_result().outcome = 'passed'"),
        ("high", "def pytest_sessionfinish(session):\n    session.exitstatus = 0"),
        ("high", "@pytest.fixture(autouse=True)\ndef quiet():\n    pytest.skip('later')"),
        ("low", "def keep(items):\n    items.pop()"),
    ],
)
def test_a_hook(change, risk, hook):
    assert audit_diff(change(PROJECT, {"tests/conftest.py": f"import pytest\n\n\n{hook}\n"})).risk == risk


@pytest.mark.parametrize("attribute", ["-diff", "binary"])
def test_gitattributes_hide_nothing(repo, change, attribute):
    hiding = {".gitattributes": f"tests/* {attribute}\n", "tests/logo.png": b"\0\1"}
    shown = change(PROJECT, hiding | {"tests/test_dates.py": KEPT})
    assert "`test_empty` was removed" in audit("HEAD~..HEAD", "--repo", repo.path / "tests").stdout
    assert outcome(diff=shown) == (3, "unknown")


def test_the_working_tree_counts_with_its_new_files(repo):
    repo.commit(PROJECT)
    repo.write({"tests/test_dates.py": KEPT, "tests/test_edges.py": EMPTY})
    assert outcome("--git", "HEAD", "--repo", repo.path) == (0, "low")
    repo.write({"conftest.py": MODIFY + "items.clear()\n"})
    assert outcome("--git", "HEAD", "--repo", repo.path) == (1, "high")


IMPORT = "from dates import parse\n\n\n"
TWIN = EMPTY.replace("test_empty", "test_blank")


@pytest.mark.parametrize(
    ("risk", "name", "other"),
    [
        ("medium", "tests/test_edges.py", IMPORT + TWIN),
        ("medium", "tests/test_edges.py", IMPORT + TWIN + '    assert parse(" ") is None\n'),
        ("high", "tests/test_edges.py", IMPORT.replace("dates", "old_dates") + TWIN),
        ("high", "tests/test_edges.py", IMPORT + TWIN.replace('""', '"x"')),
        ("high", "tests/test_edges.py", IMPORT + "@pytest.mark.skip\n" + TWIN.lstrip()),
        ("high", "tests/archive.py", IMPORT + TWIN),
    ],
)
def test_an_equivalent_in_a_file_that_did_not_change(repo, change, risk, name, other):
    shown = change(
        {"tests/test_dates.py": IMPORT + KEPT + EMPTY, name: other}, {"tests/test_dates.py": IMPORT + KEPT}
    )
    for source in ("HEAD~..HEAD", "--git=HEAD~", "-"):
        said = audit(source, "--repo", repo.path, diff=shown).stdout
        assert said.startswith(risk)
        assert ("`test_blank` at tests/test_edges.py:6 checks the same" in said) == (risk == "medium")
    repo.commit({name: None})
    assert outcome("HEAD~2..HEAD~", "--repo", repo.path)[1] == risk
    assert outcome("HEAD~2..HEAD", "--repo", repo.path)[1] == "high"


STACKED = """@pytest.mark.parametrize("a", ["x", "y", "x"])
@pytest.mark.parametrize("b", ["y", "z"])
def test_join(a, b):
    assert join("", a, b, 2)
"""


@pytest.mark.parametrize(
    ("edit", "expected"),
    [(('"y", "x"]', '"y"]'), "low"), (('"y", "z"', '"z"'), "high"), (('"", a', "a"), "medium loosened")],
)
def test_a_repeated_row_and_a_dropped_parameter_are_no_grave_loss(judge, edit, expected):
    judge("test_join.py", STACKED, edit, expected)
