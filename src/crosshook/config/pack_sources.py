"""A pack's `source`: its parts, whether two spellings name one place, and how it is printed."""

import os
import posixpath
import re
from pathlib import Path

from crosshook.runtime.errors import CrosshookError

_URL = re.compile(
    r"(?P<scheme>[a-z][a-z0-9+.-]*)://([^/?#\\]*@)?(?P<host>\[[^]/]+\]|[^/:@?#\\]+)(:(?P<port>\d*))?(?P<path>/.*)?",
    re.I,
)
_SCP = re.compile(r"((?P<user>[^/:]*)@)?(?P<host>\[[^]/]+\]|[^/:@]+):(?!//)(?P<path>.*)")
_PORTS = {"https": "443", "http": "80", "git": "9418", "ssh": "22", "git+ssh": "22", "ssh+git": "22"}
_FORGES = ("github.com", "gitlab.com", "bitbucket.org")  # where neither the login nor letter case picks the repo
# The second form is a password with a bare "/" in it.
_LOGIN = re.compile(r"(?<=://)(?!git@[^@/\s]*/)([^/\s]*@|[^/\s:@\[]*:(?!\d*/)\S*?@(?![^/\s]*@))")
_QUERY = re.compile(r"(://[^\s?]*)\?[^\s'\"@,]*")


def is_remote(source: str) -> bool:
    return bool(re.match(r"[a-z][a-z0-9+.-]*://|[^/\\]{2,}:", source, re.I))


def split(source: str) -> tuple[str, str]:
    """The repo and the folder in it, which follows `//`."""
    scheme = re.match(r"[a-z][a-z0-9+.-]*:///?|//?|", source, re.I)
    start = scheme.end() if scheme else 0
    repo, _, folder = source[start:].partition("//")
    folder = posixpath.normpath(folder.strip("/") or ".")
    if folder.partition("/")[0] == "..":
        raise CrosshookError(f"the folder in {without_logins(source)} leaves the repo")
    return source[:start] + repo, "" if folder == "." else folder


def without_logins(text: str) -> str:
    """Takes out of each URL in the text the parts that may hold a credential."""
    return _QUERY.sub(r"\1", _LOGIN.sub("", text))


def address_of(source: str) -> str | None:
    """The same for the ssh and https spellings of a source, with or without `.git`. None for one on this machine."""
    repo, folder = split(source)
    if not is_remote(repo) or repo.startswith("file://"):
        return None
    if (url := _URL.fullmatch(repo)) and url["scheme"].lower() in _PORTS:
        host, path = url["host"].lower(), url["path"] or ""
        if url["port"] and url["port"] != _PORTS[url["scheme"].lower()]:
            host += f":{url['port']}"
    elif scp := _SCP.fullmatch(repo):
        host, path = scp["host"].lower(), scp["path"]
        if scp["user"] not in (None, "git") and host not in _FORGES and not path.startswith(("/", "~")):
            path = f"~{scp['user']}/{path}"  # it starts in that user's home
    else:
        return source
    path = (path.lower() if host in _FORGES else path).strip("/").removesuffix(".git").rstrip("/")
    return f"//{host}/{path}" + f"//{folder}" * bool(folder)


def folder_of(source: str, base: Path) -> Path:
    """Of a source on this machine. A relative one starts at `base`."""
    repo, folder = split(source)
    if repo.startswith("file://"):
        from urllib.request import url2pathname

        repo = url2pathname(repo.removeprefix("file://"))
    path = base / os.path.expanduser(repo)
    plain = path.parent / path.name.removesuffix(".git")
    are_two_repos = path.name not in (".git", plain.name) and os.path.isdir(path) and os.path.isdir(plain)
    return Path(os.path.realpath((path if are_two_repos else plain) / folder))


def place_of(source: str, base: Path) -> str | Path:
    """Equal for two sources that name the same pack."""
    return address_of(source) or folder_of(source, base)
