"""Hermes matches `fnmatch` globs against the whole command line."""

import re

from crosshook.adapters import permission_forms as forms
from crosshook.adapters.permission_forms import Entry, Rule, Site, Unsupported


def render(rule: Rule, site: Site) -> list[Entry]:
    if rule.pattern is None and rule.action == "allow":
        raise Unsupported("it has no such rule for all of shell")
    glob = re.sub(r"[\[?]", r"[\g<0>]", forms.single_command(rule, "\"'\\") if rule.pattern else "*")
    globs = forms.command_globs(glob)
    if rule.action == "allow":
        return forms.listed(("command_allowlist",), globs)
    if rule.pattern:  # it does not split a chain, so the command is also looked for after and before each operator
        leads, end = ("", "*[;&|(\n]", "*[;&|(] "), "[ ;&|)\n]*" if len(globs) > 1 else "[;&|)\n]*"
        tails = ["", end] if len(globs) > 1 else ["", end, " " + end]
        globs = [lead + globs[0] + tail for lead in leads for tail in tails]
    return forms.listed(("approvals", "deny"), globs)
