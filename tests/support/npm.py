"""Install and build an npm project when it is out of date, so that tests set themselves up."""

import fcntl
import hashlib
import json
import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).parents[2]
_QUIET = {"NEXT_TELEMETRY_DISABLED": "1", "DO_NOT_TRACK": "1", "npm_config_update_notifier": "false"}
_BUILT = {"node_modules", "dist", "out", "build"}
_SOURCES = {".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".tsx", ".css", ".html", ".svg", ".sol", ".json"}
_GENERATED = ("next-env.d.ts", "deployment*.json")


def npm_project(folder):
    """Run `npm ci` if the lock changed, and `npm run build`, if there is one, if the sources did."""
    folder = ROOT / folder
    with _locked(folder):
        _run_if_changed(folder, ["ci", "--no-audit", "--no-fund"], [folder / "package-lock.json"])
        if "build" in json.loads((folder / "package.json").read_text()).get("scripts", {}):
            _run_if_changed(folder, ["run", "build"], _sources(folder))
    return folder


@contextmanager
def _locked(folder):
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def _sources(folder):
    found = []
    for parent, children, names in os.walk(folder):
        children[:] = [child for child in children if child not in _BUILT and not child.startswith(".")]
        found += [Path(parent, name) for name in names]
    return sorted(f for f in found if f.suffix in _SOURCES and not any(map(f.match, _GENERATED)))


def _run_if_changed(folder, command, inputs):
    digest = hashlib.sha256()
    for file in inputs:
        digest.update(bytes(file.relative_to(folder)) + file.read_bytes())
    stamp = folder / "node_modules" / f".stamp-{command[0]}"
    if stamp.exists() and stamp.read_text() == digest.hexdigest():
        return
    done = subprocess.run(
        ["npm", *command], cwd=folder, env=os.environ | _QUIET, capture_output=True, text=True
    )
    assert done.returncode == 0, f"npm {' '.join(command)} failed in {folder}:\n{done.stdout}{done.stderr}"
    stamp.parent.mkdir(exist_ok=True)
    stamp.write_text(digest.hexdigest())


if __name__ == "__main__":
    for name in sys.argv[1:]:
        print(f"preparing {name}", flush=True)
        npm_project(name)
