"""The secrets that only their place in a command gives away."""

from __future__ import annotations

import re

from crosshook.runtime.effects.shell.model import SimpleCommand, is_known
from crosshook.runtime.effects.shell.options import Options
from crosshook.runtime.effects.shell.walk import walk
from crosshook.runtime.secrets import REDACTED
from crosshook.runtime.secrets.labels import marks_an_argument

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

# Programs: their short options that take a password. With `login`, any program's -p does.
_SHORT = {
    name: options
    for programs, options in {
        "mongo mongosh mongodump mongorestore sshpass cqlsh az": "-p",
        "sqlcmd bcp zip unzip mosquitto_pub mosquitto_sub ipmitool": "-P",
        "redis-cli valkey-cli": "-a",
        "ldapsearch ldapadd ldapmodify ldapdelete ldapwhoami security": "-w",
        "ssh-keygen": "-N -P",
        "openssl": "-k",
    }.items()
    for name in programs.split()
}
_ATTACHED = ("mysql", "mariadb", "7z", "7za", "rar", "unrar")  # -pSECRET, where a lone -p prompts
_PAIRS = "-u -U -a -A --user --proxy-user --auth --creds --credentials --basic-auth"
_TAKE_PAIRS = ("curl", "wget", "http", "https", "xh", "lftp", "smbclient", "ab", "hey", "skopeo", "podman", "grpcurl")
_LOGINS = re.compile(
    r"(?:login|auth|secrets?|.*passwd|kinit|cryptsetup|--(?:with-token|.*(?:word|token)-stdin|passphrase-fd))$"
)
_SHORTEST = 4  # a shorter value is not looked for elsewhere in the text
# Programs: the words that make one of their commands store a secret.
_STORES = {
    **dict.fromkeys(
        ("gh", "gcloud", "fly", "flyctl", "doppler", "supabase", "wrangler", "infisical", "dotnet"), "secret"
    ),
    **dict.fromkeys(("vault", "bao"), "put patch write"),
    "aws": "put-parameter secret",
    "az": "secret appsettings",
    "glab": "variable",
    "heroku": "config:set",
}
_STORED = "--value --secret-string --secret-binary --body"


def placed_secrets(text: str, shell: str | None = None) -> tuple[str, list[str]]:
    """The command with those credentials taken out, and the credentials, which other text may repeat."""
    found = walk(text, None, {}, shell)
    values: dict[str, None] = {}
    spans: set[tuple[int, int, str]] = set()
    for command in found.commands[:200]:
        for value in [each for each in _values(command) if each and is_known(each)][:16]:
            values[value] = None
            spans.update((*span, value) for arg, span in zip(command.argv, command.spans) if arg.endswith(value))
    last = len(text)
    for start, end, value in sorted(spans, reverse=True):
        before, is_plain, after = text[start:end].rpartition(value)
        if end <= last and (is_plain or "$" not in after):  # quotes and escapes can break a value up
            text, last = text[:start] + (before + REDACTED + after if is_plain else REDACTED) + text[end:], start
    secrets = sorted(
        (each for each in values if len(each) >= _SHORTEST and each not in REDACTED), key=len, reverse=True
    )
    return without(text, secrets), secrets


def without(text: str, secrets: list[str]) -> str:
    for secret in secrets:
        text = (
            re.sub(rf"(?<![A-Za-z0-9]){re.escape(secret)}(?![A-Za-z0-9])", REDACTED, text) if secret in text else text
        )
    return text


def _is_secret(name: str, value: str) -> bool:
    is_plain = value.startswith(("-", "/", "./", "~/", "@", "env:", "file:")) or value.lower() in (
        "true",
        "false",
        "0",
        "1",
    )
    if name == "--key":  # as often a column or a file
        return len(value) >= 16 and value.isalnum()
    return len(name) < 80 and marks_an_argument(name) and not is_plain and not name.startswith("--no-")


def _values(command: SimpleCommand) -> Iterator[str]:
    name, args = command.name.lower(), command.args[:200]
    yield from (value for key, value in command.env.items() if _is_secret(key, value))
    for arg, following in zip(args, [*args[1:], ""]):
        key, equals, value = arg.partition("=")
        if equals and " " not in key and _is_secret(key, value):
            yield value
        elif arg[:1] == "-" and len(arg) > 3 and not equals and _is_secret(arg, following):
            yield following
        elif arg.startswith("-p") and name.startswith(_ATTACHED):
            yield arg[2:]
    short = _SHORT.get(name, "-p" if "login" in args[:3] else "")
    if name != "az" or "login" in args or "create" in args:
        yield from Options(args, short).values(*short.split())
    if name in _TAKE_PAIRS:
        yield from _of_request(name, args)
    yield from _by_position(name, args)
    yield from _stored(name, args)
    takes_input = any(_LOGINS.match(word) for word in (name, *args[:8])) or (name == "sudo" and "-S" in args[:3])
    if (takes_input or args[:2] == ["env", "add"]) and name not in ("cat", "tee", "git", "grep", "rg"):
        lines = (command.stdin.text or "").splitlines()
        yield from (line.partition(":")[2] if name == "chpasswd" else line.strip() for line in lines)


def _of_request(name: str, args: list[str]) -> Iterator[str]:
    options = Options(args, f"{_PAIRS} -H --header -b --cookie -d -o -X")
    pairs = [flag for flag in _PAIRS.split() if flag != "-A" or name == "ab"]
    for pair in options.values(*pairs):
        user, password = [*re.split("[:,%]", pair, maxsplit=1), ""][:2]
        yield password or (user if pair.endswith(":") else "")  # some services take a key as the user
    yield from (cookie for cookie in options.values("-b", "--cookie") if "=" in cookie)
    for header in options.values("-H", "--header") + (options.operands if name in ("http", "https", "xh") else []):
        key, _, value = header.partition(":")
        if _is_secret(key.strip(), ""):
            yield re.sub(r"(?i)^(?:bearer|basic|token) +", "", value.strip())


def _by_position(name: str, args: list[str]) -> list[str]:
    options = Options(args)
    words = options.operands
    if (name == "htpasswd" and options.has("-b")) or (name, *words[:1]) in (("vault", "login"), ("openssl", "passwd")):
        return [word for word in words[1:][-1:] if "=" not in word]
    if name == "convertto-securestring":
        return words[:1]
    if name == "sqlplus":
        return [word.partition("/")[2].partition("@")[0] for word in words[:1]]
    return words[words.index("AUTH") + 1 :][-1:] if name.endswith("-cli") and "AUTH" in words else []


def _stored(name: str, args: list[str]) -> Iterator[str]:
    """What is put into a store of secrets, under any name."""
    options = Options(args, f"{_STORED} --from-literal --name --type -n --namespace")
    yield from (each.partition("=")[2] for each in options.values("--from-literal"))
    words = options.operands[:4]
    if name in _STORES and any(part in word for word in words for part in _STORES[name].split()):
        yield from options.values(*_STORED.split())
        yield from (word.partition("=")[2] for word in options.operands if "=" in word and name != "aws")
