"""Measure web3sentinel beside its peers, and print each ratio beside its target."""

import argparse
import os

from bench import guard, wallet
from bench.growth import growth
from bench.page_text import page_text
from bench.routes import routes
from bench.rows import HEADING
from bench.stage import opened_stage
from bench.start_up import start_up
from bench.whole_runs import whole_runs

IN_A_BROWSER = {
    "calls": wallet.calls,
    "contexts": wallet.contexts,
    "modules": guard.modules,
    "reads": guard.reads,
}
ALONE = {
    "page-text": page_text,
    "start-up": start_up,
    "growth": growth,
    "routes": routes,
    "whole-runs": whole_runs,
}


def measure(groups, rounds):
    if staged := [work for name, work in IN_A_BROWSER.items() if name in groups]:
        with opened_stage() as stage:
            for work in staged:
                yield from work(stage, rounds)
    for name, work in ALONE.items():
        if name in groups:
            yield from work(rounds)


def main():
    names = [*IN_A_BROWSER, *ALONE]
    parser = argparse.ArgumentParser(prog="python -m bench", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=names, default=names, help="groups of rows")
    parser.add_argument("--rounds", type=int, default=5, help="for each median (default: 5)")
    options = parser.parse_args()
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")

    print(HEADING, flush=True)
    missed = 0
    for row in measure(options.only, options.rounds):
        print(row, flush=True)
        missed += row.missed
    print(
        f"\nMedians of {options.rounds} rounds on {os.cpu_count()} cores, at load {os.getloadavg()[1]:.1f}."
    )
    print(f"Targets missed: {missed}")


if __name__ == "__main__":
    main()
