"""Each cmdlet that we know, as a wrapper of the POSIX command that does the same."""

from __future__ import annotations

import posixpath
import re

from crosshook.runtime.effects.shell import flows
from crosshook.runtime.effects.shell.launching import Launch
from crosshook.runtime.effects.shell.model import Stream, placeholder, windows_path
from crosshook.runtime.effects.shell.options import names
from crosshook.runtime.effects.windows import utilities

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crosshook.runtime.effects.shell.model import SimpleCommand
    from crosshook.runtime.effects.shell.scope import Scope
    from crosshook.runtime.effects.shell.walker import Walker

    Argument = str | list[str]  # a parameter's name, or a value
    Bound = dict[str, list[str]]

_FILTERS = "filter include exclude"
_WEB = ("uri", "outfile infile body method headers contenttype form timeoutsec useragent", "usebasicparsing")
# Name and aliases: (parameters that may come by position, others that take a value, switches).
_CMDLETS = {
    "Remove-Item ri rm rmdir rd del erase": ("path", _FILTERS, "recurse force"),
    "Get-ChildItem gci ls dir": (
        "path filter",
        "include exclude depth attributes",
        "recurse force file directory name",
    ),
    "Get-Item gi": ("path", _FILTERS, "force"),
    "Get-Content gc cat type": ("path", "totalcount head first tail last encoding delimiter readcount", "raw wait"),
    "Import-Csv ipcsv": ("path", "delimiter header encoding", ""),
    "Format-Hex fhx": ("path", "count offset", ""),
    "Set-Item si": ("path value", "", "force"),
    "Set-Alias sal New-Alias nal": ("name value", "scope option", "force"),
    "Select-String sls": ("pattern path", "context encoding include exclude", "quiet simplematch list allmatches"),
    "Set-Content sc": ("path value", "encoding", "force nonewline"),
    "Add-Content ac": ("path value", "encoding", "force nonewline"),
    "Clear-Content clc": ("path", "", "force"),
    "Export-Csv epcsv": ("path delimiter", "value encoding", "append force noclobber notypeinformation"),
    "Export-Clixml": ("path", "value depth encoding", "force noclobber"),
    "Start-Transcript": ("path", "outputdirectory", "append force noclobber"),
    "Out-File": ("path encoding", "value width", "append force noclobber nonewline"),
    "Tee-Object tee": ("path", "value variable", "append"),
    "New-Item ni": ("path", "name itemtype type value target", "force"),
    "Copy-Item cpi cp copy": ("path destination", _FILTERS, "recurse force"),
    "Move-Item mi mv move": ("path destination", _FILTERS, "force"),
    "Rename-Item rni ren": ("path newname", "", "force"),
    "Compress-Archive": ("path destinationpath", "compressionlevel", "force update"),
    "Expand-Archive": ("path destinationpath", "", "force"),
    "Set-Location sl cd chdir": ("path", "", ""),
    "Push-Location pushd": ("path", "", ""),
    "Pop-Location popd": ("", "", ""),
    "Get-Location gl pwd": ("", "", ""),
    "Join-Path": ("path childpath", "additionalchildpath", "resolve"),
    "Split-Path": ("path", "", "parent leaf"),
    "Resolve-Path rvpa": ("path", "", "relative"),
    "Convert-Path cvpa": ("path", "", ""),
    "Test-Path": ("path", "pathtype", ""),
    "Write-Output echo write": ("", "value", "noenumerate"),
    "Write-Host": ("", "foregroundcolor backgroundcolor separator", "nonewline"),
    "Invoke-WebRequest iwr curl wget": _WEB,
    "Invoke-RestMethod irm": _WEB,
    "Invoke-Expression iex": ("command", "", ""),
    "Start-Process saps start": ("path argumentlist", "args workingdirectory verb windowstyle", "wait nonewwindow"),
    "Format-Volume": ("driveletter", "", ""),
    "Clear-Disk": ("number", "", ""),
    "Remove-Partition": ("", "", ""),
    "Initialize-Disk": ("number", "", ""),
    "Stop-Computer": ("", "", ""),
    "Restart-Computer": ("", "", ""),
    "Invoke-Sqlcmd": ("query", "serverinstance database inputfile", ""),
    "Where-Object where ?": ("", "", ""),
    "ForEach-Object foreach %": ("", "", ""),
    "Select-Object select": ("", "", ""),
    "Sort-Object sort": ("", "", ""),
    "Measure-Object measure": ("", "", ""),
    "Out-Null": ("", "", ""),
}
_BY_NAME = {name.lower(): (key.split()[0], spec) for key, spec in _CMDLETS.items() for name in key.split()}
_COMMON = [
    "literalpath",
    "lp",
    "pspath",
    "filepath",
    "inputobject",
    "erroraction",
    "ea",
    "errorvariable",
    "warningaction",
    "outvariable",
]
_SAME = {**dict.fromkeys(_COMMON[:4], "path"), "inputobject": "value", "wi": "whatif", "args": "argumentlist"}
_ALSO_PROGRAMS = names("rm ls cat cp mv tee curl wget sort")
_PLAIN = {
    "Pop-Location": ["popd"],
    "Get-Location": ["pwd"],
    "Invoke-Sqlcmd": ["sqlcmd"],
    "Stop-Computer": ["shutdown"],
    "Restart-Computer": ["reboot"],
    **{name: ["mkfs", "/dev/disk"] for name in ("Format-Volume", "Clear-Disk", "Remove-Partition", "Initialize-Disk")},
}
_ON_PATHS = {
    **dict.fromkeys(("Get-Content", "Import-Csv", "Format-Hex"), "cat --"),
    "Get-Item": "ls -d --",
    "Clear-Content": "truncate -s0 --",
    "Set-Location": "cd --",
    "Push-Location": "pushd --",
    "Resolve-Path": "realpath --",
    "Convert-Path": "realpath --",
    "Test-Path": "test -e",
}
_NOT_FILES = ("env:", "variable:", "alias:", "function:")
_METHODS = {
    **dict.fromkeys(("readalltext", "readalllines", "readallbytes", "readlines"), "Get-Content"),
    **dict.fromkeys(("writealltext", "writealllines", "writeallbytes"), "Set-Content"),
    **dict.fromkeys(("appendalltext", "appendalllines"), "Add-Content"),
    "copy": "Copy-Item",
    "move": "Move-Item",
}


