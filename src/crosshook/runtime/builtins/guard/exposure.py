"""Follows what a command reads from a secret file, to tell whether the value would be shown or sent."""

from __future__ import annotations

import re

from crosshook.runtime.builtins.guard.judge import Judge
from crosshook.runtime.builtins.guard.secret_files import is_listed, is_secret
from crosshook.runtime.effects.programs import INTERPRETERS, NETWORK, READERS, program
from crosshook.runtime.effects.shell.model import SimpleCommand, Stream, Walk, is_known, placeholders, shown
from crosshook.runtime.effects.shell.options import Options, names
from crosshook.runtime.matching.spelling import on_disk
from crosshook.runtime.secrets.files import is_env_file
from crosshook.runtime.secrets.labels import is_suspect

_SWALLOWERS = names(
    "wc md5 md5sum shasum sha1sum sha256sum sha512sum cksum read mapfile readarray ssh-add ssh-keygen source . "
    "Measure-Object Out-Null ForEach-Object"  # its block gets the lines through `$_`
)
_FILTERS = READERS | names(
    "perl tr tee sponge envsubst Where-Object Select-Object Sort-Object out-string convertfrom-json"
)
_ECHOERS = names("echo printf write-error write-warning write-information")
_PICKERS = names("grep egrep rg sed awk jq yq Where-Object")
SEARCHERS = names("grep egrep fgrep zgrep rg ag ack")
_COUNTING = ("-c", "-q", "-l", "--count", "--quiet", "--silent", "--files-with-matches", "--files-without-match")
_KEEPERS = names("gh glab kubectl docker podman fly flyctl wrangler gcloud")
_LOADERS = names("export env eval source . declare local readonly typeset test [ set")
_BODIES = "-d --data --data-raw --data-binary --data-urlencode --json -F --form --post-data"
_NAME = r"(?:\[\^[#\s]*=[#\s]*\]|\[(?!\^)[\w-]+\]|\\w|\[\[:\w+:\]_?\]|[\w|]|\\?[()+]|\*)*"  # it cannot pass an `=`
_ONLY_NAMES = re.compile(rf"\^{_NAME}(?:=|\(\?==\))?|{_NAME}(?:=|\(\?==\))")
_MASKS = re.compile(rf"\^?{_NAME}=(?:\\?[()])*(?:\.\\?\{{(?:\d,)?[1-8]\\?\}}\\?\))?\.(?:\*|\\?\+)\$?")
_MAX_STEPS = 200

Lines = list[tuple[str, str]]  # each with the secret in it


def is_exposed(command: SimpleCommand, path: str, judge: Judge) -> bool:
    """What we cannot follow counts as shown."""
    name = path.rpartition("/")[2]
    flow = Flow(
        judge, path, has_names="env" in name or name in ("credentials", ".npmrc", ".pypirc", ".my.cnf", ".dev.vars")
    )
    flow.has_bare_lines = "env" in name and _has_a_value_over_lines(path)
    printers = [command]
    if command.name in _ECHOERS:  # in a loop that reads the file, where only a filter would print its input
        printers = [each for each in judge.walk.commands if each.stdin.path == path and each.name in _FILTERS]
    if len(judge.walk.commands) > _MAX_STEPS or any(flow.through(each, picked=False) for each in printers):
        return True
    lines = [mark for mark, origin in judge.walk.origins.items() if origin.path == path]  # `read line < FILE`
    return any(flow.used(mark, picked=False) for mark in lines)


def _has_a_value_over_lines(path: str) -> bool:
    from crosshook.runtime.secrets import real_values, settings

    text = real_values.text_of(on_disk(path))
    return any(
        "\n" in value and value.partition("\n")[2] in text.replace("\r", "") for _, value in settings.of_dotenv(text)
    )


