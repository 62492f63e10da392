"""What an agent's `sandbox.py` is given, and the parts that several of them share."""

import re
from pathlib import Path
from string import ascii_lowercase
from typing import Any, NamedTuple

from crosshook.editing import Claim, value_at
from crosshook.editing.claims import Item, Member

STATE, CODE = "~/.local/state/crosshook", "~/.cache/crosshook"


class Wanted(NamedTuple):
    """What an agent's own sandbox is to hold. Paths start at `~/` or `/`, or else at the project's root."""

    hidden: list[str]
    writable: list[str]
    kept: list[str]  # read-only, since hooks run outside the sandbox
    repairs: bool  # whether to open what ordinary work needs


def common_claims(file: Path, wanted: Wanted) -> list[Claim]:
    """The `sandbox` table that Claude Code and Droid share."""

    def listed(key: str, paths: list[str]) -> list[Claim]:
        spelt = (each if each.startswith(("~", "/")) else f"./{each}" for each in paths)
        return [Item(file, ("sandbox", "filesystem", key), each) for each in spelt]

    claims = [Member(file, ("sandbox", "enabled"), True), *listed("denyRead", [*key_patterns(), *wanted.hidden])]
    network: dict[str, Any] = {"allowLocalBinding": True, "allowAllUnixSockets": True} if wanted.repairs else {}
    claims += [Member(file, ("sandbox", "network", key), value) for key, value in network.items()]
    claims += [Item(file, ("sandbox", "network", "allowedDomains"), "*")] * wanted.repairs
    return claims + listed("allowWrite", wanted.writable) + listed("denyWrite", wanted.kept)


def key_patterns() -> list[str]:
    """Every file in ~/.ssh but `config`, `known_hosts` and `*.pub`, by how its name ends.

    These agents cannot make an exception within a hidden folder, and their globs have no negation.
    """

    def any_but(letters: str) -> str:  # in either case, since Claude Code knows no difference
        runs = [re.sub(r"(?<=.).+(?=.)", "-", each) for each in re.split(f"[{letters}]", ascii_lowercase)]
        return f"[0-9{''.join(runs)}{''.join(runs).upper()}._~-]"

    endings = [any_but("bgs"), any_but("u") + "b", any_but("p") + "ub", "[0-9a-zA-Z_-]pub"]
    endings += [any_but("i") + "g", any_but("f") + "ig", any_but("t") + "s", any_but("s") + "ts", any_but("o") + "sts"]
    return [f"~/.ssh/**/*{ending}" for ending in endings]


def is_enabled(settings: dict[str, Any]) -> bool:
    return value_at(settings, ["sandbox", "enabled"]) is True


def disabled_by(settings: dict[str, Any]) -> str | None:
    return "sandbox.enabled" if value_at(settings, ["sandbox", "enabled"]) is False else None
