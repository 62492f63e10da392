"""Written by `crosshook sync`. hook.sh and hook.ps1 start it, with the runtime's folder first on the path."""

import os
import sys

sys.dont_write_bytecode = "CROSSHOOK_TRIAL" in os.environ  # `try` and `doctor` leave nothing behind

from crosshook.runtime.launcher.main import main  # noqa: E402

main(sys.path[0], sys.argv[1:])
