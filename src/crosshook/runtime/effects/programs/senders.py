"""Programs that move files over the network."""

from __future__ import annotations

from crosshook.runtime.effects.programs import program
from crosshook.runtime.effects.shell.options import Options

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from crosshook.runtime.effects.shell.model import SimpleCommand
    from crosshook.runtime.effects.survey import Survey

_CURL_DATA = ("-d", "--data", "--data-binary", "--data-ascii", "--data-urlencode", "--json", "-F", "--form")
_CURL = " ".join(_CURL_DATA) + " -T --upload-file -o --output -H --header -X -u -A -e -b -c -w -m -K -E -x --data-raw"
_WGET = "-O --output-document -o -P --directory-prefix --post-file --body-file --post-data --header -U -T -t"
_RSYNC = "-e --rsh --exclude --include --exclude-from --include-from --files-from -f --filter --rsync-path --chmod"
_COPIERS = {
    "scp": "-i -P -o -F -J -l -c -S",
    "rclone": "--exclude --include --config --filter --transfers --checkers --bwlimit --min-age --max-age --log-file",
    "aws": "--exclude --include --profile --region --acl --endpoint-url",
    "gsutil": "-x -h -o",
    "gcloud": "--exclude --project",
    "kubectl": "-n --namespace -c --context --kubeconfig",
}
_MOVE_VERBS = ("mv", "move", "moveto")
_COPY_VERBS = ("cp", "sync", "rsync", "copy", "copyto", "scp", *_MOVE_VERBS)
# `delete` takes only what its filters pick, so it does not count as losing the whole tree.
_RCLONE_REMOVES = {"purge": "delete-tree", "deletefile": "delete", "delete": "move"}


def accesses(command: SimpleCommand, survey: Survey) -> Iterator[tuple[str, str]]:
    name, args = program(command.name), command.args
    if name in ("curl", "wget"):
        yield from _web(command)
    elif name in ("http", "https", "xh"):
        for arg in Options(args, "-a --auth --cert --cert-key -o").operands:
            yield ("send", arg.partition("@")[2]) if "@" in arg and "://" not in arg else ("fetch", arg)
    elif name == "aria2c":
        yield from (("fetch", arg) for arg in Options(args, "-d -o -i -x -s").operands)
    elif name == "rsync":
        yield from _rsync(args)
    elif name == "socat":
        yield from _socat(args)
    elif name in _COPIERS:
        yield from _copy(name, args)
    elif name == "sftp":
        lines = [line.split() for line in (command.stdin.text or "").splitlines()]
        yield from (("send", file) for words in lines if words[:1] == ["put"] for file in Options(words).operands[1:2])
    elif name in ("gh", "glab"):
        yield from _forge(args)
    elif name != "az" or "upload" in " ".join(args[:4]):
        attach = ("-f", "--file", "-s", "--source") if name == "az" else ("-a", "-A", "--attach")
        yield from (("send", file) for file in Options(args, " ".join(attach)).values(*attach))


def _socat(args: list[str]) -> Iterator[tuple[str, str]]:
    for kind, colon, rest in (each.partition(":") for each in Options(args).operands[:2]):
        if not colon or kind.upper() in ("OPEN", "GOPEN", "FILE"):
            yield "send", (rest or kind).partition(",")[0]


def _is_remote(arg: str) -> bool:
    return ":" in arg.partition("/")[0] and arg[1:3] not in (":/", ":\\")


def saved_as(command: SimpleCommand) -> list[str]:
    """The files that curl or wget writes."""
    curl = command.name == "curl"
    options = Options(command.args, _CURL if curl else _WGET)
    files = options.values("-o", "--output") if curl else options.values("-O", "--output-document")
    if options.has("-O", "--remote-name") if curl else not files:
        folder = options.value("-P", "--directory-prefix") or "."
        files += [f"{folder}/{url.partition('?')[0].rpartition('/')[2]}" for url in options.operands if "://" in url]
    return [file for file in files if file not in ("-", "/dev/null") and not file.endswith("/")]


