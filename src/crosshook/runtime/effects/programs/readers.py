"""Programs that print, search or encode files. A pattern or a script is not a file, unless `-f` names it."""

from __future__ import annotations

from crosshook.runtime.effects.programs import program
from crosshook.runtime.effects.programs.small_programs import UNSEEN, deeds
from crosshook.runtime.effects.shell.options import Options

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    from crosshook.runtime.effects.shell.model import SimpleCommand
    from crosshook.runtime.effects.survey import Survey

_GREP = (
    "-e -f -m -A -B -C -d -D --regexp --file --max-count --include --exclude --exclude-dir --exclude-from --context "
    "--after-context --before-context"
)
_RIPGREP = _GREP + " -g -t -T -j -M -r -E --glob --iglob --type --type-not --replace --ignore-file --max-depth --sort"
_WITH_A_MATCH, _WITHOUT_A_MATCH = ("-l", "--files-with-matches"), ("-L", "--files-without-match")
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


class ListingSearch:
    """One that prints the names of files, and not their lines. `texts` is empty if any file may be named."""

    def __init__(self, options: Options, place: Callable[[str], str], *, is_deep: bool) -> None:
        given = options.values("-e", "--regexp")
        has_pattern = not (given or options.has("--files", "-f", "--file"))
        is_sifted = not options.has("--files", "-f", "--file", "-v", "--invert-match", *_WITHOUT_A_MATCH, "-z")
        self.options = options
        self.texts = (given or options.operands[:1]) if is_sifted else []
        self.paths = [place(each) for each in options.operands[has_pattern:] or ["."] * is_deep]


def listing_search(command: SimpleCommand) -> ListingSearch | None:
    name = _LIKE.get(command.name, command.name)
    if name == "git" and "grep" in command.args:
        from crosshook.runtime.effects.programs.git import Git

        git = Git(command)
        lists = git.verb == "grep" and git.has(*_WITH_A_MATCH, *_WITHOUT_A_MATCH, "--name-only")
        return ListingSearch(git, git.path, is_deep=True) if lists else None
    if name not in ("grep", "rg", "ag"):
        return None
    options = search_options(command)[1]
    lists = options.has(*_WITH_A_MATCH, "--files", "--files-without-match") or (name != "rg" and options.has("-L"))
    is_deep = name != "grep" or options.has("-r", "-R", "--recursive")
    return ListingSearch(options, command.path, is_deep=is_deep) if lists else None


def search_options(command: SimpleCommand) -> tuple[str, Options]:
    """Of grep, rg, ag or one like them, with which of those it is."""
    name = _LIKE.get(command.name, command.name)
    return name, Options(command.args, _WITH_SCRIPT[name][0])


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
        elif name in ("json.tool", "uniq", "xxd") and options.operands and _names_several(command, options.operands[0]):
            yield "overwrite", options.operands[0]
        if not (name == "diff" and options.has("-q", "--brief")):
            yield from (("read", arg) for arg in options.operands)


def _names_several(command: SimpleCommand, arg: str) -> bool:
    from crosshook.runtime.effects.searching import Search

    return len(Search(command.path(arg)).found) > 1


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