class Listed(list):  # type: ignore[type-arg]
    """Values written with commas, which a program gets as one argument."""


def declared_in(source: str) -> list[str]:
    return [
        name for name in re.findall(r"(?<![=\s])\s*\$(\w+)", source[:2000]) if name.lower() not in ("true", "false")
    ]


def items_of(stream: Stream, source: str, scope: Scope, walker: Walker) -> list[str]:
    """What flows through a pipe."""
    found = flows.drawn(scope, stream)
    if found.exact:
        return (found.text or "").splitlines()
    return [walker.output_of(stream, source)]


def bind(arguments: list[Argument], by_position: list[str], valued: list[str], switches: list[str]) -> Bound:
    """Values by parameter, whose name may be cut short. The rest are under "", and unknown names under "?"."""
    bound: Bound = {}
    loose, rest, known = [], iter(arguments), [*switches, *by_position, *valued]
    for argument in rest:
        if not isinstance(argument, str):
            loose += [] if argument == ["--"] else [argument]
            continue
        typed = argument.lower().strip("-:")
        name = typed if typed in known else next((each for each in known if each.startswith(typed)), "?")
        value = next(rest, []) if argument.endswith(":") or name not in (*switches, "?") else ["True"]
        if name not in switches or value not in (["False"], ["0"], [""]):
            bound.setdefault(_SAME.get(name, name), []).extend([value] if isinstance(value, str) else value)
    free = [name for name in by_position if name not in bound]
    bound.update(zip(free, loose))
    bound[""] = [value for each in loose[len(free) :] for value in each]
    return bound


def _words(arguments: list[Argument]) -> list[str]:
    words: list[str] = []
    for before, each in zip([[], *arguments], arguments):
        new = [each] if isinstance(each, str) else [",".join(each)] if isinstance(each, Listed) else list(each)
        if isinstance(before, str) and before.endswith(":") and new:
            new[0] = words.pop() + new[0]
        words += new
    return words


