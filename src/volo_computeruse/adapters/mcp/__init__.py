"""Playwright MCP's tools, over one of our pages."""

from ..extras import require

require("mcp")
