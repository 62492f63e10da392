"""The built-in commands that change the shell itself: its directory and its variables."""

from __future__ import annotations

from crosshook.runtime.effects.shell.model import resolve
from crosshook.runtime.effects.shell.options import Options
from crosshook.runtime.effects.shell.unknown import placeholder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crosshook.runtime.effects.shell.expand import Expander, Scope
    from crosshook.runtime.effects.shell.model import SimpleCommand


def change_state(command: SimpleCommand, scope: Scope, expander: Expander) -> None:
    name, args = command.name, command.args
    if name in ("cd", "pushd", "popd"):
        _change_directory(name, Options(args).operands, scope)
    elif name in ("read", "mapfile", "readarray"):
        _read(command, scope, expander)
    elif name == "unset":
        scope.variables.update({variable: [""] for variable in Options(args).operands})
    elif name == "set" and args[:1] == ["--"]:
        scope.variables["@"] = args[1:]
    elif name == "shift" and (arguments := scope.get("@")):
        expander.spend(len(arguments) // 8)
        scope.variables["@"] = arguments[int(args[0]) if args and args[0] in tuple("0123456789") else 1 :]
    elif name == "printf" and args[:1] == ["-v"] and len(args) > 2:
        from crosshook.runtime.effects.shell.output import format_printf

        scope.variables[args[1]] = [format_printf(args[2], args[3:], expander)]


def _change_directory(name: str, operands: list[str], scope: Scope) -> None:
    if name == "popd":
        target = scope.directories.pop() if scope.directories else scope.cwd
    elif operands and operands[0] != "-":
        target = operands[0]
    else:
        variable = "OLDPWD" if operands or name == "pushd" else "HOME"
        target = (scope.get(variable) or [placeholder("$" + variable)])[0]
    if name == "pushd":
        scope.directories.append(scope.cwd)
    scope.variables["OLDPWD"] = [scope.cwd]
    cwd = resolve(target, scope.cwd, scope.windows)
    scope.cwd = cwd if len(cwd) < 4096 else placeholder("$PWD")  # longer than any real path


def _read(command: SimpleCommand, scope: Scope, expander: Expander) -> None:
    options = Options(command.args, "-a -d -n -N -p -t -u -i" if command.name == "read" else "-d -n -s -u")
    names = options.operands + options.values("-a") or ["REPLY"]
    text = command.stdin.text
    if text is not None and command.stdin.exact and len(names) == 1:
        # The body of `while read` is walked once, so the variable stands for all the lines together.
        expander.spend(len(text))
        scope.variables[names[0]] = [text.strip()]
        return
    for name in names:
        scope.variables[name] = [expander.output_of(command.stdin, "$" + name)]
