"""Reads the audit log that `builtin:log` writes."""
