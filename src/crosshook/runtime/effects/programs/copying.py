"""Where cp, mv, ln and install put each source."""

from __future__ import annotations

import posixpath

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crosshook.runtime.effects.shell.model import SimpleCommand
    from crosshook.runtime.effects.shell.options import Options

COPIERS = ("cp", "mv", "ln", "install")
COPY_OPTIONS = "-t --target-directory -S --suffix -m --mode -o --owner -g --group"


def destinations(command: SimpleCommand, options: Options) -> list[tuple[str, str]]:
    """Each source of cp, mv, ln or install as written, with the path it gets."""
    sources, folder = options.operands, options.value("-t", "--target-directory")
    if folder is None:
        if len(sources) < 2:
            return [(source, command.path(posixpath.basename(source))) for source in sources if command.name == "ln"]
        *sources, folder = sources
        if len(sources) == 1 and not (folder.endswith(("/", "/.", "..")) or folder == "."):
            return [(sources[0], command.path(folder))]
    return [(each, command.path(posixpath.join(folder, posixpath.basename(each.rstrip("/"))))) for each in sources]
