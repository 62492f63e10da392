"""Does this command, path or host match that pattern? No regular expressions: time is linear in the call.

globs     one name against one pattern, which all the rest build on
spelling  the one form in which paths are compared
paths     the path patterns of permissions, rules and `tdd`; `gitignore` has the guard's
commands  the command patterns of permissions, rules and the guard; `phrases` has the guard's own tables
hosts     addresses; `mcp` has tool names, and `secrets` credentials
"""
