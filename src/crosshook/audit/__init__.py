"""Reads the audit log that `builtin:log` writes."""

from crosshook.audit.filters import Filter, moment
from crosshook.audit.reading import Log, Position, Record

__all__ = ["Filter", "Log", "Position", "Record", "moment"]
