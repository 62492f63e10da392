"""Follows cmd's command line. It has no errors of syntax to speak of, so whatever is there is read."""

import re
from functools import partial

from crosshook.runtime.effects.shell.model import Stream, placeholder
from crosshook.runtime.effects.shell.scope import Scope, either
from crosshook.runtime.effects.shell.walker import Walker
from crosshook.runtime.effects.shell.ways import enter_after, gathered, leave_after
from crosshook.runtime.effects.windows import utilities

_QUOTED = r'"[^"\n]*"?|\^.?'
_PIECE = re.compile(rf"((?:{_QUOTED}|>&|[^&|\n])*)(&&|\|\||[&|\n]|\Z)", re.S)
_OPERAND = r'(?:"[^"]*"|[^\s"=])+'
_LEAD = re.compile(  # what stands before a command, and does not change what it does
    rf"[\s@(]+|\)\s*else\b|call\s|start\s+(?:\"[^\"]*\"\s+)?(?:/\w+\s+)*|if\s+(?:/i\s+)?(?:not\s+)?"
    rf"(?:(?:exist|defined|errorlevel)\s+{_OPERAND}|{_OPERAND}(?:\s*==\s*|\s+(?:equ|neq|lss|leq|gtr|geq)\s+){_OPERAND})",
    re.I,
)
_FOR = re.compile(r"for\s([^%]{0,300})%%?(\w)\s+in\s*\(([^)]{0,4000})\)\s*do\b", re.I)
_REDIRECTION = re.compile(rf'{_QUOTED}|(?:(?<!\S)(\d))?(>&\d|>>?|<)[ \t]*((?:"[^"]*"|[^\s"<>])*)', re.S)
_VARIABLE = re.compile(r"%%?~[a-z]{0,8}([a-z])\b|%([a-z_][\w()]+)%|!(\w+)!|%%?([a-z])\b%?", re.I)
_NAME = re.compile(r"(rd|rmdir|del|erase|cd|dir|echo)(?=/|\\|\.(?!\w))", re.I)  # `rd/s` and `cd..` need no space


def follow(text: str, scope: Scope, walker: Walker) -> None:
    walker.descend()
    outer, before = scope.descriptors, walker.succeeded
    stdin, groups, after, is_optional = outer["0"], 0, "", False
    for piece, joiner in _PIECE.findall(text.replace("\r", "").replace("^\n", "")):
        walker.spend(24)
        stdout = Stream() if joiner == "|" else outer["1"]
        skipped, at = enter_after(after if after in ("&&", "||") else "", scope), 0
        is_optional = is_optional and (after != "\n" or groups > 0)
        while lead := _LEAD.match(piece, at) or _FOR.match(piece, at):
            at, groups = lead.end(), groups + lead[0].count("(") - lead[0].count(")")
            is_optional = is_optional or lead.re is _FOR or lead[0][:2].lower() == "if" or bool(skipped and groups)
            if lead.re is _FOR:
                walker.each_way(scope, partial(_loop, lead, scope, walker))
        line, *others = re.split(r"(?i)\)\s?else\b", piece[at:], maxsplit=1) if groups > 0 else [piece[at:]]
        while groups > 0 and line.rstrip().endswith(")"):
            line, groups = line.rstrip()[:-1], groups - 1
        count, start = len(walker.walk.commands), scope.settle()
        scope.descriptors = {**outer, "0": stdin, "1": stdout}
        if not line.lower().startswith(("rem ", "::")):
            walker.each_way(scope, partial(_each, line, scope, walker))
        for other in others:
            ends, scope.state = scope.ends(), start
            follow(other, scope, walker)
            scope.state, scope.failed = gathered(ends, scope)
        if is_optional:  # where a branch ends is not followed, so each command in it may be skipped
            scope.state, scope.failed = (either(end, start) for end in scope.ends())
        leave_after(after, skipped, scope)
        ran = [each for each in walker.walk.commands[count:] if each.parent is scope.parent]
        walker.succeeded = ran if ran and joiner == "&&" else before
        stdin, after = stdout if joiner == "|" else outer["0"], joiner
    scope.descriptors, walker.succeeded = outer, before
    walker.depth -= 1


def _loop(loop: re.Match[str], scope: Scope, walker: Walker) -> None:
    options, items = utilities.split(_expanded(loop[1], scope, walker)), _expanded(loop[3], scope, walker).strip()
    if items[:1] in ("'", "`"):
        stdout = Stream()
        inner = scope.subshell(stdout=stdout)
        follow(items.strip("'`").replace("^|", "|"), inner, walker)
        scope.rejoin(inner)
        values = [walker.output_of(stdout, "%" + loop[2])]
    else:
        folder = next((each + "/" for each in options if each[:1] != "/"), "") if "/r" in loop[1].lower() else ""
        values = [folder + item for item in utilities.split(items.replace(",", " "))]
    scope.set("%" + loop[2], values)


def _each(line: str, scope: Scope, walker: Walker) -> None:
    """Once, or once for each value of the loop variable in it."""
    key = next((f"%{name}" for found in _VARIABLE.findall(line) if (name := found[0] or found[3])), "")
    values = scope.get(key)
    for value in values or [""]:
        scope.settle()
        if values:
            scope.set(key, [value])
        _command(_expanded(line, scope, walker), scope, walker)
    if values:
        scope.settle()
        scope.set(key, values)


def _expanded(text: str, scope: Scope, walker: Walker) -> str:
    def value(found: re.Match[str]) -> str:
        letter, name = found[1] or found[4], (found[2] or found[3] or "").upper()
        values = [scope.cwd] if name == "CD" else scope.get(name or f"%{letter}") or scope.get((letter or "").upper())
        walker.spend(len(values[0]) if values else 0)
        return values[0] if values else placeholder(found[0]) if found[2] else found[0]

    walker.spend(len(text) + 24)
    return _VARIABLE.sub(value, text)


def _command(line: str, scope: Scope, walker: Walker) -> None:
    def redirect(found: re.Match[str]) -> str:
        if not found[2]:
            return found[0].removeprefix("^")
        target = found[3].replace('"', "")
        if target and "&" not in found[2]:
            stream = walker.open("/dev/null" if target.lower() == "nul" else target, found[2], scope)
            scope.descriptors[found[1] or ("0" if found[2] == "<" else "1")] = stream
        return ""

    line = (
        _NAME.sub(r"\1 ", _REDIRECTION.sub(redirect, line), count=1)
        if _NAME.match(line)
        else _REDIRECTION.sub(redirect, line)
    )
    argv = utilities.split(line)
    name, rest = "".join(argv[:1]).lower(), line.strip().partition(" ")[2]
    if name == "set" and "=" in rest:
        variable, _, value = rest.strip().strip('"').partition("=")
        scope.set(variable.upper(), [value])
        scope.note(("exported", variable.upper()))
    if name == "exit":
        scope.jump(scope.shell)
    if name == "echo":
        walker.command(["echo", rest], {}, scope, [])
    elif name.strip(")"):
        utilities.run(argv, scope, walker)
