"""cmd's own commands and Windows's programs, each as a wrapper of the POSIX command that does the same."""

from __future__ import annotations

import posixpath
import re

from crosshook.runtime.effects.shell.launching import Launch
from crosshook.runtime.effects.shell.model import SimpleCommand, program_name, windows_path
from crosshook.runtime.effects.shell.scope import Scope
from crosshook.runtime.effects.shell.walker import Walker

_SWITCHES = re.compile(r"/?(?:/(?:-?[a-z?]|mir|mov|move|purge|mt|np|nfl|ndl|njh|njs|xd|xf|fs|ad)(?::[^/]*)?)+", re.I)
_LIKE = {
    **dict.fromkeys(("cd", "chdir"), "cd"),
    **dict.fromkeys(("copy", "xcopy"), "cp"),
    **dict.fromkeys(("type", "more"), "cat"),
    "pushd": "pushd",
    "move": "mv",
    "dir": "ls",
    "findstr": "grep",
}
_ADMINISTRATION = ("reg", "icacls", "takeown", "certutil", "forfiles")


def split(line: str) -> list[str]:
    """A command line's words, as a Windows program reads them."""
    return [word.replace('"', "") for word in re.findall(r'(?:"[^"]*"?|[^\s"])+', line)]


def run(argv: list[str], scope: Scope, walker: Walker) -> SimpleCommand:
    name = program_name(argv[0], windows=True).removesuffix(".com")
    meant = meaning(name, argv[1:], scope.cwd)
    if meant is None:
        return walker.in_each_form(argv, {}, scope, [])[0]
    return walker.command(argv, {}, scope, [], (name.upper(), meant))


def meaning(name: str, args: list[str], cwd: str) -> list[Launch] | None:
    """None for a program that is not one of these."""
    switches = {each for arg in args if _SWITCHES.fullmatch(arg) for each in arg.lower().split("/")}
    paths = [windows_path(arg, cwd) for arg in args if not _SWITCHES.fullmatch(arg)]
    paths = [path.removesuffix(".*") if path.endswith("*.*") else path for path in paths]
    if name in _LIKE:
        patterns = [each for each in switches if each.startswith("c:")] if name == "findstr" else []
        commands = [[_LIKE[name], "--", *patterns[:1], *paths]] if paths or _LIKE[name] != "cd" else []
    elif name in ("rd", "rmdir"):
        commands = [["rm", "-r", "--", *paths] if "s" in switches else ["rmdir", "--", *paths]]
    elif name in ("del", "erase"):
        commands = [_deletion(path, "s" in switches) for path in paths]
    elif name in ("ren", "rename") and len(paths) == 2:
        commands = [["mv", "--", paths[0], posixpath.join(posixpath.dirname(paths[0]), paths[1])]]
    elif name == "robocopy" and len(paths) > 1:
        options = ["--delete"] * bool(switches & {"mir", "purge"}) + ["-n"] * ("l" in switches)
        commands = [["rsync", *options, "--", paths[0] + "/", paths[1] + "/"]]
    elif name == "format" and any(arg[1:] in (":", ":\\") for arg in args):
        commands = [["mkfs", "/dev/disk"]]
    elif name in _ADMINISTRATION:
        commands = _administered(name, [arg.lower() for arg in args], args, cwd)
    else:
        return None
    return [] if "?" in switches else [Launch(argv, same_shell=argv[0] in ("cd", "pushd")) for argv in commands]


def _administered(name: str, words: list[str], args: list[str], cwd: str) -> list[list[str]]:
    def after(switch: str) -> list[str]:
        return [windows_path(arg, cwd) for word, arg in zip(words, args[1:]) if word == switch][:1]

    if name == "reg":  # a whole key, not one of its values
        is_tree = words[:1] == ["delete"] and not {"/v", "/ve"} & set(words)
        return [["rm", "-r", "--", "/" + key] for key in after("delete") if is_tree]
    if name == "certutil":
        return [["cat", "--", *after("-encode"), *after("-dump")]] if "con" in words or "-dump" in words else []
    if name == "forfiles":
        deletes = re.search(r"\b(del|erase|rd|rmdir)\b", " ".join(words))
        return [["find", *(after("/p") or ["."]), "-name", *(after("/m") or ["*"]), "-delete"]] if deletes else []
    if name == "takeown":
        return [["chown", "-R", "--", "user", *after("/f")]] if "/r" in words else []
    changes = any(word.startswith(("/grant", "/deny", "/remove", "/reset", "/setowner")) for word in words)
    return [["chown", "-R", "--", "user", windows_path(args[0], cwd)]] if changes and "/t" in words else []


def _deletion(path: str, below: bool) -> list[str]:
    """With /s, a name counts in every folder below, and a folder loses every file."""
    folder, name = posixpath.split(path)
    if not below:
        return ["rm", "--", path]
    return ["find", folder or ".", "-name", name, "-delete"] if "." in name.strip(".") else ["rm", "-r", "--", path]
