"""Serve the agent's tools over MCP, so that a coding agent can test a dApp with no other model."""

import asyncio
import base64
import itertools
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
from web3sentinel.run import mcp_tools
from web3sentinel.run.mcp_session import McpSession
from web3sentinel.run.pipeline import RunOptions
from web3sentinel.run.stages import Progress

_TOOLS: dict[str, type[tools.Call]] = mcp_tools.TOOLS | tools.TOOLS
_HEARTBEAT_SECONDS = 2
_INSTRUCTIONS = f"Test a dApp, one flow at a time. Call start first.\n{tools.MANUAL}\n{UNTRUSTED_NOTICE}"


async def serve(options: RunOptions, progress: Progress) -> None:
    """On stdin and stdout, until the client leaves."""
    news = ["Working"]

    def tell(stage: str, text: str) -> None:
        news[0] = f"{stage}: {text}" if text else news[0]
        progress(stage, text)

    async with McpSession(options, tell) as session, stdio_server() as (reading, writing):
        server = _server_for(session, news)
        await server.run(reading, writing, server.create_initialization_options())


def _server_for(session: McpSession, news: list[str]) -> Server[Any]:
    async def list_tools(context: object, params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_listed(name, tool) for name, tool in _TOOLS.items()])

    async def call_tool(context: Any, params: types.CallToolRequestParams) -> types.CallToolResult:
        async def keep_telling() -> None:
            for beat in itertools.count(1):
                await asyncio.sleep(_HEARTBEAT_SECONDS)
                await context.session.report_progress(beat * _HEARTBEAT_SECONDS, message=news[0])

        news[0], telling = "Working", asyncio.create_task(keep_telling())
        try:
            result = await _answer(session, params.name, params.arguments or {})
        finally:
            telling.cancel()
        content: list[types.ContentBlock] = [types.TextContent(text=result.text)]
        if result.image:
            content.append(
                types.ImageContent(data=base64.b64encode(result.image).decode(), mime_type="image/jpeg")
            )
        return types.CallToolResult(content=content, is_error=result.failed)

    return Server(
        "web3sentinel",
        version=version("web3sentinel"),
        instructions=_INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )


def _listed(name: str, tool: type[tools.Call]) -> types.Tool:
    """An action can do what a user of the app can, such as delete what they have stored on its server."""
    annotations = types.ToolAnnotations(
        title=name.replace("_", " ").capitalize(),
        read_only_hint=tool.only_reads,
        destructive_hint=not tool.only_reads and tool not in (mcp_tools.Promote, tools.ReportBug),
        open_world_hint=False,
    )
    description, schema = tools.description_of(tool), tool.model_json_schema()
    return types.Tool(name=name, description=description, input_schema=schema, annotations=annotations)


async def _answer(session: McpSession, name: str, arguments: dict[str, Any]) -> Result:
    if name not in _TOOLS:
        return Result(f"There is no tool named {name[:80]!r}.", failed=True)
    try:
        call = parsed(json.dumps(arguments), _TOOLS[name])
    except ValueError as error:
        return Result(f"The arguments of {name} cannot be used: {error}", failed=True)
    return await session.call(call)
