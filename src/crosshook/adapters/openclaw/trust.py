"""OpenClaw runs a plugin once a person has enabled it, unless one of two lists keeps it out."""

import re

from crosshook.adapters.registry import Agent
from crosshook.adapters.trusting import WiredEntries
from crosshook.editing import read_data, value_at


def missing(agent: Agent, wired: WiredEntries) -> str | None:
    plugins = value_at(read_data(agent.home_path("~/.openclaw/openclaw.json")), ("plugins",)) or {}
    tags = re.findall(r"crosshook:(?:user|bound:[\w-]+)", " ".join(filter(None, wired.commands.values())))
    name = (tags or ["crosshook:user"])[0].replace(":", "-")
    is_off = name in plugins.get("deny", ()) or value_at(plugins, ("entries", name, "enabled")) is not True
    return f"the plugin {name}" if is_off or name not in (plugins.get("allow") or [name]) else None
