"""Does this command, path or host match that pattern? No regular expressions: time is linear in the call.

globs     one name against one pattern, which all the rest build on
spelling  the one form in which paths are compared
paths     path patterns; `commands` has those of commands, and `remote` those of hosts and MCP tools
"""
