"""The command `recon`: list the pages, API and contracts of a repo."""

import json
from pathlib import Path
from typing import Annotated

import typer

from web3sentinel.cli.terminal import say


def recon(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A repo, or any folder.")] = Path(),
    as_json: Annotated[bool, typer.Option("--json", help="Print everything, as JSON.")] = False,
) -> None:
    """List a repo's pages, API, entities and contracts, with no model."""
    from web3sentinel.recon.digest import digest
    from web3sentinel.recon.scan import scan

    found = scan(folder)
    say(json.dumps(found.as_json(), indent=2) if as_json else digest(found))