def run(typed: str, arguments: list[Argument], scope: Scope, walker: Walker) -> SimpleCommand:
    typed = "".join(scope.get("alias:" + typed.lower()) or [typed])
    argv = [typed, *_words(arguments)]
    lowered = typed.lower().rpartition("\\")[2] if typed.lower().startswith("microsoft.") else typed.lower()
    has_switches = any(len(word) == 2 and word[0] == "/" for word in argv) and lowered not in _ALSO_PROGRAMS
    if lowered not in _BY_NAME or (has_switches and "-" not in lowered):  # an agent may give this text to cmd
        return utilities.run(argv, scope, walker)
    name, (by_position, valued, switches) = _BY_NAME[lowered]
    flags = [*switches.split(), "whatif", "wi", "confirm", "verbose"]
    bound = bind(arguments, by_position.split(), valued.split() + _COMMON, flags)
    is_posix = "?" in bound or any(word[:2] == "--" or word in ("-o", "-O", "-d", "-T", "-F", "-H") for word in argv)
    if lowered in _ALSO_PROGRAMS and is_posix and "whatif" not in bound:  # `rm -rf`, `curl -s`
        return walker.command(argv, {}, scope, [])
    stdin = scope.descriptors["0"]
    if "path" not in bound and stdin.writers and by_position.startswith("path") and "value" not in by_position + valued:
        bound["path"] = items_of(stdin, "$_", scope, walker)
    inner = [] if "whatif" in bound else _meaning(name, bound, scope, walker)
    command = walker.command(argv, {}, scope, [], (name, inner))
    if scope.failed and _stops_on_error(bound, scope):
        scope.failed = scope.failed.ended()
    return command


def _stops_on_error(bound: Bound, scope: Scope) -> bool:
    given = bound.get("erroraction") or bound.get("ea")
    preferences = [given] if given else scope.state.own.get("$erroractionpreference", [None])
    return all("".join(each or ()).lower() == "stop" for each in preferences)


def _meaning(name: str, bound: Bound, scope: Scope, walker: Walker) -> list[Launch]:
    stdin, given = scope.descriptors["0"], bound.get("path", [])
    if name == "Invoke-Expression":
        code = bound.get("command") or items_of(stdin, "$input", scope, walker)
        return [Launch([], "\n".join(code), same_shell=True, shell="powershell")]
    if name == "Set-Alias":
        scope.set("alias:" + "".join(bound.get("name", ())).lower(), bound.get("value", [])[:1])
        return []
    if name == "Set-Item" and "".join(given).lower().startswith("env:"):
        return [Launch(["export", "NAME=" + " ".join(bound.get("value", ()))])]
    if name == "Start-Process":
        line = " ".join([*(f'"{each}"' for each in given), *bound.get("argumentlist", ()), *bound[""]])
        launch = Launch(utilities.split(line))
        launch.directory = "".join(bound.get("workingdirectory", ())) or None
        return [launch] if launch.argv else []
    if any(path.lower().startswith(_NOT_FILES) for path in given):
        lists = name == "Get-ChildItem" and given[0].lower().rstrip("\\/*") == "env:"
        return [Launch(["env"])] if lists else []
    home = "".join(scope.get("HOME") or "~")
    for key in ("path", "destination", "destinationpath", "outfile", "infile"):
        paths = [home + each[1:] if each[:2] in ("~", "~/", "~\\") else each for each in bound.get(key, ())]
        bound[key] = [windows_path(each, scope.cwd) for each in paths]
    walker.spend(len(given) * len(bound.get("include", ())))
    launches = [Launch(argv, same_shell=argv[0] in ("cd", "pushd", "popd")) for argv in _commands(name, bound)]
    for launch in launches if "value" in bound and name != "Write-Output" else ():
        launch.stdin = Stream("\n".join(bound["value"]) + "\n")
    return launches


