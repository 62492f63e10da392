"""The handlers that `builtin:NAME` names. ARCHITECTURE.md gives their interface."""