class Flow:
    """With `lines`, only those hold secrets. With `trusts_programs`, one that is no filter only uses its input."""

    def __init__(
        self, judge: Judge, source: str, has_names: bool, lines: Lines | None = None, trusts_programs: bool = False
    ) -> None:
        self._source, self._lines, self._trusts_programs = source, lines, trusts_programs
        self._judge, self._walk, self._has_names = judge, judge.walk, has_names
        self.has_bare_lines = any(secret in line.partition("=")[0] for line, secret in lines or ())  # with no name
        self._seen: set[tuple[object, bool]] = set()

    def _is_new(self, step: object, picked: bool) -> bool:
        known = len(self._seen)
        self._seen.add((step, picked))
        return len(self._seen) > known

    def through(self, command: SimpleCommand, picked: bool) -> bool:
        """The command prints the secret. `picked` says that one value has been taken out of the file."""
        if self._lines is not None and command.name in SEARCHERS:
            from crosshook.runtime.rules import searches

            search = searches.of_a_command(command)
            sifts = not search.context
            self._lines = [(t, s) for t, s in self._lines if not sifts or search.prints([t], 0, s, self._judge.memo)]
        return self._lines != [] and self.onwards(command, picked)

    def onwards(self, command: SimpleCommand, picked: bool) -> bool:
        """For the command that the lines come from."""
        has_names = self._has_names and (command.name in SEARCHERS or not self.has_bare_lines)
        if not self._is_new(command, picked) or _hides(command, has_names):
            return False
        if self._trusts_programs and _prints_only_a_start(command):
            return False
        if command.name in SEARCHERS and self._picks_only_settings(command):
            return False
        if command.name in ("tee", "sponge"):
            kept = all(self._is_safe_file(command.path(each), command) for each in Options(command.args).operands)
            if not kept or command.name == "sponge":
                return not kept
        return self._into(command.stdout, command, picked or command.name in _PICKERS)

    def _picks_only_settings(self, search: SimpleCommand) -> bool:
        was_captured = any(isinstance(step, str) for step, _ in self._seen)  # its lines may have been joined
        if was_captured or not is_env_file(self._source.replace("*", "")) or is_listed(self._source, self._judge):
            return False
        from crosshook.runtime.builtins.guard.plain_settings import picks_only_settings

        return picks_only_settings(search, self._source, self._judge)

    def _is_safe_file(self, path: str, writer: SimpleCommand) -> bool:
        """Another secret file, or one that the same line moves over such a file."""
        moves = (each for each in self._walk.commands if each.name == "mv" and len(each.argv) > 2)
        moved = [each.path(each.argv[-1]) for each in moves if each.path(each.argv[-2]) == path]
        is_bundle = path.endswith(".pem") and not self._has_names  # a key with its certificate
        if is_bundle:
            self._judge.made_from[path] = [self._source]
        if self._trusts_programs and not any(_prints(each, path) for each in self._walk.commands):
            return True
        return path == "/dev/null" or is_bundle or any(is_secret(each, self._judge) for each in (path, *moved))

    def _into(self, stream: Stream, writer: SimpleCommand, picked: bool) -> bool:
        walk = self._walk
        if stream is walk.stdout:
            return True
        if stream.path:
            return not self._is_safe_file(stream.path, writer)
        readers = [each for each in walk.commands if each.stdin is stream]
        marks = [mark for mark, origin in walk.origins.items() if origin is stream]
        if not readers and not marks:
            return not stream.exact  # its text is known, and is followed where it is used
        return any(self._read_by(each, picked) for each in readers) or any(self.used(each, picked) for each in marks)

    def _read_by(self, reader: SimpleCommand, picked: bool) -> bool:
        if reader.name in _SWALLOWERS or _logs_in(reader):
            return reader.remote and not self._trusts_programs
        is_a_filter = reader.wraps or reader.name in _FILTERS or reader.name in _ECHOERS
        if self._trusts_programs and not is_a_filter:
            return program(reader.name) in INTERPRETERS
        if reader.name in NETWORK or not is_a_filter:
            return True
        return not reader.wraps and reader.name not in _ECHOERS and self.through(reader, picked)

    def used(self, mark: str, picked: bool) -> bool:
        """The secret is in a variable or a substitution."""
        walk = self._walk
        if not self._is_new(mark, picked):
            return False
        if len(self._seen) > _MAX_STEPS or any(
            self.used(each, picked) for each, text in walk.derived.items() if mark in text
        ):
            return True
        if self._has_names and _is_name_read_from_a_line(mark, walk):
            return False
        is_file = walk.origins[mark].mode == "<"
        for user in walk.commands:
            if not is_file and _prints_variables(user) and self.through(user, picked):
                return True
            if mark in (user.stdin.text or "") and not user.stdin.writers and self._read_by(user, picked):
                return True
            if any(mark in arg for arg in user.argv) and self._given_to(user, mark, picked, is_file):
                return True
        return False

    def _given_to(self, user: SimpleCommand, mark: str, picked: bool, is_file: bool) -> bool:
        if user.name in NETWORK and not _logs_in(user):
            in_body = any(mark in each for each in Options(user.args, _BODIES).values(*_BODIES.split()))
            is_local = any(re.match(r"(https?://)?(localhost|127\.0\.0\.1)([:/]|$)", arg) for arg in user.args)
            return not picked or (in_body and not is_local)
        if user.name in _ECHOERS or (user.name in _FILTERS and (is_file or user.name in ("sed", "awk", "jq"))):
            return self.through(user, picked)
        if mark in placeholders(user.argv[0]):
            return not (user.parent and user.parent.name == "eval")
        takes_whole = user.wraps or user.name in _LOADERS or _logs_in(user)
        return not (picked or takes_whole) and (self._has_names or program(user.name) in ("git", *INTERPRETERS))


