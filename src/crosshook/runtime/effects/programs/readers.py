"""Programs that print, search or encode files. A pattern or a script is not a file, unless `-f` names it."""

from __future__ import annotations

from crosshook.runtime.effects.programs import program
from crosshook.runtime.effects.programs.small_programs import UNSEEN, deeds
from crosshook.runtime.effects.shell.options import Options

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from crosshook.runtime.effects.shell.model import SimpleCommand
    from crosshook.runtime.effects.survey import Survey

_GREP = (
    "-e -f -m -A -B -C -d -D --regexp --file --max-count --include --exclude --exclude-dir --exclude-from --context "
    "--after-context --before-context"
)
_RIPGREP = _GREP + " -g -t -T -j -M -r -E --glob --iglob --type --type-not --replace --ignore-file --max-depth --sort"
_SILVER = "-A -B -C -G -g -m --ignore --ignore-dir --ignore-file"
# Program: (options that take a value, those of them that stand in for the first operand).
_WITH_SCRIPT = {
    "grep": (_GREP, ("-e", "-f", "--regexp", "--file")),
    "rg": (_RIPGREP, ("-e", "-f", "--regexp", "--file")),
    "ag": (_SILVER, ("-g",)),
    "sed": ("-e -f -l --expression --file", ("-e", "-f", "--expression", "--file")),
    "awk": ("-F -v -f -i -e --file", ("-f", "-e", "--file")),
    "jq": ("-f --from-file --indent --arg --argjson -o -p", ("-f", "--from-file")),
}
_LIKE = {"egrep": "grep", "fgrep": "grep", "zgrep": "grep", "ack": "ag", "gsed": "sed", "gawk": "awk", "yq": "jq"}
_VALUED = {"diff": "-x -X -I --exclude --label", "sort": "-o -k -t --output", "base64": "-o --output", "cut": "-d -f"}
_VALUED |= {
    "uniq": "-f -s -w",
    "xxd": "-c -g -l -n -o -s -len -cols -seek",
    "json.tool": "--indent",
    "iconv": "-o -f -t",
}


def accesses(command: SimpleCommand, survey: Survey) -> Iterator[tuple[str, str]]:
    name = _LIKE.get(command.name) or program(command.name)
    if name in _WITH_SCRIPT:
        yield from _scripted(name, command)
        yield from (deed for deed in deeds(command) if deed[0] != UNSEEN)
    elif name == "openssl":
        yield from _openssl(command.args)
    elif name == "gpg":
        options = Options(command.args, "-o --output -r --recipient")
        if options.has("--enarmor") or options.value("-o", "--output") == "-":
            yield from (("read", arg) for arg in options.operands)
    else:
        options = Options(command.args, _VALUED.get(name, ""))
        if name in ("sort", "base64", "iconv", "pygmentize"):
            yield "overwrite", options.value("-o", "--output") or ""
        if name in ("json.tool", "uniq", "xxd") and options.operands[1:] not in ([], ["-"]):
            yield "overwrite", options.operands.pop()
        if not (name == "diff" and options.has("-q", "--brief")):
            yield from (("read", arg) for arg in options.operands)


def _scripted(name: str, command: SimpleCommand) -> Iterator[tuple[str, str]]:
    valued, script_options = _WITH_SCRIPT[name]
    args = [arg for before, arg in zip(command.argv, command.args) if arg or before != "-i"]  # BSD sed's `-i ''`
    if command.name == "yq" and args[:1] in (["e"], ["eval"], ["ea"], ["eval-all"]):
        args = args[1:]
    options = Options(["-i" if arg.startswith("-i.") else arg for arg in args], valued)
    if options.has("--files") or (name == "ag" and options.has("-g")):
        return
    skipped = 0 if options.has(*script_options) else 1
    skipped += len(options.values("--arg", "--argjson"))  # each has a second value
    in_place = name in ("sed", "awk", "jq") and options.has("-i", "--in-place", "--inplace")
    if command.name == "yq" and len(options.operands) == 1 and not (command.stdin.writers or command.stdin.path):
        skipped = 0
    files = options.operands[skipped:]
    yield from (("edit" if in_place else "read", file) for file in files)
    yield from (("read", file) for file in options.values("-f", "--file", "--from-file"))
    for pattern in options.values("--include", "-g", "--glob", "--iglob"):
        if not pattern.startswith("!"):
            yield from (("read", f"{folder}/{pattern}") for folder in (files if len(files) < 64 else ["**"]) or ["."])


def _openssl(args: list[str]) -> Iterator[tuple[str, str]]:
    options = Options(args[1:], "-in -out")
    encodes = args[:1] in (["base64"], ["enc"])
    prints_key = args[:1] in (["rsa"], ["pkey"], ["ec"], ["pkcs8"]) and not {"-pubout", "-pubin", "-out"} & set(args)
    if encodes or (prints_key and ("-text" in args or "-noout" not in args)):
        yield "read", options.value("-in") or ""
