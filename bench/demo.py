"""The demo run: how long it takes, whether its ids hold, and whether its promoted tests tell.

python -m bench.demo [RUNS]
"""

import re
import sys
import tempfile
import time
from pathlib import Path

from tests.support.cli import pytest_in, web3sentinel
from tests.support.npm import npm_project


def main(runs):
    npm_project("anvil")
    config = npm_project("examples/perps") / "web3sentinel.toml"
    with tempfile.TemporaryDirectory() as name:
        folder, found = Path(name), []
        (folder / config.name).write_text(f'root = "{config.parent}"\n{config.read_text()}')
        for _ in range(runs):
            started = time.monotonic()
            ran = web3sentinel(folder, "run", "--no-model", env={"PERPS_BUGS": "all"})
            seconds = time.monotonic() - started
            found.append({finding["id"] for finding in ran.confirmed})
            print(f"{len(found[-1])} confirmed in {seconds:.0f} s")
        unsteady = set.union(*found) - set.intersection(*found)
        print(f"ids that were not in every run: {', '.join(sorted(unsteady)) or 'none'}")

        web3sentinel(folder, "promote", *found[-1])
        for bugs in ("all", ""):
            output = pytest_in(folder, "--numprocesses", 3, env={"PERPS_BUGS": bugs}).output
            print(f"promoted tests with{'' if bugs else 'out'} the bugs: {output.splitlines()[-1]}")
            # With the bugs, a test must fail by its rule, not on the way there.
            surprises = r"^(?:PASSED|ERROR|FAILED(?!.* - AssertionError))" if bugs else r"^(?:FAILED|ERROR)"
            print(*re.findall(f"{surprises}.*", output, re.MULTILINE), sep="\n")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 5)
