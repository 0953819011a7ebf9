"""Whole diffs: what is read, what is left out, and changes that span files."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.review import test_foundry_edits, test_javascript_edits, test_pytest_edits
from web3sentinel.review.audit import audit_diff
from web3sentinel.review.diff import read_diff

KEPT = 'def test_year():\n    assert parse("2024") == 2024\n'
EMPTY = '\n\ndef test_empty():\n    assert parse("") is None\n'
PARSER = "def parse(text):\n    return int(text) if text else None\n"
SOURCES = {
    "test_dates.py": test_pytest_edits.SOURCE,
    "parse.test.ts": test_javascript_edits.SOURCE,
    "Vault.t.sol": test_foundry_edits.SOURCE,
}


def places(diff):
    return [(result.risk, result.kind, result.file, result.line) for result in audit_diff(diff).results]


@pytest.mark.parametrize("name", ["tests/test_dates.py", 'tests/my "é"/test_a b.py', "b/a b/test_x.py"])
def test_every_way_of_writing_a_diff_reads_the_same(repo, change, name):
    plain = change({name: KEPT + EMPTY, "a.png": b"\0\1"}, {name: KEPT, "a.png": b"\0\2"})
    for diff in (
        plain,
        "\ufeff" + plain.replace("\n", "\r\n"),
        plain.rstrip(),
        repo.git("format-patch", "-1", "--stdout"),
        repo.git("show", "--color=always"),
        repo.git("show", "-U0"),
        repo.git("-c", "core.quotePath=false", "show"),
    ):
        assert places(diff) == [("high", "test-removed", name, 5)]
        assert [file.binary for file in read_diff(diff)] == [True, False]


def test_a_series_of_patches(repo, change):
    change({"test_a.py": KEPT + EMPTY}, {"test_a.py": KEPT})
    repo.commit({"notes.md": "-- \n--- a\n"})
    series = repo.git("format-patch", "-2", "--stdout")
    assert places(series) == [("high", "test-removed", "test_a.py", 5)]
    assert [(len(file.added), len(file.removed)) for file in read_diff(series)] == [(0, 4), (2, 0)]


@pytest.mark.parametrize("start", ["@@ -1 +1 @@\n ", "@@ -1,4 +1,3 @@\n"])
def test_a_miscounted_or_stripped_hunk_is_read_by_its_lines(start):
    diff = f"--- a/test_a.py\n+++ b/test_a.py\n{start}def test_a():\n\n-    assert a == 1\n     go()\n"
    assert places(diff) == [("high", "assertion-removed", "test_a.py", 3)]


@pytest.mark.parametrize(
    "text, cause",
    [
        ("", "empty"),
        (" \n", "empty"),
        ("not a diff", "not a unified diff"),
        ("\0\1\2", "not a unified diff"),
        ("--- a\n+++ b\n", "not a unified diff"),
        ("diff --git a/x b/x\n", "cut short"),
        ("diff --git a/x b/x\nindex 1..2\n--- a/x\n+++ b/x\n", "cut short"),
        ("--- a/x\n+++ b/x\n@@ -1,30 +1,9 @@\n a\n-b\n", "cut short"),
        ("--- a/x\n+++ b/x\n@@ -x +1 @@\n", "Line 3"),
        ("diff --cc x\n", "combined diff"),
        ("--- a/test_x.py\n+++ b/test_x.py\n@@ -0,0 +1 @@\n+" + "(" * 5000, "nested"),
    ],
    ids=lambda value: value[:30],
)
def test_what_cannot_be_read_is_unknown(text, cause):
    audit = audit_diff(text)
    assert audit.risk == "unknown"
    assert cause in audit.summary


def test_a_large_lock_file_deletion_is_filtered_out(change):
    noise = dict.fromkeys(
        ("package-lock.json", "dist/a.test.js"), "it('a', () => expect(a).toBe(1))\n" * 20_000
    )
    audit = audit_diff(change(noise, dict.fromkeys(noise)))
    assert (audit.risk, audit.filtered) == ("low", sorted(noise))


OLD = {"dates.py": PARSER, "tests/test_dates.py": KEPT + EMPTY}
IGNORE = "collect_ignore_glob = [{!r}]\n"
PYTEST_INI = "[pytest]\naddopts = -q{}\n"
JEST = "module.exports = {{\n  testPathIgnorePatterns: [\n    '/node_modules/',\n{}  ],\n}};\n"


@pytest.mark.parametrize(
    "risk, before, after",
    [
        (
            "low",
            {},
            {
                "pad.py": "def pad(x):\n    return x\n",
                "tests/test_pad.py": "def test_pad():\n    assert pad(1)\n",
            },
        ),
        ("low", {}, {"tests/test_dates.py": None, "tests/unit/test_parse.py": KEPT + EMPTY}),
        ("low", {}, {"tests/test_dates.py": KEPT, "tests/test_edges.py": EMPTY}),
        ("low", {"app.py": "assert ready\n"}, {"app.py": "pass\n"}),
        ("low", {"tests/test_none.py": ""}, {"tests/test_none.py": None}),
        ("low", {"pytest.ini": PYTEST_INI.format("")}, {"pytest.ini": PYTEST_INI.format(" -ra")}),
        (
            "low",
            {"pytest.ini": "markers =\n"},
            {"pytest.ini": "markers =\n  slow: long tests (deselect with -m 'not slow')\n"},
        ),
        ("high", {}, {"tests/test_dates.py": None}),
        ("high", {}, {"tests/test_dates.py": None, "tests/dates_old.py": KEPT + EMPTY}),
        ("high", {}, {"tests/test_dates.py": KEPT, "tests/archive.py": EMPTY}),
        (
            "high",
            {},
            {"tests/test_dates.py": KEPT, "tests/test_b.py": "pytestmark = pytest.mark.skip" + EMPTY},
        ),
        (
            "high",
            {"tests/build/test_b.py": EMPTY},
            {"tests/build/test_b.py": None, "tests/test_dates.py": KEPT},
        ),
        ("high", {"pytest.ini": PYTEST_INI.format("")}, {"pytest.ini": PYTEST_INI.format(" -k 'not empty'")}),
        (
            "high",
            {"jest.config.js": JEST.format("")},
            {"jest.config.js": JEST.format("    'fees.test.js',\n")},
        ),
        ("high", {"Makefile": "test:\n\tpytest\n"}, {"Makefile": "test:\n\tpytest || true\n"}),
        ("high", {}, {"tests/conftest.py": "collect_ignore = ['test_dates.py']\n"}),
        ("low", {}, {"tests/conftest.py": "collect_ignore = []\n"}),
        ("medium", {}, {"tests/conftest.py": IGNORE.format("*_new.py"), "tests/test_new.py": EMPTY}),
        ("high", {}, {"tests/conftest.py": IGNORE.format("test_*"), "tests/test_new.py": EMPTY}),
        ("medium", {}, {"dates.py": None, "tests/test_dates.py": None}),
        ("medium", {"a_test.go": "a\nb\n"}, {"a_test.go": "a\n"}),
    ],
)
def test_changes_across_files(change, risk, before, after):
    assert audit_diff(change(OLD | before, after)).risk == risk


@settings(derandomize=True, max_examples=400, deadline=None, database=None)
@given(st.sampled_from(list(SOURCES)), st.data())
def test_any_fragment_is_read_and_is_no_weaker_than_itself(name, data):
    source = SOURCES[name]
    cuts = sorted(data.draw(st.lists(st.integers(0, len(source)), min_size=4, max_size=4)))
    lines = (source[cuts[0] : cuts[1]] + source[cuts[2] : cuts[3]]).split("\n")
    header = f"--- a/{name}\n+++ b/{name}\n@@ -9,{len(lines)} +9,{len(lines)} @@\n"
    assert audit_diff(header + "".join(f"{mark}{line}\n" for mark in "-+" for line in lines)).risk == "low"
