"""The shell's own commands that set its variables and options, or say where it goes next."""

from __future__ import annotations

from crosshook.runtime.effects.shell import flows
from crosshook.runtime.effects.shell.conditions import decide
from crosshook.runtime.effects.shell.expand import BLANKS, split_at
from crosshook.runtime.effects.shell.model import SimpleCommand, Stream, is_a_count, is_known, placeholder
from crosshook.runtime.effects.shell.options import Options
from crosshook.runtime.effects.shell.output import format_printf
from crosshook.runtime.effects.shell.scope import ERREXIT, FUNCTION, NOT_SET, Scope, either

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crosshook.runtime.effects.shell.expand import Expander


def change_state(command: SimpleCommand, scope: Scope, expander: Expander) -> None:
    name, args = command.name, command.args
    if name in ("true", ":"):
        scope.surely_succeeds()
    elif name == "false":
        scope.state, scope.failed = scope.state.ended(), scope.state
    elif name in ("test", "["):
        decide(args[:-1] if name == "[" else args, scope, expander)
    elif name in ("exit", "return", "break", "continue"):
        _jump(name, "".join(args[:1]), scope)
    elif name in ("read", "mapfile", "readarray"):
        _read(command, scope, expander)
    elif name == "unset":
        _unset(Options(args), scope)
    elif name == "set":
        _set(args, scope)
    elif name == "shift" and (arguments := scope.get("@")):
        expander.spend(len(arguments) // 8)
        count = int(args[0]) if args and args[0] in tuple("0123456789") else 1
        scope.set("@", arguments[count:] if count <= len(arguments) else arguments)
    elif name == "printf" and args[:1] == ["-v"] and len(args) > 2:
        scope.set(args[1], [format_printf(args[2], args[3:], expander)])
    elif name == "let":
        expander.calculate(" ".join(args), scope)
    elif name == "getopts" and len(args) > 1:
        scope.set(args[1], [placeholder("$" + args[1])])
        scope.set("OPTARG", [scope.choices.among([placeholder("$OPTARG"), *(args[2:] or scope.get("@") or ())])])


def _jump(name: str, operand: str, scope: Scope) -> None:
    number = int(operand) if is_a_count(operand) else None
    succeeds = scope.status if not operand else None if number is None else number % 256 == 0
    if name == "exit" or (name == "return" and scope.call):
        scope.jump(scope.call if name == "return" and scope.call else scope.shell, succeeds)
    elif name == "return":  # it ends a subshell of a function, and is an error anywhere else
        scope.shell.take(scope.state)
    elif scope.loops:
        loop = scope.choices.among(scope.loops) if operand and not number else scope.loops[-(number or 1) :][0]
        scope.jump(loop[name == "continue"])


def _unset(options: Options, scope: Scope) -> None:
    for name in options.operands:
        if FUNCTION + name in scope.state.own and not options.has("-v"):
            scope.put(FUNCTION + name, NOT_SET if options.has("-f") else (*scope.state.own[FUNCTION + name], None))
        if "[" in name:
            scope.doubt(("in order", name.partition("[")[0]))
        elif not options.has("-f"):
            scope.set(name, [BLANKS] if name == "IFS" else [])
            scope.doubt(("exported", name))


def _set(args: list[str], scope: Scope) -> None:
    rest = iter(args)
    for arg in rest:
        if arg == "--" or arg[:1] not in ("-", "+"):
            scope.set("@", [*[arg] * (arg != "--"), *rest])
        elif "e" in arg or ("o" in arg and next(rest, "") == "errexit"):
            scope.put(ERREXIT, (("on",),) if arg[0] == "-" else NOT_SET)
            next(rest, None) if "e" in arg and "o" in arg else None


def _read(command: SimpleCommand, scope: Scope, expander: Expander) -> None:
    is_read = command.name == "read"
    options = Options(command.args, "-a -d -n -N -p -t -u -i" if is_read else "-d -n -s -u -O -C -c")
    array = options.value("-a") if is_read else "".join(options.operands[:1]) or "MAPFILE"
    names = [array] if array else options.operands or ["REPLY"]
    descriptor = options.value("-u")
    source = scope.descriptors.get(descriptor) or Stream(exact=False) if descriptor else command.stdin
    stdin, delimiter = flows.drawn(scope, source), options.value("-d")
    if not (stdin.exact and stdin.text) or options.has("-n", "-N" if is_read else "-s"):
        marks = {name: expander.output_of(source, "$" + name) for name in names}
        for name, mark in marks.items():
            scope.set(name, [mark])
        return
    expander.spend(len(stdin.text))
    end = "\n" if delimiter is None else delimiter[:1] or "\0"
    text = stdin.text if not is_read or options.has("-r") else _unescaped(stdin.text)
    lines = text.removesuffix(end).split(end)
    if not is_read:
        scope.set(names[0], lines if options.has("-t") else [line + end for line in lines])
        scope.note(("in order", names[0]))
        return
    before = scope.state
    _split_into(
        names,
        scope.choices.among(list(dict.fromkeys(lines))),
        scope,
        is_array=bool(array),
        trims=bool(options.operands),
    )
    if source in expander.read_from or len(lines) > 1:  # there may be no line left
        unknown = {name: ((placeholder("$" + name),),) for name in names}
        scope.failed = either(scope.state, before.but(own={**before.own, **unknown}))
    expander.read_from.add(source)


def _unescaped(text: str) -> str:
    return "\\".join(piece.replace("\\\n", "").replace("\\", "") for piece in text.split("\\\\"))


def _split_into(names: list[str], line: str, scope: Scope, *, is_array: bool, trims: bool) -> None:
    separators = (scope.get("IFS") or [BLANKS])[0]
    separators = separators if is_known(separators) else BLANKS
    if is_array:
        scope.set(names[0], split_at(line, separators))
        scope.note(("in order", names[0]))
        return
    fields = split_at(line, separators, len(names) - 1) if trims else [line]
    for at, name in enumerate(names):
        # An unknown may hold several fields, so any later name may get a part of it.
        is_unsure = at >= len(fields) and not is_known(line)
        scope.set(name, [fields[-1]] if is_unsure else fields[at : at + 1] or [""])
