"""Write a hook once, run it in every coding agent."""

__version__ = "0.1.0"
