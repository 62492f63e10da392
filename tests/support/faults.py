"""The ways a handler breaks: its source, and what the reason must then say."""

from tests.support.project import handler

SECRET = "hunter2"
IMPORT = "from crosshook import run, Decision\n"

FAULTS = {
    "exception": (handler(f"raise KeyError('{SECRET}')"), "raised KeyError at my_handler.py line 4"),
    "syntax error": (IMPORT + "def broken(:\n", "raised SyntaxError at my_handler.py line 2"),
    "import error": (IMPORT + "import no_such_module\n", "raised ModuleNotFoundError at my_handler.py line 2"),
    "sys.exit(0)": (handler("sys.exit(0)"), "raised SystemExit"),
    "sys.exit(2)": (handler("sys.exit(2)"), "raised SystemExit"),
    "exit before run": (IMPORT + "raise SystemExit\n", "ended with no answer"),
    "os._exit(0)": (handler("os._exit(0)"), "ended with no answer"),
    "os._exit(75)": (handler("os._exit(75)"), "exited with status 75"),
    "never calls run": (IMPORT, "never called run()"),
    "empty script": ("", "ended with no answer"),
    "crash with no import": (f"raise ValueError('{SECRET}')\n", "raised ValueError at my_handler.py line 1"),
    "wrong answer": (handler("return False"), "returned bool"),
    "swallowed": (IMPORT + "try:\n    run(lambda e: 1 / 0)\nexcept BaseException:\n    pass\n", "ZeroDivisionError"),
    "kill": (handler("os.kill(os.getpid(), 9)"), "was killed by signal 9"),
    "kill its group": (handler("os.killpg(0, 9)"), "was killed by signal 9"),
    "hang": (handler("import time; time.sleep(60)"), "passed its timeout"),
    "hang in C": (
        handler("import re; re.match('(a+)+$', 'a' * 60 + 'b')"),
        "passed its timeout at my_handler.py line 4",
    ),
    "hang with signals off": (handler("import signal; signal.signal(14, signal.SIG_IGN)\nwhile True: pass"), "timeout"),
}
