"""Keeps a forgotten debugger out of Python files."""

from crosshook import Decision, run


def handler(event):
    for file in event.files:
        if file.path.endswith(".py") and "breakpoint()" in (event.content or ""):
            return Decision.deny(f"Take breakpoint() out of {file.path}.")
    return None


run(handler)
