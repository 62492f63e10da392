"""A layout as bubblewrap's arguments."""

import errno
import os
import platform
import shutil
import struct
import subprocess
import sys
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from crosshook.commands.sandbox.mounts import IN_MEMORY, How, Mounts
from crosshook.runtime.errors import CrosshookError

_INSTALL = {"apt-get": "install", "dnf": "install", "zypper": "install", "pacman": "-S", "apk": "add"}
_MOST_FILES = 100  # it takes 9,000 arguments, and slows with each mount. The supervisor covers the rest
_DEVICES = ("kvm", "dri", "kfd", "nvidia*")
_APPARMOR = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
# Each kind of program that a processor runs, as seccomp knows it, and its numbers for ioctl.
_IOCTL: dict[str, dict[int, tuple[int, ...]]] = {
    "x86_64": {0xC000003E: (16, 0x40000202), 0x40000003: (54,)},
    "aarch64": {0xC00000B7: (29,), 0x40000028: (54,)},
}
_TIOCSTI, _TIOCLINUX = 0x5412, 0x541C


def fault(project: Path | None = None) -> str | None:
    """Why nothing can be confined on this machine, and how to mend that."""
    if sys.platform != "linux":
        route = "use WSL 2" if os.name == "nt" else "add a [sandbox] table to crosshook.toml and run: crosshook sync"
        return f"`run` needs Linux. For a sandbox here, {route}"
    found = program(project)
    if not found:
        manager = next((name for name in _INSTALL if shutil.which(name, path=os.defpath + ":/sbin")), "apt-get")
        return f"bubblewrap is not installed. To get it: sudo {manager} {_INSTALL[manager]} bubblewrap"
    command = [found, *_always(), "--perms", "0", "--tmpfs", "/dev/shm", sys.executable, "-ISc", ""]
    tried = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace")
    if not tried.returncode:
        return None
    if "--perms" in tried.stderr:
        mend = "It needs bubblewrap 0.5 or later"
    elif _APPARMOR.exists() and _APPARMOR.read_text().strip() == "1":
        mend = (
            "AppArmor needs a profile for it: sudo apt-get install apparmor-profiles && "
            "sudo apparmor_parser -r /usr/share/apparmor/extra-profiles/bwrap-userns-restrict"
        )
    else:
        mend = "It needs user namespaces: see sysctl user.max_user_namespaces, or in a container its seccomp profile"
    return f"the system refused bubblewrap ({' '.join(tried.stderr.split())}). {mend}"


def program(project: Path | None) -> str | None:
    """Never one that an earlier run could have put into the project."""
    folders = [each for each in os.get_exec_path() if os.path.isabs(each)]
    outside = [each for each in folders if not (project and Path(each).resolve().is_relative_to(project))]
    return shutil.which("bwrap", path=os.pathsep.join(outside))


def require(project: Path) -> str:
    if why := fault(project):
        raise CrosshookError(f"nothing was run, since {why}")
    return str(program(project))


def _always() -> list[str]:
    """A user namespace of its own also closes other processes' /proc/PID/root, so they need not be hidden."""
    words = ["--unshare-user", "--die-with-parent", "--cap-drop", "ALL", "--ro-bind", "/", "/", "--dev", "/dev"]
    for device in (str(path) for name in _DEVICES for path in Path("/dev").glob(name)):
        words += ["--dev-bind", device, device]
    words += ["--bind", "/proc", "/proc"]
    if os.getuid() == 0:
        words += ["--ro-bind", "/proc/sys", "/proc/sys", "--ro-bind-try", "/proc/sysrq-trigger", "/proc/sysrq-trigger"]
        # An agent's own sandbox needs these, and one whole /proc somewhere, though it be out of reach.
        words += ["--bind-try", "/proc/sys/user", "/proc/sys/user"]
        words += ["--cap-add", "CAP_SETFCAP", "--bind", "/proc", "/dev/shm/proc", "--tmpfs", "/dev/shm"]
    return words


def arguments(mounts: Mounts) -> Iterator[str]:
    yield from _always()
    covers, files = [], count()
    for path, (how, source) in sorted(mounts.items()):
        if (how, source) == IN_MEMORY:
            yield from ("--perms", "0700", "--tmpfs", str(path))
            continue
        if not os.path.exists(source or path):
            continue
        if source or not how.hides:
            yield from ("--bind" if how == How.OPEN else "--ro-bind", str(source or path), str(path))
        elif path.is_dir():  # it can be passed through, to what is shown below it
            is_passed = any(other.is_relative_to(path) and other != path for other in mounts)
            yield from ("--perms", "0111" if is_passed else "0", "--tmpfs", str(path))
            covers += ["--remount-ro", str(path)]
        elif next(files) < _MOST_FILES:
            yield from ("--ro-bind", os.devnull, str(path))
    yield from covers


def no_typing() -> bytes:
    """A seccomp filter. Without it, a script could type a command for the user's shell to run once we have ended."""
    load, if_equal, answer, allow, refuse = 0x20, 0x15, 0x06, 0x7FFF0000, 0x50000 | errno.EPERM
    steps = []
    for kind, numbers in _IOCTL.get(platform.machine(), {}).items():
        for number, request in ((number, each) for number in numbers for each in (_TIOCSTI, _TIOCLINUX)):
            for offset, value, to_the_end in ((4, kind, 5), (0, number, 3), (24, request, 1)):
                steps += [(load, 0, 0, offset), (if_equal, 0, to_the_end, value)]
            steps.append((answer, 0, 0, refuse))
    return b"".join(struct.pack("HBBI", *step) for step in (*steps, (answer, 0, 0, allow)))
