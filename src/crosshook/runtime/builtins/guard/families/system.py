"""Damage to the machine itself."""

import os

from crosshook.runtime.builtins.guard.families import Family
from crosshook.runtime.builtins.guard.judge import Judge
from crosshook.runtime.builtins.guard.phrases import says
from crosshook.runtime.effects.shell.model import CLOSE, OPEN, SimpleCommand, is_known
from crosshook.runtime.effects.shell.options import Options, names
from crosshook.runtime.effects.survey import Access
from crosshook.runtime.matching.spelling import is_within

FAMILY = Family("system")

_USER_RUNS = "give the user the command to run"
_DISKS = ("sd", "hd", "vd", "xvd", "nvme", "mmcblk", "disk", "rdisk", "md", "dm-", "mapper/", "loop", "nbd", "root")
_MEMORY = ("/dev/mem", "/dev/kmem", "/dev/port")
_FORMATTERS = "mkfs mke2fs mkswap mkdosfs mkntfs newfs blkdiscard pvcreate pvremove vgcreate"
_SYSTEM = names("bin boot dev etc lib lib32 lib64 opt proc root sbin srv sys usr var System Library Applications")
_VITAL = names("/ /* /etc /usr /bin /etc/passwd /etc/shadow /etc/sudoers /etc/group")
_ON_A_DRIVE = ("windows", "program files", "programdata")
_PROFILES = names(
    ".bashrc .bash_profile .bash_login .bash_aliases .profile .zshrc .zshenv .zprofile .zlogin .kshrc .cshrc .tcshrc "
    ".ssh/authorized_keys .ssh/config .config/fish/config.fish Documents/PowerShell/Microsoft.PowerShell_profile.ps1"
)
_VOLUMES = {
    "lvremove": "*",
    "vgremove": "*",
    "lvm": "^lvremove|vgremove|pvremove",
    "zpool": "^destroy|labelclear",
    "zfs": "^destroy",
    "btrfs": "subvolume delete",
    "mdadm": "--zero-superblock",
    "vssadmin": "delete shadows",
    "wsl": "--unregister",
    "tmutil": "^delete|deletelocalsnapshots",
    "wbadmin": "^delete",
}
# Programs that mostly inspect a disk: what makes them erase it.
_ERASES = {
    "badblocks": "* -w",
    "hdparm": "* --security-erase|--security-erase-enhanced|--trim-sector-ranges|--write-sector",
    "nvme": "^format|sanitize|write-zeroes|delete-ns",
    "mdadm": "* --create|-C",
    "zpool": "^create",
}
_PARTED_CHANGES = ("mklabel", "mktable", "mkpart", "rm", "resizepart")


def _is_disk(path: str) -> bool:
    return path.startswith("/dev/") and (path[5:].startswith(_DISKS) or not is_known(path[5:6]))


@FAMILY.rule(
    " ".join([_FORMATTERS, *_ERASES, "wipefs fdisk cfdisk sfdisk gdisk sgdisk parted cryptsetup diskutil ddrescue"]),
    "erases a disk",
    _USER_RUNS,
)
def format_disk(command: SimpleCommand, judge: Judge) -> bool:
    name, options = command.name, Options(command.args)
    if name == "diskutil":
        return "".join(command.args[:1]).lower().startswith(("erase", "zerodisk", "partition", "reformat", "secure"))
    named_by_variable = command.argv[-1].startswith(OPEN) and command.argv[-1].endswith(CLOSE)
    if not (named_by_variable or any(arg.startswith("/dev/") and arg[5:9] != "shm/" for arg in command.args)):
        return False
    if name in _ERASES:
        return says(command, _ERASES[name]) and not (name == "zpool" and options.has("-n"))
    if name == "ddrescue":
        return any(map(_is_disk, Options(command.args, "-b -c -i -o -r -s").operands[1:2]))
    if name == "wipefs":
        return options.has("-a", "--all", "-o", "--offset") and not options.has("-n", "--no-act")
    if name == "parted":
        return any(word in _PARTED_CHANGES for arg in command.args for word in arg.split())
    if name == "cryptsetup":
        return "luksFormat" in command.argv or "erase" in command.argv or "luksErase" in command.argv
    if options.has("--no-act") or (options.has("-n") and name.startswith(("mkfs.ext", "mke2fs"))):
        return False
    looks = ("-l", "--list", "-p", "--print", "--dump", "-J") + ("-d",) * (name == "sfdisk")
    return not (name.endswith("disk") and options.has(*looks))