def _is_name_read_from_a_line(mark: str, walk: Walk) -> bool:
    """The `name` of `IFS== read name value`."""
    reads = (each for each in walk.commands if each.name == "read" and each.stdin is walk.origins[mark])
    variables = [Options(each.args).operands if each.env.get("IFS") == "=" else [] for each in reads]
    return bool(variables) and all(len(each) > 1 and shown(mark) == "$" + each[0] for each in variables)


def shows_loaded_secret(loader: SimpleCommand, judge: Judge) -> SimpleCommand | None:
    """The command after `source .env` that prints one of its secrets, or every variable."""
    walk = judge.walk
    flow = Flow(judge, loader.path(loader.args[0]), has_names=True)
    for user in walk.commands[walk.commands.index(loader) + 1 :][:_MAX_STEPS]:
        asked = []
        if user.name in _ECHOERS:
            marks = [shown(mark) for mark in placeholders(" ".join(user.args)) if mark not in walk.origins]
            asked = [mark for mark in marks if re.fullmatch(r"\$\{?\w+\}?", mark)]
        elif user.name in ("env", "printenv") and not user.wraps:
            asked = Options(user.args).operands or ["every secret"]
        if any(map(is_suspect, asked)) and flow.through(user, picked=user.name != "env" and bool(user.args)):
            return user
    return None


def printed_variables(command: SimpleCommand, walk: Walk) -> list[str] | None:
    """The names of those whose values it prints whole. None stands for all."""
    if command.name in _ECHOERS or command.name == "cat":
        marks = placeholders(
            " ".join([*command.args, command.stdin.text or ""] if command.name == "cat" else command.args)
        )
        found = (re.fullmatch(r"\$\{?(?:env:)?(\w+)(?::?[-=?].*)?\}?", shown(mark), re.I) for mark in marks)
        return [match[1] for mark, match in zip(marks, found) if match and mark not in walk.origins]
    if command.name in ("set", "bash", "sh", "zsh"):
        return None if command.argv == ["set"] else []
    if command.name in ("Get-ChildItem", "Get-Item"):
        wanted = [arg[4:].lstrip("\\/") for arg in command.args if arg.lower().startswith("env:")]
        return None if any(not name or "*" in name for name in wanted) else wanted
    return (Options(command.args).operands or None) if _prints_variables(command) else []


