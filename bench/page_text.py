"""The row for bench/snapshots.py, which prints each step when it is run alone."""

import asyncio
import io
from contextlib import redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory

from bench import snapshots
from bench.rows import Row


def page_text(rounds):
    """A count of characters, so one round is enough."""
    with TemporaryDirectory() as folder, redirect_stdout(io.StringIO()):
        ratio = asyncio.run(snapshots.measure(Path(folder)))
    yield Row("Page text over a 20-step flow", 100 * ratio, 100, "full ARIA snapshots", snapshots.TARGET, "%")
