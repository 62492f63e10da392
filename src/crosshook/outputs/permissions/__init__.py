"""Puts permission rules into each agent's own form."""
