"""Explains what holds and what happened. Nothing here writes."""
