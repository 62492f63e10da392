#!/bin/sh
# Claude Code, SessionStart or UserPromptSubmit: reads no payload, and picks its form from the environment.
if [ -n "${COPILOT_CLI:-}${CURSOR_PROJECT_DIR:-}" ]; then
    echo "a form for another agent"
else
    echo '{"hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": "HOUSE-RULES"}}'
fi
