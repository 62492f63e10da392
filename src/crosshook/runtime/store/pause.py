"""The file by which a person has broken hooks skipped for an hour."""

from __future__ import annotations

import os
import time

from crosshook.runtime.engine.breakage import PAUSE_FILE as PAUSE_FILE
from crosshook.runtime.engine.breakage import PAUSE_LINE as PAUSE_LINE

PAUSE_SECONDS = 3600


def pause_seconds_left() -> float:
    try:
        age = time.time() - os.stat(os.path.expanduser(PAUSE_FILE)).st_mtime
    except OSError:
        return 0.0
    # A file dated in the future would never expire.
    return min(PAUSE_SECONDS - age, PAUSE_SECONDS) if -60 < age < PAUSE_SECONDS else 0.0
