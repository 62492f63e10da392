"""Where a managed handler's programs are looked for."""

from __future__ import annotations

import os
import sys


def search_path(base: str) -> str:
    """In place of the user's PATH: the administrator's own `bin`, this Python's folder, and the system's."""
    windows = ["C:\\Windows\\System32", "C:\\Windows", "C:\\Program Files\\Git\\bin", "C:\\Program Files\\nodejs"]
    system = windows if os.name == "nt" else ["/usr/bin", "/bin", "/usr/local/bin", "/run/current-system/sw/bin"]
    return os.pathsep.join([os.path.join(base, "bin"), os.path.dirname(sys.executable), *system])
