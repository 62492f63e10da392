"""Damage to the machine itself."""

from __future__ import annotations

from crosshook.runtime.builtins.guard.globs import is_within
from crosshook.runtime.builtins.guard.rule import Family
from crosshook.runtime.shell.options import Options, names
from crosshook.runtime.shell.unknown import CLOSE, OPEN, is_known

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crosshook.runtime.builtins.guard.judge import Judge
    from crosshook.runtime.builtins.guard.rule import Access
    from crosshook.runtime.shell.model import Command

FAMILY = Family("system")

_USER_RUNS = "give the user the command to run"
_DISKS = ("sd", "hd", "vd", "xvd", "nvme", "mmcblk", "disk", "rdisk", "md", "dm-", "mapper/", "loop", "nbd", "root")
_FORMATTERS = "mkfs mke2fs mkswap mkdosfs mkntfs newfs blkdiscard pvcreate"
_SYSTEM = names("bin boot dev etc lib lib32 lib64 opt proc root sbin srv sys usr var System Library Applications")
_PROFILES = names(
    ".bashrc .bash_profile .bash_login .bash_aliases .profile .zshrc .zshenv .zprofile .zlogin .kshrc .cshrc .tcshrc "
    ".config/fish/config.fish"
)
_PARTED_CHANGES = ("mklabel", "mktable", "mkpart", "rm", "resizepart")


def _is_disk(path: str) -> bool:
    return path.startswith("/dev/") and (path[5:].startswith(_DISKS) or not is_known(path[5:6]))


@FAMILY.rule(_FORMATTERS + " wipefs fdisk sfdisk gdisk sgdisk parted cryptsetup diskutil", "erases a disk", _USER_RUNS)
def format_disk(command: Command, judge: Judge) -> bool:
    name, options = command.name, Options(command.args)
    if name == "diskutil":
        return "".join(command.args[:1]).lower().startswith(("erase", "zerodisk", "partition", "reformat", "secure"))
    named_by_variable = command.argv[-1].startswith(OPEN) and command.argv[-1].endswith(CLOSE)
    if not (named_by_variable or any(arg.startswith("/dev/") and arg[5:9] != "shm/" for arg in command.args)):
        return False
    if name == "wipefs":
        return options.has("-a", "--all", "-o", "--offset") and not options.has("-n", "--no-act")
    if name == "parted":
        return any(word in _PARTED_CHANGES for arg in command.args for word in arg.split())
    if name == "cryptsetup":
        return "luksFormat" in command.argv or "erase" in command.argv or "luksErase" in command.argv
    looks = ("-l", "--list", "-p", "--print", "--dump", "-J") + ("-d",) * (name == "sfdisk")
    return not (name.endswith("disk") and options.has(*looks))


@FAMILY.rule("@overwrite @edit", "writes over a disk", "write to an image file, or " + _USER_RUNS)
def write_disk(access: Access, judge: Judge) -> bool:
    return _is_disk(access.target)


@FAMILY.rule("chmod chown chgrp", "changes a whole system folder's permissions", "change only the files that need it")
def permissions(command: Command, judge: Judge) -> bool:
    options = Options(command.args)
    by_find = command.parent if command.parent and command.parent.name == "find" else None
    if by_find:
        from crosshook.runtime.builtins.guard.listings import found_by

        return any(_is_system(path, judge) for path in found_by(by_find) if path.endswith("/*"))
    return options.has("-R", "--recursive") and any(_is_system(command.path(arg), judge) for arg in options.operands)


def _is_system(path: str, judge: Judge) -> bool:
    path = path.removesuffix("/*") or "/"
    if is_within(judge.home, path):
        return True
    if not path.startswith("/") or is_within(path, judge.home) or judge.places.zone(path) != "outside":
        return False
    return path.split("/")[1] in _SYSTEM


@FAMILY.rule("shutdown reboot halt poweroff init telinit systemctl", "stops the machine", _USER_RUNS)
def shutdown(command: Command, judge: Judge) -> bool:
    options = Options(command.args)
    if command.name == "systemctl":
        return "".join(options.operands[:1]) in ("poweroff", "reboot", "halt", "kexec") and not options.has("--dry-run")
    if command.name.endswith("init"):
        return options.operands in (["0"], ["6"])
    return not options.has("-c", "-k", "--show", "-w")


@FAMILY.rule("crontab", "replaces every scheduled job", "keep the others: (crontab -l; echo JOB) | crontab -")
def wipe_crontab(command: Command, judge: Judge) -> bool:
    options = Options(command.args, "-u")
    if options.has("-r") or options.operands == ["/dev/null"]:
        return True
    if options.has("-l", "-e", "-T", "-V") or options.operands not in ([], ["-"]):
        return False
    return command.stdin.exact or command.stdin.path == "/dev/null"


def _is_config(access: Access, judge: Judge) -> bool:
    path = access.target
    if is_within(path, judge.places.root) and not is_within(judge.home, judge.places.root):
        return False
    in_home = path.removeprefix(judge.home + "/").removeprefix("/root/")
    return in_home in _PROFILES or path.removeprefix("/private").startswith("/etc/")


@FAMILY.rule("@overwrite @delete", "replaces a shell profile or a file in /etc", "append with >>, or " + _USER_RUNS)
def overwrite_config(access: Access, judge: Judge) -> bool:
    return _is_config(access, judge)


@FAMILY.rule("@edit", "changes a shell profile or a file in /etc", _USER_RUNS, "off")
def edit_config(access: Access, judge: Judge) -> bool:
    return _is_config(access, judge)
