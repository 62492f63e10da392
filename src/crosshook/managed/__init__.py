"""Builds the tree that an administrator copies to `/`, so that a project's policy holds for every user of a machine."""

from crosshook.managed.building import ManagedAgent, Tree, build
from crosshook.managed.writing import write

__all__ = ["ManagedAgent", "Tree", "build", "write"]
