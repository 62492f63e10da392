"""Written by `crosshook sync`. hook.sh and hook.ps1 start it, with its own folder first on the path."""

import os
import sys

sys.dont_write_bytecode = "CROSSHOOK_TRIAL" in os.environ  # `try` and `doctor` leave nothing behind
warmstart = __import__("warmstart")
warmstart.import_runtime()
sys.modules["crosshook.runtime.launcher.main"].main(sys.path[0], sys.argv[1:], warmstart.compiled)