def _prints(command: SimpleCommand, path: str) -> bool:
    is_given = command.stdin.path == path or path in map(command.path, command.args)
    return path != "/dev/null" and is_given and command.name in READERS


def _prints_only_a_start(command: SimpleCommand) -> bool:
    options = Options(command.args, "-c -n -d -f")
    count = (options.value("-c") or "").removeprefix("1-").removeprefix("-")
    return command.name in ("head", "cut") and count.isdecimal() and len(count) < 3 and int(count) <= 12


def _logs_in(command: SimpleCommand) -> bool:
    has_verb = program(command.name) in _KEEPERS and not {"secret", "secrets"}.isdisjoint(command.args[:3])
    return has_verb or (
        command.name not in _FILTERS and not {"--password-stdin", "--with-token"}.isdisjoint(command.args)
    )


def _prints_variables(command: SimpleCommand) -> bool:
    options = Options(command.args)
    if command.name in ("set", "bash", "sh", "zsh"):
        return options.has("-x") or "xtrace" in command.argv or command.argv == ["set"]
    is_bare = command.name in ("env", "export", "declare") and not command.wraps and not options.operands
    return is_bare or command.name == "printenv" or (command.name in ("declare", "typeset") and options.has("-p"))


def _hides(command: SimpleCommand, has_names: bool) -> bool:
    """Whether it prints only a count, or of `NAME=value` lines only the names."""
    name = program(command.name)
    if name == "git" and "grep" in command.args:
        return not {*_COUNTING, "-L", "--name-only"}.isdisjoint(Options(command.args).flags)
    if name in SEARCHERS:
        options = Options(command.args, "-e -f -m -A -B -C -g -t --regexp")
        patterns = options.values("-e", "--regexp") or options.operands[:1]
        only_names = options.has("-o", "--only-matching") and all(_is(_ONLY_NAMES, each) for each in patterns)
        return options.has(*_COUNTING) or (name == "grep" and options.has("-L")) or (has_names and only_names)
    options = Options(command.args, "-d -f -F -e -v --delimiter --fields")
    script = ";".join(options.values("-e") or options.operands[:1])
    if name == "jq":
        return script.rpartition("|")[2].strip() in ("keys", "keys[]", "length", "type") and "," not in script
    if name == "cut":
        return (
            has_names
            and options.value("-d", "--delimiter") == "="
            and options.values("-f", "--fields") == ["1"]
            and not options.has("--complement")
        )
    splits_at_equals = options.value("-F") == "=" or re.match(r'BEGIN *\{ *(?:O?FS *= *){1,2}"="', script)
    if name in ("awk", "gawk") and splits_at_equals and is_known(script):  # "{print $2}" reaches awk as {print }
        printed = re.findall(r"print([^;}]*)", re.sub(r"length\(\$\d\)|\$\d *[=!]= *\"\"", "", script))
        only_first = all(each.strip() and set(re.findall(r"\$(.)", each)) <= {"1"} for each in printed)
        return (
            has_names
            and bool(printed)
            and only_first
            and script.rstrip().endswith("}")
            and ";" not in re.sub(r"\{[^{}]*\}", "", script)
        )
    if name in ("sed", "gsed", "perl") and has_names:
        for step in script.split(";"):
            step = step.strip()
            parts = step.split(step[1:2] or "/")
            if len(parts) == 4 and parts[0] == "s" and "&" not in parts[2] and _is(_MASKS, parts[1]):
                lead = parts[1].partition("=")[0]  # with a name in it, the other lines pass whole
                return not re.search(r"[A-Z]{2}", re.sub(r"\[.*?\]", "", lead))
            if step.endswith("p"):
                break
    return False


def _is(pattern: re.Pattern[str], text: str) -> bool:
    return len(text) < 200 and bool(pattern.fullmatch(text))
