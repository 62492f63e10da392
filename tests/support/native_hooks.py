"""Hook scripts in each agent's own protocol, one for each style that published ones have."""

import shutil
from pathlib import Path

SCRIPTS = Path(__file__).with_name("native")
WIRING = {  # protocol, events, matcher
    "exit_2.sh": ("claude_code", "PreToolUse", "Bash"),
    "json_decision.py": ("claude_code", "pre_tool", ""),
    "one_file.py": ("claude_code", "pre_tool", "Edit|Write"),
    "rewrite.py": ("claude_code", "pre_tool", "Bash"),
    "track_edits.py": ("claude_code", "post_tool", "Edit|MultiEdit|Write"),
    "keep_going.py": ("claude_code", "stop", ""),
    "context.sh": ("claude_code", "SessionStart,UserPromptSubmit", "startup|clear|compact"),
    "cursor_shell.py": ("cursor", "beforeShellExecution", ""),
    "cursor_stop.py": ("cursor", "stop", ""),
    "gemini_shell.py": ("gemini_cli", "BeforeTool", "run_shell_command"),
    "copilot_camel.py": ("copilot_cli", "preToolUse", ""),
    "codex_patch.py": ("codex_cli", "pre_tool", "apply_patch"),
}


def install_arguments(root, name):
    """Copies the script into a repo, and gives what follows `install AGENTS`."""
    (root / "hooks").mkdir(exist_ok=True)
    shutil.copy(SCRIPTS / name, root / "hooks")
    protocol, events, matcher = WIRING[name]
    command = f"python3 hooks/{name}" if name.endswith(".py") else f'"$CLAUDE_PROJECT_DIR"/hooks/{name}'
    return [command, "--protocol", protocol, "--events", events, *(["--matcher", matcher] if matcher else [])]