def _commands(name: str, bound: Bound) -> list[list[str]]:
    paths, rest = bound["path"], bound[""]
    patterns = bound.get("filter", []) + bound.get("include", [])
    tests = [word for pattern in patterns for word in ("-o", "-name", "*" if pattern == "*.*" else pattern)][1:]
    if name in _PLAIN:
        return [[*_PLAIN[name], *bound.get("query", ())]]
    if name in _ON_PATHS:
        is_one_item = name == "Get-Item" and len(paths) == 1 and "*" not in paths[0]
        return (
            [[*_ON_PATHS["Resolve-Path" if is_one_item else name].split(), *paths]]
            if paths or name == "Set-Location"
            else []
        )
    if name == "Remove-Item":
        paths = [path.removesuffix(".*") if path.endswith("*.*") else path for path in paths + rest]
        if tests:
            return [["find", *(path.removesuffix("*") or "." for path in paths), *tests, "-delete"]]
        return [["rm", *["-r"] * ("recurse" in bound), "--", *paths]]
    if name == "Get-ChildItem":
        return [["find", *(path.removesuffix("*") or "." for path in paths), *tests] if tests else ["ls", "--", *paths]]
    if name == "Select-String":
        return [["grep", *["-q"] * ("quiet" in bound), "-e", "|".join(bound.get("pattern", ())), "--", *paths]]
    if name.startswith("Export-") or name in (
        "Set-Content",
        "Add-Content",
        "Out-File",
        "Tee-Object",
        "Start-Transcript",
    ):
        appends = name == "Add-Content" or "append" in bound or "noclobber" in bound
        return [["tee" if name == "Tee-Object" else "sponge", *["-a"] * appends, "--", *paths]]
    if name in ("Write-Output", "Write-Host"):
        return [["printf", "%s\\n", *bound.get("value", ()), *rest] if rest or "value" in bound else ["cat"]]
    if name in ("Invoke-WebRequest", "Invoke-RestMethod"):
        options = {"-o": "outfile", "-T": "infile", "--data-raw": "body", "-F": "form", "-H": "headers"}
        words = [word for option, key in options.items() for value in bound.get(key, ()) for word in (option, value)]
        return [["curl", *words, *bound.get("uri", ())]]
    if name == "Join-Path":
        below = "/".join([*bound.get("childpath", ()), *bound.get("additionalchildpath", ()), *rest])
        return [["printf", "%s\\n", *(f"{path}/{below}" for path in paths)]]
    if name == "Split-Path":
        return [["basename" if "leaf" in bound else "dirname", *paths]]
    return _placed(name, bound, paths)


def _placed(name: str, bound: Bound, paths: list[str]) -> list[list[str]]:
    """The cmdlets that make a file, or put one somewhere else."""
    if name == "New-Item":
        kind = "".join(bound.get("itemtype") or bound.get("type", ())).lower()
        paths = [posixpath.join(path, *bound.get("name", [])[:1]) for path in paths or ["."]]
        if kind.startswith(("s", "j", "h")):
            return [["ln", "-sf", "--", *(bound.get("target") or bound.get("value", [])), *paths]]
        maker = "mkdir" if kind.startswith("d") else "sponge" if "force" in bound or "value" in bound else "touch"
        return [[maker, "--", *paths]]
    if name in ("Copy-Item", "Move-Item"):
        return [["cp" if name == "Copy-Item" else "mv", "--", *paths, *(bound["destination"] or ["."])]]
    if name == "Rename-Item":
        new = "".join(bound.get("newname") or [placeholder("$NewName")])
        return [["mv", "--", path, posixpath.join(posixpath.dirname(path), new)] for path in paths[:1]]
    if name == "Compress-Archive":
        return [["zip", *bound["destinationpath"], *paths]]
    return [["unzip", *paths, "-d", *(bound["destinationpath"] or ["."])]] if name == "Expand-Archive" else []


def for_method(owner: str, name: str, subject: list[str], arguments: list[list[str]]) -> list[Argument]:
    """The cmdlet that does what a .NET method does; empty when we know of none."""
    is_static = owner in ("io.file", "io.directory")
    if name == "delete" and (is_static or (not owner and arguments in ([], [["True"]]))):
        return [["Remove-Item"], *(arguments[:1] if owner else [subject]), *["-Recurse"] * (["True"] in arguments)]
    if name in ("deletefolder", "deletedirectory", "deletefile") and arguments:  # of FileSystemObject or VisualBasic
        recycles = "recyclebin" in str(arguments).lower()
        return [] if recycles else [["Remove-Item"], arguments[0], *["-Recurse"] * (name != "deletefile")]
    if is_static and name in _METHODS:
        return [[_METHODS[name]], *arguments[: 1 if name.startswith("read") else 2]]
    if name in ("downloadstring", "downloadfile", "uploadfile") and arguments:
        file: list[Argument] = ["-InFile" if name == "uploadfile" else "-OutFile", arguments[-1]]
        return [["Invoke-WebRequest"], arguments[0], *file * (len(arguments) > 1)]
    return [["Write-Host"], *arguments] if owner == "console" and name.startswith("write") else []
