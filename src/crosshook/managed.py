"""Builds the tree that an administrator copies to `/`, so that a project's policy holds for every user of a machine."""

from crosshook.outputs.managed.building import ManagedAgent, Tree, build, write

__all__ = ["ManagedAgent", "Tree", "build", "write"]
