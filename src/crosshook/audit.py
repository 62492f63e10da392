"""Reads the audit log that `builtin:log` writes."""

from crosshook.reports.audit.filters import Filter, moment
from crosshook.reports.audit.reading import Log, Position, Record

__all__ = ["Filter", "Log", "Position", "Record", "moment"]
