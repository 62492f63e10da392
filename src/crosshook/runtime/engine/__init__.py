"""Hooks in, Trace out. Nothing here touches the process, the environment or the disk."""
