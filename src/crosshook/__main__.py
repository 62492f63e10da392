import sys

from crosshook.cli.main import main

sys.exit(main())
