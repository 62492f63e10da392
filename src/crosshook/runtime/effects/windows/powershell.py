"""Follows PowerShell as `shell.walk` follows sh. Every value is a list of strings."""

from __future__ import annotations

from functools import partial

from crosshook.runtime.effects.shell import flows
from crosshook.runtime.effects.shell.functions import doubt_variables
from crosshook.runtime.effects.shell.model import SimpleCommand, Stream, Vanishing, is_known, placeholder
from crosshook.runtime.effects.shell.options import names
from crosshook.runtime.effects.shell.scope import FUNCTION, NOT_SET, Landing, Scope, distinct
from crosshook.runtime.effects.shell.walker import Walker
from crosshook.runtime.effects.shell.ways import enter_after, leave_after
from crosshook.runtime.effects.windows import cmdlets
from crosshook.runtime.effects.windows.branching import Branches, with_their_clauses
from crosshook.runtime.effects.windows.parts import part_of, with_part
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
_STATEMENT_COST = 24
_FUNCTION = FUNCTION + "in PowerShell "
_NOWHERE = " no output"


def follow(text: str, scope: Scope, walker: Walker) -> None:
    statements, problem = parse(text, walker.depth)
    walker.note_problem(problem)
    _Follower(walker).run(statements, scope)


def _key(name: str) -> str:
    """The environment is shared with other shells, and PowerShell's own variables are not."""
    drive, _, name = name.lower().rpartition(":")
    return name.upper() if drive == "env" else "$_" if name == "psitem" else "$" + name


def _is_an_array(statement: Tree) -> bool:
    """Whether it is written as one, so that `+=` adds an element, and no text."""
    words = statement[1][0][0] if statement[0] == "pipeline" else []
    return bool(words) and words[0][0] == "run" and words[0][2].startswith("@(")


def _jump(keyword: str, scope: Scope) -> None:
    scope.settle()
    if keyword in ("break", "continue") and scope.loops:
        for outer in scope.loops[:-1]:  # a label may name any of them
            outer[keyword == "continue"].take(scope.state)
        scope.jump(scope.loops[-1][keyword == "continue"])
    elif keyword not in ("break", "continue"):
        scope.jump(scope.call if keyword == "return" and scope.call else scope.shell)


class _Function:
    def __init__(self, values: list[Tree]) -> None:
        self.values = values  # its parameters, if any, and its block


