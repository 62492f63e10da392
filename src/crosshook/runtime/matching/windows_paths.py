"""The several ways in which Windows spells one file."""

from __future__ import annotations

import os
import sys

SHARES = "/unc/"  # the top folder that holds each server, in a portable path
_THIS_MACHINE = ("localhost", "127.0.0.1", "0--1.ipv6-literal.net")
_WHOLE_FILE = ("::$data", "::$index_allocation", ":$i30:$index_allocation")


def plainly(path: str) -> str:
    r"""With forward slashes; without `\\?\`, a name's last dots and spaces, or a way round through `\\localhost\C$`."""
    path = path.replace("\\", "/")
    if path[:4] in ("//?/", "//./", "/??/"):
        path = "/" + path[7:] if path[4:8].lower() == "unc/" else path[4:]
    if share := share_of(path):
        server, _, name = share[2:].partition("/")
        server, rest = server.lower(), path[len(share) :]
        is_own = server in (*_THIS_MACHINE, os.environ.get("COMPUTERNAME", "").lower()) and name[1:] == "$"
        server = "wsl.localhost" if server == "wsl$" else server
        path = f"{name[0].upper()}:{rest or '/'}" if is_own else f"//{server}/{name}{rest}"
    return "/".join(map(_name, path.split("/")))


def _name(part: str) -> str:
    part = next((part[: -len(ending)] for ending in _WHOLE_FILE if part.lower().endswith(ending)), part)
    return part.rstrip(". ") if part.rstrip(". ") and not part.endswith("*.") else part


def share_of(path: str) -> str:
    """`//server/share`, or nothing."""
    parts = path.split("/", 4)[:4]
    return "/".join(parts) if path.startswith("//") and len(parts) == 4 and all(parts[2:]) else ""


def is_in_use(server: str) -> bool:
    """Whether the project or the home folder lies on it. To look at any other would send it the user's login."""
    places = (sys.argv[0], os.getcwd(), os.path.expanduser("~"))
    spellings = (each for place in places for each in (os.path.abspath(place), os.path.realpath(place)))
    return any(plainly(each).startswith(f"//{server}/") for each in spellings)
