"""Follows PowerShell as `shell.walk` follows sh. Every value is a list of strings."""

from __future__ import annotations

from crosshook.runtime.effects.shell.expand import Scope
from crosshook.runtime.effects.shell.model import SimpleCommand, Stream, is_known, placeholder
from crosshook.runtime.effects.shell.options import names
from crosshook.runtime.effects.shell.walker import Walker
from crosshook.runtime.effects.windows import cmdlets
from crosshook.runtime.effects.windows.syntax import parse

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crosshook.runtime.effects.windows.cmdlets import Argument
    from crosshook.runtime.effects.windows.syntax import Tree

_CONSTANTS = {"$true": "True", "$false": "False", "$null": ""}
_SAME_VALUE = names("fullname path providerpath pspath name tostring trim trimend content")
_MEASURES = names("count length linenumber contains startswith endswith exists")
_TESTS = names("-eq -ne -gt -ge -lt -le -and -or -not ! -contains -in -is")
_FOLDERS = {
    "userprofile": "",
    "mydocuments": "/Documents",
    "desktop": "/Desktop",
    "applicationdata": "/AppData/Roaming",
    "localapplicationdata": "/AppData/Local",
    "personal": "/Documents",
    "desktopdirectory": "/Desktop",
    "mypictures": "/Pictures",
    "mymusic": "/Music",
    "myvideos": "/Videos",
}
_STATEMENT_COST = 48


def follow(text: str, scope: Scope, walker: Walker) -> None:
    statements, problem = parse(text, walker.depth)
    walker.walk.problem = walker.walk.problem or problem
    _Follower(walker).run(statements, scope)


def _key(name: str) -> str:
    """The environment is shared with other shells, and PowerShell's own variables are not."""
    drive, _, name = name.lower().rpartition(":")
    return name.upper() if drive == "env" else "$_" if name == "psitem" else "$" + name


