"""Whether a value is a secret, or only stands where one would: a placeholder, a default, a reference or a path."""

from __future__ import annotations

from crosshook.runtime.effects.shell.options import names
from crosshook.runtime.secrets import REDACTED
from crosshook.runtime.secrets.labels import words_of

BRACKETS = frozenset("()[]{}<>")

_REFERENCES = ("${", "$(", "{{", "<", "%(", "op://", "vault:", "env:", "file:", "ENC[", "encrypted:", "arn:", REDACTED)
_MADE_UP = (
    "example", "placeholder", "redacted", "changeme", "change-me", "change_me", "xxxxx", "*****", "...", "…",
    "1234567", "abcdefg", "abc123", "0000000", "aaaaaaa", "deadbeef",
)  # fmt: skip
_TELLING_WORDS = names("your yours change replace insert paste todo tbd dummy fake mock sample xxx xxxx here invalid")
# What defaults and test values are made of.
_FILLERS = names(
    "a an the my some any not no is for in of only very super top long random strong secure insecure unsafe real new "
    "old test testing dev development local localhost demo default defaults ci prod production staging debug temp tmp "
    "secret secrets password passwd pass pw pwd p key keys token api auth access private jwt session client app db "
    "user username admin administrator root guest value string foo bar baz qux abc xyz sk true false none null nil "
    "yes on off enabled disabled required optional undefined unset empty supersecret supersecretkey mysecret "
    "mysecretkey secretkey mypassword mysecretpassword testpass testpassword testsecret rootpassword rootpass "
    "devpassword devpass postgres postgresql mysql mariadb redis mongo mongodb minio minioadmin rabbitmq elastic "
    "elasticsearch clickhouse wordpress keycloak airflow grafana neo j localstack ollama lm studio "
    "base encoded needed keyboard "
    "cat"
)


def is_reference(value: str) -> bool:
    name = value[1:]
    is_variable = value[:1] == "$" and name.isidentifier() and (name.isupper() or name.islower())
    return is_variable or value.startswith(_REFERENCES) or (value[:1] == value[-1:] == "%" and name[:-1].isidentifier())


def is_random(value: str) -> bool:
    """Whether it changes between digits, small letters and capitals as often as no name does."""
    kinds = "".join("9" if c.isdigit() else "a" if c.islower() else "A" if c.isupper() else " " for c in value[:200])
    changes = sum(map(kinds.count, ("9a", "9A", "a9", "A9", "aA")))
    if len(kinds) < 12:
        return False
    if "9" not in kinds:
        is_a_name = kinds.count("Aaaa") * 8 > len(kinds)
        return len(kinds) >= 16 and changes * 7 >= len(kinds) and kinds.count("A") * 3 > len(kinds) and not is_a_name
    with_digits = changes - kinds.count("aA")
    return changes >= max(4, len(kinds) // 7) and (with_digits >= 3 or kinds.count("A") * 3 > len(kinds))


def has_a_random_word(text: str, length: int = 20) -> bool:
    words = "".join(char if char.isalnum() else " " for char in text).split()
    return any(len(word) >= length and is_random(word) for word in words)


def is_made_up(value: str) -> bool:
    """A placeholder, or a default that everybody knows."""
    lowered = value.lower()
    if any(map(lowered.__contains__, _MADE_UP)) or len(set(lowered)) < 2:
        return True
    if has_a_random_word(value, 12):
        return False
    words = words_of("".join(" " if char.isdigit() else char for char in value))
    is_filler = all(word in _FILLERS for word in words) and sum(map(str.isdigit, value)) < 7
    return is_filler or not _TELLING_WORDS.isdisjoint(words)


def is_a_path(value: str) -> bool:
    """A key in base64 may start with a slash too."""
    starts_so = value.startswith(("/", "./", "../", "~/")) or value[1:3] in (":\\", ":/")
    return starts_so and not (is_random(value) and "." not in value and "-" not in value)


def is_plausible(value: str) -> bool:
    """For a value whose name or place says that it is a secret."""
    return len(value) >= 4 and not (is_reference(value) or is_a_path(value) or is_made_up(value))


def is_distinctive(value: str) -> bool:
    """Whether it would not turn up in other text by chance."""
    is_a_word = value.isalpha() and value[1:] in (value[1:].lower(), value[1:].upper())
    return len(value) >= (10 if is_a_word or value.isdigit() else 8)


def is_a_secret_address(address: str) -> bool:
    """Whether a password or a token stands in it. Some services put theirs in the path."""
    scheme, _, rest = address.partition("://")
    login = rest.partition("/")[0].rpartition("@")[0]
    if not scheme.endswith(("http", "https")):
        return ":" in login and not is_reference(login.partition(":")[2])
    has_login = (":" in login or is_random(login) or len(login) >= 32) and "${" not in login
    steps = rest.partition("/")[2].replace("?", "/").replace("=", "/").replace("&", "/").split("/")
    return has_login or any(len(step) >= 24 and is_random(step) and "." not in step for step in steps)


def is_chosen(value: str, shortest: int) -> bool:
    """A password that a person made. Without a digit or a sign, it could as well be a name in code."""
    is_marked = any(char.isdigit() or char in "!@#%^&*+" for char in value) and any(map(str.isalpha, value))
    is_plain = BRACKETS.isdisjoint(value) and " " not in value and "://" not in value and value[:1] not in "%$*"
    return len(value) >= shortest and is_plain and (is_marked or is_random(value)) and is_plausible(value)


def is_in_words(value: str) -> bool:
    """Such as `myapp_development`."""
    return all(word.isalpha() or word.isdigit() for word in words_of(value)) and not {*value} & {*"!@#%^&*+"}
