"""Written by `crosshook sync`. hook.sh and hook.ps1 start it, with the runtime's folder first on the path."""

import sys

from crosshook.runtime.launcher.main import main

main(sys.path[0], sys.argv[1:])
