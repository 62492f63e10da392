"""Ships a project's policy as each agent's own plugin, and as one file."""

from crosshook.outputs.bundles.building import Bundle, build, write
from crosshook.outputs.bundles.plugin import Omission, Plugin
from crosshook.outputs.bundles.policy import About
from crosshook.outputs.parts.model import SourceFile

__all__ = ["About", "Bundle", "Omission", "Plugin", "SourceFile", "build", "write"]
