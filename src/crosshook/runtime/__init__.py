"""What runs on every hook call: standard library only, Python 3.9+."""

import sys

from crosshook.runtime.compat import OldModules

sys.meta_path.append(OldModules())