def _web(command: SimpleCommand) -> Iterator[tuple[str, str]]:
    options = Options(command.args, _CURL if command.name == "curl" else _WGET)
    for url in options.operands + options.values("--url"):
        yield ("read", url[7:]) if url.startswith("file://") else ("fetch", url)
    yield from (("overwrite", file) for file in saved_as(command))
    yield from (("send", file) for file in options.values("--post-file", "--body-file"))
    if command.name == "curl":
        yield from (("send", file) for file in options.values("-T", "--upload-file") if file != ".")
        for option, value in options.pairs:
            field, _, rest = value.partition("=")
            if option in ("-F", "--form") and rest.startswith(("@", "<")):
                yield "send", rest[1:].partition(";")[0].strip('"')
            elif option in _CURL_DATA and (value.startswith("@") or (option == "--data-urlencode" and "@" in field)):
                yield "send", value.partition("@")[2]


def _rsync(args: list[str]) -> Iterator[tuple[str, str]]:
    options = Options(args, _RSYNC)
    if len(options.operands) < 2 or options.has("-n", "--dry-run", "--list-only"):
        return
    *sources, target = options.operands
    deletes = any(flag.startswith("--del") and flag != "--delay-updates" for flag in options.flags)
    for source in sources:
        name = source.rpartition("/")[2].rpartition(":")[2]  # empty for `folder/`, which copies the insides
        if options.has("--remove-source-files", "--remove-sent-files") and not _is_remote(source):
            yield "move", source
        if _is_remote(target):
            yield "send", "" if _is_remote(source) else source
            if deletes:
                yield "delete-tree", "/" + target
            continue
        yield "overwrite", f"{target}/{name}"
        yield "overwrite", "" if target.endswith("/") or name in ("", ".") else target
        if deletes:
            yield "delete-tree", f"{target}/{name}".rstrip("/") or "/"


def _copy(name: str, args: list[str]) -> Iterator[tuple[str, str]]:
    options = Options(args, _COPIERS[name])
    operands = options.operands
    if name == "aws":
        yield "send", Options(args, "--body").value("--body") or ""
    if options.has("--dryrun", "--dry-run") or (name == "rclone" and options.has("-n")):
        return
    if name == "rclone" and (action := _RCLONE_REMOVES.get("".join(operands[:1]))):
        yield from ((action, arg) for arg in operands[1:2] if not _is_remote(arg))
    if name != "scp":
        verb = next((index for index, word in enumerate(operands[:3]) if word in _COPY_VERBS), len(operands))
        if "".join(operands[verb : verb + 1]) in _MOVE_VERBS:
            yield from (("move", source) for source in _local_sources(operands[verb + 1 :]))
        operands = operands[verb + 1 :]
    last = max((index for index, arg in enumerate(operands) if _is_remote(arg)), default=-1)
    if last < 0:
        return
    yield from (("send", arg) for arg in operands[:last] if not _is_remote(arg))
    yield from (("overwrite", arg) for arg in operands[last + 1 : last + 2] if arg != "-")


def _local_sources(operands: list[str]) -> list[str]:
    """What follows a remote one is the target, or the value of an option that we do not know."""
    return operands[: next((index for index, arg in enumerate(operands) if _is_remote(arg)), -1)]


def _forge(args: list[str]) -> Iterator[tuple[str, str]]:
    options = Options(args, "-F --body-file --notes-file --input --field -f -t --title -b --body -d --desc -n --notes")
    for file in options.values("-F", "--body-file", "--notes-file", "--input", "--field"):
        yield "send", file.partition("=@")[2] if "=" in file else file
    words = options.operands
    if words[:2] in (
        ["gist", "create"],
        ["gist", "new"],
        ["snippet", "create"],
        ["release", "upload"],
        ["release", "create"],
    ):
        yield from (("send", file.partition("#")[0]) for file in words[2:])
