"""Puts skills, commands, subagents and MCP servers into each agent's own form."""
