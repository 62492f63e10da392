"""Explains a stopped call, and lets a person allow it."""

from crosshook.stops.explaining import Cause, Explanation, explain
from crosshook.stops.granting import allow, grants, revoke, seconds_in

__all__ = ["Cause", "Explanation", "allow", "explain", "grants", "revoke", "seconds_in"]
