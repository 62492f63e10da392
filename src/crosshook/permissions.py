"""Permission rules, written once and put into each agent's own form."""

from crosshook.commands.permissions import remove_rules, write_rules
from crosshook.outputs.permissions.claims import configured, preview
from crosshook.outputs.permissions.rendering import AgentRules, Placement, parse_rules, render
from crosshook.runtime.rules.permissions import Rule

__all__ = [
    "AgentRules",
    "Placement",
    "Rule",
    "configured",
    "parse_rules",
    "preview",
    "remove_rules",
    "render",
    "write_rules",
]
