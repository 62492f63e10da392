"""Says why a hook list cannot be read, and what a person can do."""

from __future__ import annotations

import os


def why_unreadable(folder: str, name: str, error: Exception) -> str:
    path = os.path.join(folder, f"{name}.json")
    shown = f"{os.path.basename(folder)}/{name}.json"
    try:
        with open(path, "rb") as file:
            conflicted = any(line.startswith(b"<<<<<<< ") for line in file)
    except FileNotFoundError:
        return f"{shown} is missing. Restart the agent if the hooks were removed; else run crosshook sync."
    except OSError as fault:
        return f"{shown} cannot be read ({fault.strerror})."
    if conflicted:
        return f"{shown} has a merge conflict. A person can resolve crosshook.toml, then run crosshook sync."
    return f"{shown} is damaged or from a newer release ({type(error).__name__}). A person can run crosshook sync."
