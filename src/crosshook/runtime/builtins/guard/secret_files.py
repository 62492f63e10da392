"""Which paths hold secrets, with the home folder's login stores and the team's own list."""

import os

from crosshook.runtime.builtins.guard.judge import Judge
from crosshook.runtime.effects.shell.options import names
from crosshook.runtime.matching.spelling import is_within, on_disk
from crosshook.runtime.secrets.files import has_secret_name, holds_key, original
from crosshook.runtime.secrets.logins import STORES, has_a_logins_name, is_of_a_store

_OF_THE_SYSTEM = names(
    "/etc/shadow /etc/shadow- /etc/gshadow /etc/master.passwd /etc/ssl/private /etc/kubernetes/admin.conf "
    "/etc/rancher/k3s/k3s.yaml /etc/rancher/rke2/rke2.yaml /var/run/secrets/kubernetes.io/serviceaccount/token"
)
_CERTIFICATE_WORDS = ("cert", "crt", "chain", "pub", "bundle", "csr", "root", "dhparam")
_STORE_ENDINGS = tuple("/" + store for store in STORES)
# Where Windows and macOS keep what Linux has in ~/.config, and the stores that go by another name there.
_SETTINGS_FOLDERS = ("/appdata/roaming/", "/appdata/local/", "/library/application support/")
_RENAMED = {"github cli": ".config/gh", "gnupg": ".gnupg"}


def is_secret(path: str, judge: Judge) -> bool:
    """Whether a path or a glob names a secret file, or a folder kept for them. Links and copies count."""
    spellings = judge.places.spellings(path) + judge.made_from.get(path, [])
    if is_listed(path, judge) or judge.places.is_in_the_undo_store(path):
        return True
    lowered = {name for each in spellings for name in (each.lower(), original(each.lower())) if ".pub." not in name}
    return any(has_secret_name(each) or _in_store(each, judge) for each in lowered) or holds_key(path)


def may_be_key(path: str) -> bool:
    """A .pem that cannot be looked into, and whose name does not say that it is a certificate."""
    name = path.rpartition("/")[2].lower()
    is_public = any(word in name for word in _CERTIFICATE_WORDS) or name.startswith("ca") or name.endswith("ca.pem")
    return name.endswith(".pem") and not is_public and not os.path.isfile(on_disk(path))


def is_secret_file(path: str, judge: Judge) -> bool:
    """By the usual names alone, and not a folder of such files."""
    lowered = path.lower()
    is_folder = _as_on_linux(lowered).endswith(_STORE_ENDINGS)
    return has_secret_name(lowered) or (not is_folder and "/." in _as_on_linux(lowered) and _in_store(lowered, judge))


def is_listed(path: str, judge: Judge) -> bool:
    """Whether the team's `secret_paths` names it."""
    if not judge.settings.path_lists["secret_paths"]:
        return False
    return judge.is_listed("secret_paths", judge.places.spellings(path) + judge.made_from.get(path, []))


def _as_on_linux(path: str) -> str:
    for folder in _SETTINGS_FOLDERS:
        home, found, below = path.partition(folder)
        tool, slash, rest = below.partition("/")
        if found and tool != "temp":
            return f"{home}/{_RENAMED.get(tool, f'.config/{tool}')}{slash}{rest}"
    return path


def _in_store(path: str, judge: Judge) -> bool:
    if not is_within(path, judge.places.root.lower()) or is_within(judge.home, judge.places.root):
        path = _as_on_linux(path)
    name = path.rpartition("/")[2]
    home = judge.home.lower()
    if path.startswith(("/home/", "/users/", "/root/")) and not is_within(path, home):  # another user's, or a server's
        home = "/".join(path.split("/")[: 2 if path[1] == "r" else 3])
    is_environment = path.startswith("/proc/") and name == "environ"
    if is_environment or path in _OF_THE_SYSTEM or path in (home + "/.npmrc", home + "/credentials"):
        return True
    in_project = is_within(path, judge.places.root.lower()) and judge.places.root != judge.home
    if "/." not in path or (in_project and "/.docker" in path and name != "config.json"):
        return False
    if path.endswith(_STORE_ENDINGS) or is_of_a_store(path):
        return True
    return not in_project and (path.startswith(home + "/.") or not path.startswith("/")) and has_a_logins_name(path)
