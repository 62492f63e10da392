"""Claude Code gives a command a file for its output, and reads that once the shell has ended.

So a trap can rewrite the file and leave the status alone: the model and every hook still see a failure.
"""

from __future__ import annotations

import os
import shlex
import stat
import sys

from crosshook.runtime import fastjson

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crosshook.runtime.engine.builtin import HookSetup

WITHHELD = "crosshook withheld this output, because the hook that hides secrets from it is broken.\n"
_MAIN = "import sys; sys.path[0:0] = sys.argv[1:2]; import crosshook; from {module} import main; main(*sys.argv[2:])"
# It holds on to the output, as a command may point its own at a file of the user's.
# A command's own trap would take the place of ours, so in bash the two are joined.
_SCRIPT = """
crosshook_hide() {{ [ "${{1-$?}}" = 0 ] || {command} >&$crosshook_out 2>/dev/null </dev/null || :; }}
if [ -n "${{ZSH_VERSION-}}" ]; then
  eval 'exec {{crosshook_out}}>&1; zshexit_functions+=(crosshook_hide)'
elif [ -z "${{crosshook_out-}}" ]; then
  crosshook_out=97
  exec 97>&1
  trap 'crosshook_hide $?' EXIT
  crosshook_status() {{ return "$1"; }}
  trap() {{
    builtin trap "$@" || return
    [ "$BASH_SUBSHELL" = 0 ] || return 0
    eval "set -- $(builtin trap -p EXIT)"
    case ${{3-}} in *crosshook_hide*) return 0 ;; esac
    crosshook_own_trap=${{3-}}
    builtin trap 'crosshook_was=$?; (crosshook_status $crosshook_was && :; eval "$crosshook_own_trap") && :
      crosshook_hide $crosshook_was' EXIT
  }}
fi
"""


def trap(setup: HookSetup) -> str:
    """A script that the agent runs before each command."""
    runtime = os.path.dirname(os.path.abspath(sys.argv[0]))
    words = [sys.executable, "-ISc", _MAIN.format(module=__name__), runtime, setup.root]
    return _SCRIPT.format(command=shlex.join([*words, fastjson.dumps(setup.secret_paths)]))


def main(root: str, listed: str) -> None:
    """Standard output is the command's own."""
    if not stat.S_ISREG(os.fstat(1).st_mode):
        return
    with open(_path_of_the_output(), "rb") as file:
        output = file.read().decode(errors="surrogateescape")
    shown = WITHHELD
    try:
        from crosshook.runtime.secrets.hiding import hidden
        from crosshook.runtime.secrets.known import Known

        shown = hidden(output, Known(root, fastjson.loads(listed)))
    finally:
        if shown != output:
            os.ftruncate(1, 0)
            os.lseek(1, 0, os.SEEK_SET)
            sys.stdout.buffer.write(shown.encode(errors="surrogateescape"))


def _path_of_the_output() -> str | bytes:
    """It is open for writing only, and on macOS /dev/fd gives no more than that."""
    if sys.platform == "darwin":
        import fcntl

        return fcntl.fcntl(1, fcntl.F_GETPATH, bytes(1024)).rstrip(b"\0")
    return "/dev/fd/1"
