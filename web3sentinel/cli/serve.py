"""The command `serve`, which the TypeScript client starts."""

import json
import sys
import threading
from typing import Annotated

import typer


def serve(
    until_eof: Annotated[
        bool, typer.Option("--until-eof", help="End when standard input does, as it does if the caller dies.")
    ] = False,
) -> None:
    """Keep the wallet, guard and chain for tests in another language. Its fixtures start this themselves."""
    from importlib.metadata import version

    from web3sentinel.serve.server import serving

    with serving() as (port, token):
        print(json.dumps({"port": port, "token": token, "version": version("web3sentinel")}), flush=True)
        if until_eof:
            sys.stdin.buffer.read()
        else:
            threading.Event().wait()
