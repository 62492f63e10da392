"""Programs that, started bare, run whatever is typed into them later."""

from __future__ import annotations

from crosshook.runtime.effects.programs import program
from crosshook.runtime.effects.shell.options import Options, names
from crosshook.runtime.effects.shell.wrappers import SHELLS, shell_program

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crosshook.runtime.effects.shell.model import SimpleCommand

_INTERPRETERS = names("python node bun deno ruby perl php pwsh powershell cmd")
_CONSOLES = names("ipython bpython irb pry nu xonsh tmux screen script")
_ONLY_PRINTS = ("--version", "--help", "-V", "-h")


def waits_for_commands(command: SimpleCommand) -> bool:
    name, stdin = program(command.name), command.stdin
    if name not in SHELLS | _INTERPRETERS | _CONSOLES | {"su", "sudo", "ssh"}:
        return False
    if any(arg in _ONLY_PRINTS for arg in command.args[:1]):
        return False
    fed = stdin.path or stdin.text is not None or stdin.exact or stdin.writers
    if fed and not any(_passes_input_on(writer) for writer in stdin.writers):
        return False
    if name in SHELLS or name == "su":
        return not command.wraps and shell_program(command)[0] == "stdin"
    if name in _INTERPRETERS:
        from crosshook.runtime.effects.code.interpreters import code_origin

        stays = name in ("python", "node") and "-i" in command.args[:1]
        return stays or (code_origin(name, command)[0] == "stdin" and command.args != ["-v"])
    options = Options(command.args)
    if name == "sudo":
        return not command.wraps and options.has("-s", "-i")
    return not command.wraps and (not options.has("-N", "-G", "-T", "-O") if name == "ssh" else not options.operands)


def _passes_input_on(writer: SimpleCommand) -> bool:
    """As in `cat | sh`."""
    own = writer.stdin
    return writer.argv in (["cat"], ["cat", "-"], ["tee"]) and not (own.path or own.text or own.writers)
