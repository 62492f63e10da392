"""Whether a call opens a route whose own calls fire no hook. A policy that denies anything asks about such a call."""

from __future__ import annotations

from crosshook.runtime.codec import dialect
from crosshook.runtime.effects.programs import program
from crosshook.runtime.effects.shell.options import Options, names
from crosshook.runtime.effects.shell.wrappers import SHELLS, shell_program

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from crosshook.runtime.effects.shell.model import SimpleCommand
    from crosshook.runtime.event import Event

SETTING = "unhooked_tools"  # a top-level key, which `sync` copies into the table of each built-in that heeds it
HARM = "opens a route that no hook can check"
INSTEAD = f'make each call directly, or the user can set {SETTING} = "allow" in crosshook.toml'
_INTERPRETERS = names("python node bun deno ruby perl php pwsh powershell cmd")
_CONSOLES = names("ipython bpython irb pry nu xonsh tmux screen script")
_ONLY_PRINTS = ("--version", "--help", "-V", "-h")


def opened_route(event: Event, commands: Sequence[SimpleCommand]) -> str | None:
    """The words that open one, and why it is unchecked."""
    spoken = dialect.find(event.agent)
    for route in spoken.data.get("unhooked", ()) if spoken and event.event == "pre_tool" else ():
        if "opened_by" not in route:
            if route["tool"] == (event.tool or "").rpartition("__")[2] and event.kind != "mcp":
                return f"{event.tool}: {route['why']}"
            continue
        for command in filter(waits_for_commands, commands):
            return f"{command}: {route['why']}"
    return None


def waits_for_commands(command: SimpleCommand) -> bool:
    name, stdin = program(command.name), command.stdin
    if command.guessed or name not in SHELLS | _INTERPRETERS | _CONSOLES | {"su", "sudo", "ssh"}:
        return False
    if any(arg in _ONLY_PRINTS for arg in command.args[:1]):
        return False
    fed = stdin.path or stdin.text is not None or stdin.exact or stdin.writers
    if fed and not any(_passes_input_on(writer) for writer in stdin.writers):
        return False
    if name in SHELLS or name == "su":
        return not command.wraps and shell_program(command)[0] == "stdin"
    if name in _INTERPRETERS:
        from crosshook.runtime.effects.code.functions import code_origin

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
