"""Finds the inner command of each program that `rare_wrappers` lists."""

from __future__ import annotations

from crosshook.runtime.effects.shell import tar_options
from crosshook.runtime.effects.shell.launching import Launch, script_from
from crosshook.runtime.effects.shell.model import SimpleCommand
from crosshook.runtime.effects.shell.options import Options, names
from crosshook.runtime.effects.shell.rare_wrappers import (
    BY_OPERANDS,
    BY_OPTION,
    REMOTE_SHELLS,
    TABLE,
    is_a_remote_shell,
)
from crosshook.runtime.effects.shell.wrapper_arguments import wrapped

_RTK_RUNS = ("proxy", "err", "test", "summary", "run")
_TMUX_RUNS = names(
    "new new-session neww new-window splitw split-window run run-shell respawnp respawn-pane respawnw respawn-window "
    "popup display-popup pipep pipe-pane"
)
_REMOTE = names(
    "vagrant adb mosh autossh ddev lxc incus multipass limactl devcontainer lando orb orbctl colima tsh plink pdsh pssh"
)


def launches(command: SimpleCommand) -> list[Launch]:
    key = is_a_remote_shell(command)
    found = _remotely(REMOTE_SHELLS[key], command.args) if key else _launches(command.name, command)
    for launch in found:
        launch.remote = bool(key) or command.name in _REMOTE
    return found


def _remotely(options: str, args: list[str]) -> list[Launch]:
    given = Options(args, options + " -m")
    if given.value("-m") not in (None, "shell", "command", "raw"):  # another module of Ansible's
        return []
    rest = [] if given.after_dashes is None else Options(given.operands[given.after_dashes :], stop=True).operands
    return [Launch([], line) for line in (*given.values(*options.split()), " ".join(rest)) if line]


def _launches(name: str, command: SimpleCommand) -> list[Launch]:
    args = command.args
    if name == "minikube" and args[:1] == ["kubectl"]:
        return [Launch([arg for arg in args if arg != "--"])]
    if name == "rtk":
        return _rtk(Options(args, stop=True).operands)
    if name in TABLE:
        return wrapped(name, command, TABLE)
    if name in ("at", "batch"):
        return list(filter(None, [script_from(command.stdin, [])]))
    if name == "nix" and "run" in args[:-1] and {"-c", "--command"}.isdisjoint(args):
        words = Options(args[args.index("run") + 1 :]).operands
        package = "".join(words[:1]).partition("#")[2]  # its program mostly has that name
        return [Launch([package, *words[1:]])] if package else []
    if name in ("nix", "bwrap"):
        marks = ("--",) if name == "bwrap" else ("-c", "--command")
        return [Launch(args[at + 1 :]) for at, arg in enumerate(args[:-1]) if arg in marks][:1]
    if name == "tar":
        return [Launch([], line) for line in _tar_lines(args)]
    if name == "socat":
        addresses = (arg.partition(":") for arg in args)
        return [Launch([], rest.partition(",")[0]) for kind, _, rest in addresses if kind.upper() in ("EXEC", "SYSTEM")]
    if name == "tmux":
        return [Launch([], line) for line in _tmux_lines(args) if line]
    if name in BY_OPERANDS:
        lead, valued = BY_OPERANDS[name]
        words = Options(args, valued, stop=True).operands
        is_meant = len(words) > len(lead) and all(each in ("", word) for each, word in zip(lead, words))
        return [Launch([], " ".join(word for word in words[len(lead) :] if word != "--"))] if is_meant else []
    return _named_by_option(name, args)


def _tar_lines(args: list[str]) -> list[str]:
    options = Options(tar_options.with_dashes(args), tar_options.VALUED)
    actions = (each.removeprefix("exec=") for each in options.values("--checkpoint-action") if each[:5] == "exec=")
    return [*options.values(*tar_options.RUNS.split()), *actions]


def _rtk(words: list[str]) -> list[Launch]:
    """Most of its subcommands are named for the program that they run."""
    if words[:1] in (["read"], ["smart"], ["json"], ["log"]):
        return [Launch(["cat", *words[1:]])]
    if "".join(words[:1]) in _RTK_RUNS:
        words = Options(words[1:], stop=True).operands
        return [Launch([], words[0]) if len(words) == 1 else Launch(words)] if words else []
    return [Launch(words)] if words else []


def _named_by_option(name: str, args: list[str]) -> list[Launch]:
    if name == "script":  # BSD's takes the command after its file
        words = Options(args, "-c --command -t -T -O -I -B -E -m", stop=True)
        if len(words.operands) > 1 and not words.has("-c", "--command") and words.operands[1][:1] != "-":
            return [Launch(words.operands[1:])]
    option = BY_OPTION.get(name, "")
    options = Options(args, f"{option} -n --names -r --runs -w --warmup" if name != "script" else option)
    lines = options.values(*option.split())
    if name in ("hyperfine", "concurrently") or (name == "sg" and not lines):
        lines += options.operands[name == "sg" :]
    return [Launch([], line) for line in lines]


def _tmux_lines(args: list[str]) -> list[str]:
    groups: list[list[str]] = [[]]
    options = Options(args, "-L -S -f -c", stop=True)
    for word in options.operands:
        groups += [[]] if word == ";" else []
        groups[-1] += [] if word == ";" else [word]
    lines = options.values("-c")
    for verb, *rest in filter(None, groups):
        if verb in _TMUX_RUNS:
            valued = "-s -n -t -c -e -x -y -F -l -p" + " -d -w -h -b -S -T" * verb.endswith("popup")
            lines.append(" ".join(Options(rest, valued, stop=True).operands))
        elif verb in ("send", "send-keys"):  # only a line that is entered runs, and keys need not be for a shell
            *keys, last = Options(rest, "-t -N", stop=True).operands or [""]
            text = "".join(" " if key == "Space" else key for key in keys)
            lines += [text] if last in ("Enter", "C-m") and not _is_prose(text) else []
    return lines


def _is_prose(text: str) -> bool:
    from crosshook.runtime.effects.shell.parser import parse

    return parse(text, 0)[1] is not None
