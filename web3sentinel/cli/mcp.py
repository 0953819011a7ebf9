"""`mcp`: the agent's tools, for a coding agent."""

from pathlib import Path
from typing import Annotated

import typer

from web3sentinel.cli.progress import show_news
from web3sentinel.cli.run import Anvil, ConfigFile, Fork, Out, Rpc


def mcp(
    url: Annotated[str | None, typer.Argument(help="A running app. Default: boot the config's.")] = None,
    rpc: Rpc = None,
    fork: Fork = None,
    anvil: Anvil = None,
    repo: Annotated[Path | None, typer.Option(metavar="DIR", help="Learn the app's ABIs here.")] = None,
    config: ConfigFile = None,
    out: Out = Path(".web3sentinel/mcp"),
) -> None:
    """Serve the agent's tools to an MCP client, on stdin and stdout."""
    import asyncio

    from web3sentinel.mcp_server import serve
    from web3sentinel.records.report import RunTarget
    from web3sentinel.run.pipeline import RunOptions
    from web3sentinel.run.target import config_for

    target = RunTarget(url=url, rpc=rpc, fork=fork, anvil=anvil, config=config and str(config))
    asyncio.run(serve(RunOptions(config=config_for(target), target=target, out=out, repo=repo), show_news))
