"""Explains a stopped call, and lets a person allow it."""

from crosshook.commands.allowing import allow, grants, revoke, seconds_in
from crosshook.reports.why import Cause, Explanation, explain

__all__ = ["Cause", "Explanation", "allow", "explain", "grants", "revoke", "seconds_in"]
