"""The processes above this one, which tell what a payload does not: which agent this is, and who started it."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crosshook.runtime.codec.dialect import Dialect

_MAX_DEPTH = 64


def ancestors() -> list[tuple[int, list[str]]]:
    """Each one's id and arguments, the nearest first. Empty where the system does not say."""
    table = None if os.path.exists("/proc/self/stat") else _from_ps()
    found: list[tuple[int, list[str]]] = []
    pid = os.getppid()
    while pid > 1 and len(found) < _MAX_DEPTH:
        try:
            parent, argv = _from_proc(pid) if table is None else table[pid]
        except (OSError, LookupError, ValueError):
            break
        found.append((pid, argv))
        pid = parent
    return found


def agent_process(agent: str) -> tuple[int, list[str]] | None:
    """The nearest one that is named after the agent, and its own arguments."""
    name = agent.partition("_")[0]
    for pid, argv in ancestors():
        words = [index for index, word in enumerate(argv) if not word.startswith("-")][
            :2
        ]  # perhaps `node` and a script
        named = [index for index in words if is_named(argv[index], name)]
        if named:
            return pid, argv[named[-1] + 1 :]
    return None


def is_started_by(pid: int, agent: str) -> bool:
    """Whether the process that we serve is not that agent itself, and was started below it."""
    own = agent_process(agent) if agent else None
    return (own is None or own[0] != pid) and any(each == pid for each, _ in ancestors())


def is_attended(spoken: Dialect) -> bool:
    """Whether the agent surely shows its interface in a terminal. Only Linux says enough, so elsewhere it is no."""
    signs, process = spoken.data["asks_at_a_terminal"], agent_process(spoken.agent)
    if process is None:
        return False
    pid, arguments = process
    try:
        streams = [os.readlink(f"/proc/{pid}/fd/{number}") for number in (0, 1)]
        with open(f"/proc/{pid}/environ", "rb") as file:
            variables = os.fsdecode(file.read()).split("\0")
    except OSError:
        return False
    on_a_terminal = all(stream.startswith(("/dev/pts/", "/dev/tty")) for stream in streams)
    return on_a_terminal and not set(signs["unless"]).intersection(variables) and _only(arguments, signs["flags"])


def _only(arguments: list[str], flags: dict[str, int]) -> bool:
    """Whether all arguments are these flags, each with that many values. Any other may mean a run with no interface."""
    index = 0
    while index < len(arguments):
        flag, joined, _ = arguments[index].partition("=")
        if flag not in flags:
            return False
        takes_the_next = flags[flag] and not joined and not "".join(arguments[index + 1 : index + 2]).startswith("-")
        index += 2 if takes_the_next else 1
    return True


def is_named(word: str, name: str) -> bool:
    stem = os.path.basename(word).lower().partition(".")[0]
    return " " not in stem and (stem == name or stem.startswith(f"{name}-"))


def _from_proc(pid: int) -> tuple[int, list[str]]:
    with open(f"/proc/{pid}/stat", "rb") as stat, open(f"/proc/{pid}/cmdline", "rb") as cmdline:
        return int(stat.read().rpartition(b")")[2].split()[1]), os.fsdecode(cmdline.read()).rstrip("\0").split("\0")


def _from_ps() -> dict[int, tuple[int, list[str]]]:
    if os.name != "posix":
        return {}
    from crosshook.runtime.launcher.process import run_shell

    rows = (line.split() for line in run_shell("/bin/ps -A -ww -o pid= -o ppid= -o args=", 2)[1].splitlines())
    return {int(row[0]): (int(row[1]), row[2:]) for row in rows if row[1:] and row[0].isdigit() and row[1].isdigit()}
