"""Other homes for the school's data: a SQLite database, and an MCP server."""

from helpers.providers.database import load_database, save_database
from helpers.providers.mcp_client import mcp_tools
from helpers.providers.sql import sql_tool

__all__ = ["load_database", "mcp_tools", "save_database", "sql_tool"]