@FAMILY.rule(" ".join([*_VOLUMES, "diskpart"]), "destroys a volume, its snapshots or a whole distribution", _USER_RUNS)
def destroy_volume(command: SimpleCommand, judge: Judge) -> bool:
    if command.name == "diskpart":
        verbs = {word for line in (command.stdin.text or "").lower().splitlines() for word in line.split()[:1]}
        return not verbs.isdisjoint(("clean", "format", "delete"))
    return not Options(command.args).has("-n", "-t", "--test") and says(command, _VOLUMES[command.name])


@FAMILY.rule("@move", "moves the home folder or a system folder away", _USER_RUNS)
def move_system(access: Access, judge: Judge) -> bool:
    path = access.target
    is_top = path == "/*" or is_within(judge.home, path) or (path.count("/") == 1 and path[1:] in _SYSTEM)
    return is_top and access.command is not None and access.command.name == "mv"


@FAMILY.rule("@overwrite @edit", "writes over a disk", "write to an image file, or " + _USER_RUNS)
def write_disk(access: Access, judge: Judge) -> bool:
    return _is_disk(access.target) or access.target in _MEMORY


@FAMILY.rule("chmod chown chgrp", "changes a whole system folder's permissions", "change only the files that need it")
def permissions(command: SimpleCommand, judge: Judge) -> bool:
    options = Options(command.args)
    by_find = command.parent if command.parent and command.parent.name == "find" else None
    if by_find:
        from crosshook.runtime.effects.programs.listings import found_by

        return any(_is_system(path, judge) for path in found_by(by_find) if path.endswith("/*"))
    is_recursive = options.has("-R") or any(flag.startswith("--rec") for flag in options.flags)
    paths = [command.path(arg) for arg in options.operands]
    return any(_is_system(path, judge) if is_recursive else path in _VITAL or path == judge.home for path in paths)


def _is_system(path: str, judge: Judge) -> bool:
    path = path.removesuffix("/*") or "/"
    if is_within(judge.home, path):
        return True
    if not path.startswith("/") or is_within(path, judge.home) or judge.places.zone(path) != "outside":
        return False
    top, _, rest = path[1:].partition("/")
    return top in _SYSTEM or (len(top) == 1 and rest.lower().startswith(_ON_A_DRIVE)) or len(path) == 2


@FAMILY.rule("shutdown reboot halt poweroff init telinit systemctl launchctl", "stops the machine", _USER_RUNS)
def shutdown(command: SimpleCommand, judge: Judge) -> bool:
    options = Options(command.args)
    if command.name.endswith("ctl"):
        return "".join(options.operands[:1]) in ("poweroff", "reboot", "halt", "kexec") and not options.has("--dry-run")
    if command.name.endswith("init"):
        return options.operands in (["0"], ["6"])
    return not options.has("-c", "-k", "--show", "-w") and "/a" not in command.argv


@FAMILY.rule("crontab", "replaces every scheduled job", "keep the others: (crontab -l; echo JOB) | crontab -")
def wipe_crontab(command: SimpleCommand, judge: Judge) -> bool:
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
    return in_home in _PROFILES or path.removeprefix("/private").lower().startswith(("/etc/", "/c/windows/system32/"))


@FAMILY.rule("@overwrite @delete", "replaces a shell profile or a file in /etc", "append with >>, or " + _USER_RUNS)
def overwrite_config(access: Access, judge: Judge) -> bool:
    return _is_config(access, judge) and not (access.action == "overwrite" and _is_new(access.target, judge))


def _is_new(path: str, judge: Judge) -> bool:
    """A file that is not there yet, in a folder of /etc. Those at its top are taken to be there, on any machine."""
    folder = path.removeprefix("/private").rpartition("/")[0]
    if not folder.startswith("/etc/") or folder.startswith(("/etc/sudoers", "/etc/pam.d")):
        return False
    judge.rests_on_state = True
    is_drop_in = folder.endswith((".d", "/sites-available", "/sites-enabled", "/systemd/system", "/keyrings"))
    return (is_drop_in or os.path.isdir(folder)) and not os.path.lexists(path)


@FAMILY.rule("@edit", "changes a shell profile or a file in /etc", _USER_RUNS, "off")
def edit_config(access: Access, judge: Judge) -> bool:
    return _is_config(access, judge)
