"""Serve the agent's tools over MCP, so that a coding agent can test a dApp with no other model."""

import json
from importlib.metadata import version
from typing import Any

from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from web3sentinel.agent import tools
from web3sentinel.agent.toolbox import Result
from web3sentinel.model.prompts import UNTRUSTED_NOTICE
from web3sentinel.model.replies import parsed
from web3sentinel.run.mcp_session import McpSession, Start
from web3sentinel.run.pipeline import RunOptions
from web3sentinel.run.stages import Progress

_TOOLS: dict[str, type[tools.Call]] = {"start": Start, **tools.TOOLS}
_INSTRUCTIONS = f"Test a dApp, one flow at a time. Call start first.\n{tools.MANUAL}\n{UNTRUSTED_NOTICE}"


async def serve(options: RunOptions, progress: Progress) -> None:
    """On stdin and stdout, until the client leaves."""
    async with McpSession(options, progress) as session, stdio_server() as (reading, writing):
        server = _server_for(session)
        await server.run(reading, writing, server.create_initialization_options())


def _server_for(session: McpSession) -> Server[Any]:
    async def list_tools(context: object, params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_listed(name, tool) for name, tool in _TOOLS.items()])

    async def call_tool(context: object, params: types.CallToolRequestParams) -> types.CallToolResult:
        result = await _answer(session, params.name, params.arguments or {})
        return types.CallToolResult(content=[types.TextContent(text=result.text)], is_error=result.failed)

    return Server(
        "web3sentinel",
        version=version("web3sentinel"),
        instructions=_INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )


def _listed(name: str, tool: type[tools.Call]) -> types.Tool:
    return types.Tool(
        name=name, description=tools.description_of(tool), input_schema=tool.model_json_schema()
    )


async def _answer(session: McpSession, name: str, arguments: dict[str, Any]) -> Result:
    if name not in _TOOLS:
        return Result(f"There is no tool named {name[:80]!r}.", failed=True)
    try:
        call = parsed(json.dumps(arguments), _TOOLS[name])
    except ValueError as error:
        return Result(f"The arguments of {name} cannot be used: {error}", failed=True)
    return await session.call(call)
