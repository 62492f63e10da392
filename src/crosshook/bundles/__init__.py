"""Ships a project's policy as each agent's own plugin, and as one file."""

from crosshook.bundles.building import Bundle, build, write
from crosshook.bundles.plugin import Omission, Plugin
from crosshook.bundles.settings import About
from crosshook.parts import SourceFile

__all__ = ["About", "Bundle", "Omission", "Plugin", "SourceFile", "build", "write"]