class _Follower:
    def __init__(self, walker: Walker) -> None:
        self._walker = walker
        self._blocks: dict[str, Tree] = {}  # by their source, which is their value
        self._errors: list[Landing] = []

    def run(self, statements: list[Tree], scope: Scope, into: str | None = None) -> None:
        """With `into`, what they put out is added to the variable of that name, and not printed."""
        walker = self._walker
        walker.descend()
        before = walker.succeeded
        for clauses in with_their_clauses(statements):
            walker.spend(_STATEMENT_COST)
            joiner = clauses[0][2] if clauses[0][0] == "pipeline" and clauses[0][2] != "&" else ""
            walker.succeeded = walker.succeeded if joiner == "&&" else before
            skipped, ran = enter_after(joiner, scope), list[SimpleCommand]()
            for errors in self._errors:
                errors.take(scope.state)
            walker.each_way(scope, partial(self._statement, clauses, scope, into, ran))
            leave_after(joiner, skipped, scope)
            walker.succeeded = ran if ran and joiner != "||" else walker.succeeded
        walker.succeeded = before
        walker.depth -= 1

    def _statement(self, clauses: list[Tree], scope: Scope, into: str | None, ran: list[SimpleCommand]) -> None:
        kind, *parts = clauses[0]
        if kind == "pipeline":
            ran += filter(None, [self._pipeline(parts[0], scope, into)])
        elif kind == "assign":
            self._assign(parts[0], parts[1], self._output([parts[2]], scope), scope, _is_an_array(parts[2]))
        elif kind == "foreach":
            items = self._value(parts[1], scope) or [placeholder("$" + parts[0])]
            body = partial(self._enter, scope, into, parts[2])
            self._branches(scope, into).for_each(_key(parts[0]), items, body, is_loop=True)
        elif kind == "function":
            scope.put(_FUNCTION + parts[0].lower(), (_Function(parts[1]),))
            for value in parts[1]:  # its body counts even if nothing here calls it
                inner = scope.subshell()
                inner.call = inner.shell
                self._enter(inner, None, value)
        elif kind == "jump":
            self.run(parts[0], scope, into)
            _jump(parts[1], scope)
        else:
            self._branches(scope, into).follow(clauses)

    def _branches(self, scope: Scope, into: str | None) -> Branches:
        return Branches(self._walker, scope, partial(self._enter, scope, into), self._errors)

    def _enter(self, scope: Scope, into: str | None, value: Tree) -> None:
        if value[0] == "block":
            self.run(value[1], scope, into)
        else:
            self._value(value, scope)

    def _output(self, statements: list[Tree], scope: Scope) -> list[str]:
        into = f" output {self._walker.depth}"
        scope.set(into, [])
        self.run(statements, scope, into)
        scope.settle()
        values = scope.get(into) or []
        scope.state = scope.state.but(own={name: held for name, held in scope.state.own.items() if name != into})
        return values

    def _put_out(self, values: list[str], into: str, scope: Scope) -> None:
        earlier = scope.state.own.get(into, NOT_SET)
        self._walker.spend(sum(len(each or ()) for each in earlier) // 8)
        if into != _NOWHERE:
            scope.put(into, distinct((*(each or ()), *values) for each in earlier))

    def _invoke(self, statements: list[Tree], scope: Scope, into: str | None, *, own_variables: bool) -> None:
        """With `own_variables`, what it assigns may be the caller's or only its own."""
        outer, before, scope.call = scope.call, scope.state, Landing()
        self.run(statements, scope, into)
        scope.state, scope.call = scope.call.besides(scope.settle()), outer
        if own_variables:
            doubt_variables(before, scope)

    def _assign(self, target: Tree, operator: str, values: list[str], scope: Scope, is_array: bool = False) -> None:
        if target[0] == "member" and target[1][0] == "variable":
            self._assign_member(target, values, scope)
        elif target[0] != "variable":
            for each in target[1] if target[0] == "operation" else ():
                self._assign(each, "=", [self._derived("$" + str(each[1])[:64], values)], scope)
        elif (key := _key(target[1])) not in ("$home", "$null"):  # assigning to $HOME fails, and the script goes on
            earlier = (scope.get(key) or []) if operator == "+=" else []
            self._walker.spend(len(earlier))
            is_array = is_array if operator != "+=" else scope.knows(("array", key)) or len(earlier) > 1
            is_text = len(earlier) == len(values) == 1 and not is_array
            (scope.note if is_array else scope.doubt)(("array", key))
            scope.set(key, [earlier[0] + values[0]] if is_text else earlier + values)
            if not key.startswith("$"):
                scope.note(("exported", key))

    def _assign_member(self, target: Tree, values: list[str], scope: Scope) -> None:
        _, (_, variable, *_), name, given, _ = target
        key = "".join(self._value(given[0], scope)) if name == "[]" and given else name
        if (held := scope.get(_key(variable))) is not None:
            self._walker.spend(len(held))
            scope.set(_key(variable), with_part(held, key, values, scope, is_index=name == "[]"))

    def _pipeline(self, stages: list[Tree], scope: Scope, into: str | None) -> SimpleCommand | None:
        walker, outer, command = self._walker, scope.descriptors, None
        stdin = outer["0"]
        for stage in stages:
            scope.settle()
            words, redirections, is_command = stage
            if into is not None and not is_command and len(stages) == 1 and not redirections:
                self._put_out(self._value(words[0], scope), into, scope)
                return None
            stdout = outer["1"] if stage is stages[-1] and into is None else Stream()
            streams = {**outer, "0": stdin, "1": stdout}
            for descriptor, operator, target in redirections:
                path = "".join(self._value(target, scope)) if target else ""
                if path[:2] in ("~/", "~\\"):
                    path = "".join(scope.get("HOME") or "~") + path[1:]
                if target:
                    streams[descriptor.replace("*", "1")] = walker.open(path or "/dev/null", operator, scope)
            arguments = [each for word in words for each in self._arguments(word, scope)]
            scope.descriptors = streams
            if is_command and words:
                command = self._command(arguments, scope)
            elif arguments and (streams["1"] is not walker.walk.stdout or not is_known("".join(arguments[0]))):
                self._command([["Write-Output"], *arguments], scope)
            if stdin is not outer["0"] and not scope.failed:
                flows.forget(scope, stdin)
            scope.descriptors, stdin = outer, stdout
        if into is not None:
            scope.settle()
            self._put_out(cmdlets.items_of(stdin, f"$({command})"[:200], scope, walker), into, scope)
            flows.forget(scope, stdin)
        return command

    def _arguments(self, word: Tree, scope: Scope) -> list[Argument]:
        if word[0] == "parameter":
            return [word[1]]
        values = self._value(word, scope)
        if word[0] in ("variable", "run", "member"):  # a program is given nothing for $null
            values = [
                Vanishing(each) if not each or self._walker.may_be_empty(each, scope) else each for each in values
            ]
        if word[0] == "splat":
            return [each if each.startswith("-") else [each] for each in values]
        return [cmdlets.Listed(values) if word[0] == "list" else values]

    def _command(self, arguments: list[Argument], scope: Scope) -> SimpleCommand | None:
        name = " ".join(arguments[0]) if arguments else ""
        blocks = [self._blocks[each[0]] for each in arguments if len(each) == 1 and each[0] in self._blocks]
        command = None
        if name and name not in self._blocks:
            command = cmdlets.run(name, arguments[1:], scope, self._walker)
        function, calls = scope.pick(_FUNCTION + name.lower()), self._walker.calls
        if isinstance(function, _Function) and (name.lower(),) not in calls:
            calls.append((name.lower(),))
            self._call(function.values, arguments[1:], scope)
            calls.pop()
        for block in blocks:
            stdin = scope.descriptors["0"]
            into = None if not command or command.name not in ("Where-Object", "Sort-Object") else _NOWHERE
            items = cmdlets.items_of(stdin, "$_", scope, self._walker) if stdin.writers else scope.get("$_")
            outer, scope.descriptors = scope.descriptors, {**scope.descriptors, "0": Stream(exact=False)}
            if command or stdin.writers:
                self._for_each_item(items or [], block, scope, into)
            else:
                self._invoke(block[1], scope, into, own_variables=True)
            scope.descriptors = outer
        return command

    def _for_each_item(self, items: list[str], block: Tree, scope: Scope, into: str | None) -> None:
        scope.settle()
        outer = scope.state.own.get("$_", NOT_SET)
        body = partial(self._invoke, block[1], scope, into, own_variables=False)
        self._branches(scope, into).for_each("$_", items or [placeholder("$_")], body, is_loop=False)
        scope.put("$_", outer)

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
        given = {
            "$" + (name or "args"): values for name, values in cmdlets.bind(arguments, declared, declared, []).items()
        }
        outer = {name: scope.state.own.get(name, NOT_SET) for name in given}
        for name, values in given.items():
            scope.set(name, values)
        self._invoke(body[bool(declared) and len(function) == 1 :], scope, None, own_variables=True)
        scope.state = scope.state.but(own={**scope.state.own, **outer})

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
                return [scope.cwd if key == "$pwd" else _CONSTANTS[key]]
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
            return self._output(first, scope)
        if kind == "table":  # in the form that splatting gives it
            for key, statement in first:
                items = self._output([statement], scope)
                values += [word for item in items for word in (f"-{''.join(self._value(key, scope))}:", item)]
        elif kind == "member":
            return self._member(tree, scope)
        elif kind == "operation":
            return self._operation([self._value(each, scope) for each in first], tree[2], tree[3])
        else:
            for argument in tree[2] if kind == "type" else ():
                self._enter(scope, _NOWHERE, argument)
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
            self._for_each_item(subject, block, scope, _NOWHERE)
        if meant := cmdlets.for_method(owner[1] if owner[0] == "type" else "", name, subject, arguments):
            stdout = Stream()
            inner = scope.subshell(stdout=stdout)
            self._command(meant, inner)
            scope.rejoin(inner)
            return cmdlets.items_of(stdout, source, scope, self._walker)
        if (found := part_of(subject, first if name == "[]" else name, scope, is_index=name == "[]")) is not None:
            return found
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
