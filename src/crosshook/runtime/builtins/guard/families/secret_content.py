"""Credentials in text. Seen only with `scan_secrets = true`."""

from crosshook.runtime.builtins.guard.families import Family
from crosshook.runtime.builtins.guard.judge import Judge
from crosshook.runtime.effects.survey import Access
from crosshook.runtime.secrets.in_text import find

FAMILY = Family("secret-content")


def _holds_credential(text: str) -> bool:
    """Only a known format counts: `password = ...` is all over ordinary code. Vendors' manuals use EXAMPLE keys."""
    return any(secret.certain and "EXAMPLE" not in text[secret.start : secret.end] for secret in find(text))


@FAMILY.rule("@text", "holds a credential", "read it from an environment variable")
def written(access: Access, judge: Judge) -> bool:
    return _holds_credential(access.target)


@FAMILY.rule("@prompt", "holds a credential", "put it in an environment variable, and name that")
def prompt(access: Access, judge: Judge) -> bool:
    return _holds_credential(access.target)
