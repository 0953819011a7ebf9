import json
import random
import re
import subprocess
import sys
from pathlib import Path

import pytest

from web3sentinel.errors import UsageError
from web3sentinel.recon.digest import digest
from web3sentinel.recon.scan import scan

EXAMPLE = Path(__file__).parents[2] / "examples/perps"
APP = "import express from 'express'\nconst app = express()\n"


def route(path):
    return f"{APP}app.get('{path}', show)\n"


@pytest.mark.parametrize("in_git", [True, False])
def test_only_the_products_own_files_are_read(write, in_git):
    aside = ["node_modules/x/a.js", "dist/a.js", "src/a.test.js", "e2e/a.js", "src/made/a.js", ".next/a.js"]
    files = dict.fromkeys(aside, route("/decoy")) | {
        "src/.gitignore": "made/\r\n!\r\nodd\\\r\n",
        "src/café menu.js": "\ufeff" + route("/café").replace("\n", "\r\n"),
        "src/public/a.js": route("/public"),
        "src/gone.js": route("/gone"),
    }
    folder = write(files, "express")
    (folder / "link.js").symlink_to(folder / "dist/a.js")
    if in_git:
        subprocess.run("git init -q && git add src/gone.js", shell=True, cwd=folder, check=True)
    (folder / "src/gone.js").unlink()
    found = scan(folder)
    assert [(item.name, item.line) for item in found.items] == [("GET /café", 3), ("GET /public", 3)]
    assert found.skipped == ["link.js: it is not a plain file"]


def test_what_is_not_read_is_said(recon):
    files = {"huge.js": " " * 2_000_001, "bundle.js": "a();" * 10_000, "web/package.json": "{oops"}
    assert recon(files).skipped == [
        "bundle.js: it is minified",
        "huge.js: it is over 2 MB",
        "web/package.json: it is not valid JSON",
    ]


def test_cycles_and_tangles_end(recon):
    doubling = "".join(f"const s{n + 1} = s{n} + s{n}\n" for n in range(25))
    files = {
        "a.js": f"{APP}export * from './b'; import {{ x, y }} from './b'\n"
        "const p = q, q = p, o = { ...o }; app.use('/loop', app)\n"
        "app.get(x, h); app.get(p, h); app.get(o.k, h)",
        "b.js": "export * from './a'",
        "c.js": route("/fine"),
        "d.js": f"{APP}const s0 = ''\n{doubling}app.get(s25, h)",
        "deep.ts": "const abi = [{ type: 'function', inputs: " + "[" * 3000 + "]" * 3000 + "}]",
    }
    found = recon(files, "express")
    assert found.names("api") == ["GET /fine"]
    assert any("too tangled" in note for note in found.skipped)


def test_half_written_code_is_no_error(write):
    chance = random.Random(7)
    tests = sorted(Path(__file__).parent.glob("test_*.py"))
    sources = [block for test in tests for block in re.findall(r'(?s)"""(.{80,}?)"""', test.read_text())]
    for _ in range(15):
        files = {}
        for index, source in enumerate(sources):
            words = [word for word in re.findall(r"\w+|\W", source) if chance.random() > 0.04]
            files[f"src/services/f{index}.{chance.choice(['ts', 'tsx', 'tsx', 'sol'])}"] = "".join(words)
        found = scan(write(files, "express", "react-router", "drizzle-orm", "mongoose", "@nestjs/common"))
        assert found.items


def test_a_missing_folder_is_a_usage_error(tmp_path):
    with pytest.raises(UsageError, match="is not a folder"):
        scan(tmp_path / "absent")


def test_the_digest_keeps_to_its_size_and_counts_what_it_cut(recon):
    routes = "".join(f"app.get('/item{n}', show)\n" for n in range(500))
    found = recon({"app.js": APP + routes, "a.sql": "create table users ();"}, "express")
    text = digest(found, max_chars=2000)
    assert 1500 < len(text) <= 2000
    assert f"({500 - text.count('GET /item')} more cut for size)" in text
    assert "## Entities (1)\nusers [a.sql:1]" in text
    assert "cut for size" not in digest(found)


def test_the_command_on_the_example():
    command = [sys.executable, "-m", "web3sentinel.cli", "recon", EXAMPLE, "--json"]
    found = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    assert found["pages"] == ["/", "/portfolio", "/vault"]
    assert "POST /api/auth/session" in found["api"]
    assert (found["wallet_libs"], found["entities"], found["contracts"]) == (["viem", "wagmi"], [], [])
    for item in found["items"]:
        if item["kind"] in ("contract_calls", "typed_data", "wallet_libs"):
            assert item["name"] in (EXAMPLE / item["file"]).read_text().splitlines()[item["line"] - 1]
