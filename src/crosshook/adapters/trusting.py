"""What `adapters/<id>/trust.py` is written with.

Such a module has `missing(agent, wired) -> str | None`, which names what the agent has not yet been told to trust.
An agent that needs a binding in subfolders has a `folder_trust.py` instead, which the runtime reads too.
Either sets `ASKS_FIRST` if the agent cannot be used at all until that is settled.
"""

from pathlib import Path
from typing import NamedTuple

from crosshook.config import Scope


class WiredEntries(NamedTuple):
    """Our entries in one agent's hook file."""

    scope: Scope
    file: Path
    commands: dict[str, str | None]  # by native event, as the file has them now