class _Follower:
    def __init__(self, walker: Walker) -> None:
        self._walker = walker
        self._functions: dict[str, list[Tree]] = {}
        self._blocks: dict[str, Tree] = {}  # by their source, which is their value

    def run(self, statements: list[Tree], scope: Scope, into: list[str] | None = None) -> None:
        """With `into`, what they put out is kept there and not printed."""
        walker = self._walker
        walker.descend()
        before = walker.succeeded
        for kind, *parts in statements:
            walker.spend(_STATEMENT_COST)
            joiner = parts[1] if kind == "pipeline" else ""
            walker.succeeded = walker.succeeded if joiner == "&&" else before
            if kind == "pipeline":
                command = self._pipeline(parts[0], scope, into)
                walker.succeeded = command if command and joiner != "||" else walker.succeeded
            elif kind == "assign":
                self._assign(parts[0], parts[1], self._value(("run", [parts[2]], ""), scope), scope)
            elif kind == "foreach":
                self._each(parts[0], self._value(parts[1], scope), parts[2], scope, into)
            else:
                if kind == "function":  # its body counts even if nothing here calls it
                    self._functions[parts[0].lower()] = parts[1]
                for value in parts[-1]:
                    self._enter(value, scope.subshell() if kind == "function" else scope, into)
        walker.succeeded = before
        walker.depth -= 1

    def _enter(self, value: Tree, scope: Scope, into: list[str] | None) -> None:
        if value[0] == "block":
            self.run(value[1], scope, into)
        else:
            self._value(value, scope)

    def _each(self, name: str, items: list[str], block: Tree, scope: Scope, into: list[str] | None) -> None:
        for item in items or [placeholder("$" + name)]:
            scope.variables[_key(name)] = [item]
            self._enter(block, scope, into)

    def _assign(self, target: Tree, operator: str, values: list[str], scope: Scope) -> None:
        if target[0] != "variable":
            for each in target[1] if target[0] == "operation" else ():
                self._assign(each, "=", [self._derived("$" + str(each[1])[:64], values)], scope)
        elif _key(target[1]) not in ("$home", "$null"):  # assigning to $HOME fails, and the script goes on
            earlier = (scope.get(_key(target[1])) or []) if operator == "+=" else []
            self._walker.spend(len(earlier))
            scope.variables[_key(target[1])] = earlier + values

    def _pipeline(self, stages: list[Tree], scope: Scope, into: list[str] | None) -> SimpleCommand | None:
        walker, outer, command = self._walker, scope.descriptors, None
        stdin = outer["0"]
        for stage in stages:
            words, redirections, is_command = stage
            if into is not None and not is_command and len(stages) == 1 and not redirections:
                into += self._value(words[0], scope)
                return None
            stdout = outer["1"] if stage is stages[-1] and into is None else Stream()
            streams = {**outer, "0": stdin, "1": stdout}
            for descriptor, operator, target in redirections:
                path = "".join(self._value(target, scope)) if target else ""
                if target:
                    streams[descriptor.replace("*", "1")] = walker.open(path or "/dev/null", operator, scope)
            arguments = [each for word in words for each in self._arguments(word, scope)]
            scope.descriptors = streams
            if is_command and words:
                command = self._command(arguments, scope)
            elif arguments and (streams["1"] is not walker.walk.stdout or not is_known("".join(arguments[0]))):
                self._command([["Write-Output"], *arguments], scope)
            scope.descriptors, stdin = outer, stdout
        if into is not None:
            into += cmdlets.items_of(stdin, f"$({command})"[:200], walker)
        return command

    def _arguments(self, word: Tree, scope: Scope) -> list[Argument]:
        if word[0] == "parameter":
            return [word[1]]
        values = self._value(word, scope)
        if word[0] == "splat":
            return [each if each.startswith("-") else [each] for each in values]
        return [cmdlets.Listed(values) if word[0] == "list" else values]

    def _command(self, arguments: list[Argument], scope: Scope) -> SimpleCommand | None:
        name = " ".join(arguments[0]) if arguments else ""
        blocks = [self._blocks[each[0]] for each in arguments if len(each) == 1 and each[0] in self._blocks]
        command = None
        if name and name not in self._blocks:
            command = cmdlets.run(name, arguments[1:], scope, self._walker)
        if function := self._functions.pop(name.lower(), None):  # so that it cannot call itself
            self._call(function, arguments[1:], scope.subshell())
            self._functions[name.lower()] = function
        for block in blocks:
            stdin = scope.descriptors["0"]
            prints = not command or command.name not in ("Where-Object", "Sort-Object")
            items = cmdlets.items_of(stdin, "$_", self._walker) if stdin.writers else scope.get("$_") or []
            outer, scope.descriptors = scope.descriptors, {**scope.descriptors, "0": Stream(exact=False)}
            self._each("_", items, block, scope, None if prints else [])
            scope.descriptors = outer
        return command

    def _call(self, function: list[Tree], arguments: list[Argument], scope: Scope) -> None:
        body = function[-1][1] if function[-1][0] == "block" else []
        head = (
            function[0]
            if len(function) > 1
            else body[0][1][0]
            if body and body[0][0] == "control" and body[0][1]
            else ()
        )
        declared = [each.lower() for each in cmdlets.declared_in(head[2])] if head[:1] == ("run",) else []
        for name, values in cmdlets.bind(arguments, declared, declared, []).items():
            scope.variables["$" + (name or "args")] = values
        self.run(body[bool(declared) and len(function) == 1 :], scope)

    def _derived(self, source: str, values: list[str]) -> str:
        return self._walker.derived(source, " ".join(values))

    def _value(self, tree: Tree, scope: Scope) -> list[str]:
        values = self._evaluated(tree, scope)
        self._walker.spend(sum(map(len, values)) + len(values) + 8)
        return values

    def _evaluated(self, tree: Tree, scope: Scope) -> list[str]:
        kind, first = tree[:2]
        if kind in ("variable", "splat"):
            key = _key(first)
            if key in _CONSTANTS or key == "$pwd":
                return [_CONSTANTS.get(key, scope.cwd)]
            found = scope.get({"$home": "HOME", "$profile": "POWERSHELL_PROFILE"}.get(key, key))
            return [placeholder("$" + first)] if found is None else found
        if kind == "join":
            return ["".join(" ".join(self._value(piece, scope)) for piece in first)]
        if kind == "list":
            return [value for item in first for value in self._value(item, scope)]
        if kind == "block":
            self._blocks[tree[2]] = tree
            return [tree[2]]
        values: list[str] = []
        if kind == "run":
            self.run(first, scope, values)
        elif kind == "table":  # in the form that splatting gives it
            for key, statement in first:
                items = self._value(("run", [statement], ""), scope)
                values += [word for item in items for word in (f"-{''.join(self._value(key, scope))}:", item)]
        elif kind == "member":
            return self._member(tree, scope)
        elif kind == "operation":
            return self._operation([self._value(each, scope) for each in first], tree[2], tree[3])
        else:
            self.run([("control", tree[2])] if kind == "type" else [], scope, [])
            return [first]
        return values

    def _operation(self, operands: list[list[str]], operators: list[str], source: str) -> list[str]:
        values = [value for operand in operands for value in operand]
        if set(operators) <= {","} or (set(operators) == {"+"} and len(values) > len(operands)):
            return values
        if set(operators) == {"+"}:
            return ["".join(values)]
        if operators == ["-join"] and len(operands) == 2:
            self._walker.spend(len(values) * len("".join(operands[1])))
            return ["".join(operands[1]).join(operands[0])]
        if not _TESTS.isdisjoint(operators):
            return [placeholder(source)]
        if operators[0].endswith("replace") and values[1:2] in (["=.*"], ["=.*$"], ["=.+"], ["=.+$"]):
            return [placeholder(source)]  # the names are left, without their values
        return [self._derived(source, values), *(values[2:] if operators[0].endswith("replace") else ())]

    def _member(self, tree: Tree, scope: Scope) -> list[str]:
        _, owner, name, given, source = tree
        subject = self._value(owner, scope)
        arguments = [self._value(each, scope) for each in given or ()]
        first = "".join(arguments[0]) if arguments else ""
        for block in filter(None, [self._blocks.get(first)]):
            self._each("_", subject, block, scope, [])
        if meant := cmdlets.for_method(owner[1] if owner[0] == "type" else "", name, subject, arguments):
            stdout = Stream()
            self._command(meant, scope.subshell(stdout=stdout))
            return cmdlets.items_of(stdout, source, self._walker)
        if name in _SAME_VALUE:
            return subject
        if name == "combine":
            return ["/".join(value for each in arguments for value in each)]
        if first and (name in ("getfullpath", "create") or (name == "new" and str(owner[1]).endswith("info"))):
            return [first]
        if owner[0] == "type" and owner[1].endswith("specialfolder"):
            return [name]
        if name in ("parent", "directory", "directoryname") and all(map(is_known, subject)):
            return [each + "/.." for each in subject]
        if name in ("gettemppath", "getenvironmentvariable"):
            return self._value(("variable", "env:" + (first or "TEMP")), scope)
        if name == "getfolderpath" and first.lower() in _FOLDERS:
            return ["".join(scope.get("HOME") or ()) + _FOLDERS[first.lower()]]
        is_key = name == "[]" and first == "0" and "split" in source.lower()
        if name in _MEASURES or is_key or name.startswith("set"):
            return [placeholder(source)]
        added = arguments[-1] if name == "replace" and arguments else []  # so that it counts as content
        return [self._derived(source, subject + [value for each in arguments for value in each]), *added]
