"""The advisor's tools as an MCP server.

    python -m helpers.providers.mcp_server [FOLDER] [--scale S] [--pass-mark M] [--subjects ...]

Requests arrive on standard input and replies leave on standard output, so never print here. When the client goes, the
input closes and the server ends.
"""

import argparse
import asyncio
import sys
from typing import Any

from langchain_core.utils.function_calling import convert_to_openai_function
from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from helpers.school import DataError, School
from helpers.tools import advisor_tools, class_tools


async def serve(school: School) -> None:
    tools = {tool.name: tool for tool in advisor_tools(school) + class_tools(school)}

    async def list_tools(context: Any, request: Any) -> types.ListToolsResult:
        labels = map(convert_to_openai_function, tools.values())
        listed = [
            types.Tool(name=t["name"], description=t["description"], input_schema=t["parameters"]) for t in labels
        ]
        return types.ListToolsResult(tools=listed)

    async def call_tool(context: Any, request: types.CallToolRequestParams) -> types.CallToolResult:
        if request.name in tools:
            text = tools[request.name].run(request.arguments or {})
        else:
            text = f"Error: there is no such tool. Use one of: {', '.join(tools)}."
        content = types.TextContent(type="text", text=text)
        return types.CallToolResult(content=[content], is_error=text.startswith("Error:"))

    server = Server("school-advisor", on_list_tools=list_tools, on_call_tool=call_tool)
    async with stdio_server() as (requests, replies):
        await server.run(requests, replies, server.create_initialization_options())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m helpers.providers.mcp_server")
    parser.add_argument("folder", nargs="?", metavar="FOLDER", help="Put quotes round a path with spaces.")
    parser.add_argument("--scale", help="As School.load takes it.")
    parser.add_argument("--pass-mark", help="The lowest mark that passes, on that scale.")
    parser.add_argument("--subjects", nargs="*", help="As School.load takes them.")
    try:
        asyncio.run(serve(School.load(**vars(parser.parse_args()))))
    except DataError as error:
        sys.exit(f"Error: {error}")
    except KeyboardInterrupt:
        pass
