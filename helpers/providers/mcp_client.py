"""Start the advisor's MCP server, and borrow its tools."""

import os
import sys
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path

from langchain_core._api import suppress_langchain_beta_warning
from langchain_core.tools import BaseTool

from helpers.school import School
from helpers.tools.advisor import MAKERS
from tool_runtime.paths import COURSE

SERVER = "helpers.providers.mcp_server"


@asynccontextmanager
async def mcp_tools(
    folder: str | Path | None = None,
    *,
    whole_class: bool = False,
    scale: float | str | None = None,
    subjects: Sequence[str] | None = None,
    pass_mark: float | str | None = None,
) -> AsyncIterator[list[BaseTool]]:
    """Use as `async with mcp_tools(folder) as tools:`. The server ends with the block, however the block ends.

    The tools are those of `advisor_tools`, and with `whole_class` those of `class_tools` too. They are async,
    and give text with no artifact. Outside the block, each call starts and stops a server, which takes seconds.
    """
    from fastmcp.client.transports import StdioTransport

    with suppress_langchain_beta_warning():
        from langchain.mcp import MCPAdapter

    school = School.load(folder, scale, subjects, pass_mark)  # A faulty table is reported here, where you see it.
    scale = scale or (None if school.is_sample else os.environ.get("COURSE_SCALE"))
    options = [f"--scale={scale}"] if scale else []
    options += [] if school.pass_mark is None else [f"--pass-mark={school.pass_mark}"]
    options += [] if subjects is None else ["--subjects", *([subjects] if isinstance(subjects, str) else subjects)]
    # With no `env`, the server gets only a few variables such as PATH, and so none of your keys.
    # On the event loop that Jupyter uses on Windows, the MCP library falls back on Popen. That is untested.
    transport = StdioTransport(
        sys.executable,
        ["-m", SERVER, str(school.folder), *options],
        cwd=str(COURSE),  # So that the server finds the same helpers and data.
        keep_alive=False,
        log_file=Path(os.devnull),  # A notebook's standard error is not a file that a process can inherit.
    )
    async with AsyncExitStack() as stack:
        try:
            adapter = await stack.enter_async_context(MCPAdapter(transport))
            tools = await adapter.list_tools()
        except Exception as error:
            raise RuntimeError(f"The MCP server did not start. To see why, run: python -m {SERVER}") from error
        yield [tool for tool in tools if whole_class or tool.name in MAKERS]
