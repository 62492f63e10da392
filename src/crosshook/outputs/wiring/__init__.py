"""Turns hooks into `.crosshook/` and an entry in each agent's own config."""
