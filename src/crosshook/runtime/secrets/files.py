"""Which files hold secrets, by their names. Give a path in lower case."""

from __future__ import annotations

import os

from crosshook.runtime.effects.shell.options import names
from crosshook.runtime.matching.globs import is_glob, matches
from crosshook.runtime.matching.spelling import on_disk

_HARMLESS_SUFFIXES = names(
    "example sample template tmpl tpl dist pub crt cer csr md rst py js mjs cjs ts tsx jsx go rs rb java php c h sh "
    "enc gpg age sops vault"
)
_TEMPLATES = names("example examples sample template tmpl tpl dist defaults schema")
_LIVE = names("prod production staging secret secrets local")
_BACKUPS = (".backup", ".bak", ".old", ".orig", ".save", ".copy", "-backup", "_backup", "~")
SECRET_ANYWHERE = names(
    ".env .netrc _netrc .git-credentials .pgpass .pypirc .vault-token .my.cnf .boto .s3cfg .databrickscfg"
)
_MAY_HOLD_A_KEY = ("secret", "credential", "account", "adminsdk")
_KEY_TYPES = ("id_rsa", "id_dsa", "id_ecdsa", "id_ed25519")
_PUBLIC_IN_SSH = ("config", "known_hosts", "authorized_keys", "allowed_signers")


def is_env_file(path: str) -> bool:
    name = path.rpartition("/")[2]
    words = name.replace("-", ".").replace("_", ".").split(".")
    if not _TEMPLATES.isdisjoint(words) or words[-1] in _HARMLESS_SUFFIXES:
        return False
    is_named = words[-1] == "env" and name.endswith(".env") and not _LIVE.isdisjoint(words)  # prod.env
    return name in (".env", ".dev.vars") or name.startswith((".env.", ".env-", ".env_")) or is_named


def is_template(name: str) -> bool:
    return not _TEMPLATES.isdisjoint(name.replace("-", ".").split("."))


def is_backup(path: str) -> bool:
    return original(path) != path


def original(path: str) -> str:
    """`id_rsa.bak.2` and `credentials~` hold what the file without that ending does."""
    folder, slash, name = path.rpartition("/")
    for mark in _BACKUPS:
        stem, found, rest = name.rpartition(mark)
        if found and stem and not rest[:1].isalpha() and rest.rpartition(".")[2] not in _HARMLESS_SUFFIXES:
            return folder + slash + stem
    return path


def has_secret_name(path: str) -> bool:
    folder, _, name = path.rpartition("/")
    stem, dot, suffix = name.rpartition(".")
    if name in SECRET_ANYWHERE or is_env_file(name):
        return True
    if dot and suffix in _HARMLESS_SUFFIXES:
        return False
    if is_glob(name) and name.strip("*") and any(matches(name, each) for each in (".env", ".env.local", "id_rsa")):
        return name.startswith((".", "id_")) or "env" in name
    if suffix in ("key", "ppk", "p12", "pfx", "pem") and dot:
        is_for_ssh = folder.endswith("/.ssh") or name.startswith(_KEY_TYPES)
        return "pub" not in stem and (suffix != "pem" or "key" in stem or "priv" in stem or is_for_ssh)
    if folder.endswith("/.ssh"):
        return not name.startswith(_PUBLIC_IN_SSH)
    if name.startswith("id_"):
        return name.startswith(_KEY_TYPES) or not dot
    return name.startswith("ssh_host_") and name.endswith("_key")


def is_for_secrets(path: str) -> bool:
    """Whether its name says that it holds nothing but settings, some of them secret."""
    name = path.rpartition("/")[2]
    is_named_so = name.partition(".")[0] in ("secret", "secrets", "credentials") and (
        _may_hold_a_key(name) or "." not in name
    )
    is_of_settings = is_named_so or name.endswith((".env", ".npmrc", ".envrc", ".tfvars"))
    return has_secret_name(original(path)) or (is_of_settings and not is_template(name))


def may_hold_secrets(path: str) -> bool:
    """By its name alone, in any case."""
    lowered = path.lower()
    name = lowered.rpartition("/")[2]
    return is_for_secrets(lowered) or (_may_hold_a_key(name) and not is_template(name))


def _may_hold_a_key(name: str) -> bool:
    is_data = name.endswith((".json", ".yaml", ".yml", ".toml")) and any(word in name for word in _MAY_HOLD_A_KEY)
    return is_data or name.endswith((".pem", ".npmrc", ".envrc", ".tfvars"))


def holds_key(path: str) -> bool:
    """A .pem may be a certificate, a key or both, and a project's .npmrc may hold a token. Only the text tells."""
    name = path.rpartition("/")[2].lower()
    if not _may_hold_a_key(name) or not os.path.isfile(on_disk(path)):
        return False
    try:
        with open(on_disk(path), encoding="utf-8", errors="replace") as file:
            text = file.read(1 << 16)
    except OSError:
        return False
    from crosshook.runtime.secrets.in_text import find

    return not is_template(name) and any(each.certain or name == ".npmrc" for each in find(text))
