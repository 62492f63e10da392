"""Permission rules, written once and put into each agent's own form."""

from crosshook.features.permissions.claims import configured, preview
from crosshook.features.permissions.rendering import AgentRules, Placement, parse_rules, render
from crosshook.permissions.changing import remove_rules, write_rules
from crosshook.runtime.builtins.permissions.rules import Rule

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
