"""Start the advisor's MCP server, and borrow its tools."""

import os
import sys
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path

from langchain_core._api import suppress_langchain_beta_warning
from langchain_core.tools import BaseTool

from helpers.school import School
from tool_runtime.paths import DATA

SERVER = "helpers.providers.mcp_server"


@asynccontextmanager
async def mcp_tools(folder: str | Path | None = None) -> AsyncIterator[list[BaseTool]]:
    """Use as `async with mcp_tools(folder) as tools:`. The server ends with the block, however the block ends."""
    from fastmcp.client.transports import StdioTransport

    with suppress_langchain_beta_warning():
        from langchain.mcp import MCPAdapter

    folder = School.load(folder).folder  # A faulty table is reported here, where you can see it.
    # With no `env`, the server gets only a few variables such as PATH, and so none of your keys.
    transport = StdioTransport(
        sys.executable,
        ["-m", SERVER, str(folder)],
        cwd=str(DATA.parent),
        keep_alive=False,
        log_file=Path(os.devnull),  # A notebook's standard error is not a file that a process can inherit.
    )
    async with AsyncExitStack() as stack:
        try:
            adapter = await stack.enter_async_context(MCPAdapter(transport))
            tools = await adapter.list_tools()
        except Exception as error:
            raise RuntimeError(f"The MCP server did not start. To see why, run: python -m {SERVER}") from error
        yield tools
