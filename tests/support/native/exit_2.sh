#!/bin/bash
# Claude Code, PreToolUse, matcher Bash: blocks by exit 2, and is otherwise silent.
set -u
[ -d "$CLAUDE_PROJECT_DIR" ] || exit 1
if grep -q '"command": *"[^"]*forbidden'; then
    echo "that word is not for commands" >&2
    exit 2
fi
