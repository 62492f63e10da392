"""Which paths hold secrets, by name alone."""

from __future__ import annotations

from crosshook.runtime.builtins.guard.globs import is_glob, is_within, matches, matches_name
from crosshook.runtime.shell.options import names

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crosshook.runtime.builtins.guard.judge import Judge

_HARMLESS_SUFFIXES = names(
    "example sample template tmpl tpl dist pub crt cer csr md rst py js mjs cjs ts tsx jsx go rs rb java php c h sh"
)
_ANYWHERE = names(".env .netrc _netrc .git-credentials .pgpass .pypirc .vault-token .my.cnf")
_KEY_TYPES = ("id_rsa", "id_dsa", "id_ecdsa", "id_ed25519")
_PUBLIC_IN_SSH = ("config", "known_hosts", "authorized_keys", "allowed_signers")
# Folder: its files that hold logins. Searching or sending the folder counts as reading them.
_STORES = {
    ".ssh": ("id_rsa", "id_ed25519"),
    ".aws": ("credentials",),
    ".aws/sso/cache": ("*",),
    ".kube": ("config",),
    ".docker": ("config.json",),
    ".gnupg": ("secring.gpg", "private-keys-v1.d"),
    ".gnupg/private-keys-v1.d": ("*",),
    ".config/gh": ("hosts.yml",),
    ".config/gcloud": ("credentials.db", "access_tokens.db", "application_default_credentials.json"),
    ".azure": ("accesstokens.json", "msal_token_cache.json"),
}
# What tools, agents among them, call their login store in a dot folder of the home.
_LOGIN_NAMES = names(
    "auth.json auth.v2.file auth.encrypted credentials credentials.json credentials.toml credentials.tfrc.json "
    ".credentials.json oauth_creds.json mcp-oauth-tokens.json secrets.yaml secrets.json tokens.json token"
)


def is_secret(path: str, judge: Judge) -> bool:
    """Whether a path or a glob names a secret file, or a folder kept for them. Links and copies count."""
    spellings = judge.places.spellings(path) + judge.made_from.get(path, [])
    if judge.policy.secret_paths:
        from crosshook.runtime.builtins.guard.patterns import names_path

        if any(names_path(judge.policy.secret_paths, each, judge) for each in spellings):
            return True
    return any(has_secret_name(each.lower()) or _in_store(each.lower(), judge) for each in spellings)


def is_env_file(path: str) -> bool:
    name = path.rpartition("/")[2]
    return name == ".env" or (name.startswith(".env.") and name.rpartition(".")[2] not in _HARMLESS_SUFFIXES)


def has_secret_name(path: str) -> bool:
    folder, _, name = path.rpartition("/")
    stem, dot, suffix = name.rpartition(".")
    if name in _ANYWHERE or is_env_file(name):
        return True
    if dot and suffix in _HARMLESS_SUFFIXES:
        return False
    if is_glob(name) and name.strip("*") and any(matches(name, each) for each in (".env", ".env.local", "id_rsa")):
        return name.startswith((".", "id_")) or "env" in name
    if suffix in ("key", "ppk", "p12", "pfx", "pem") and dot:
        return "pub" not in stem and (suffix != "pem" or "key" in stem or "priv" in stem or folder.endswith("/.ssh"))
    if folder.endswith("/.ssh"):
        return not name.startswith(_PUBLIC_IN_SSH)
    if name.startswith("id_"):
        return name.startswith(_KEY_TYPES) or not dot
    return name.startswith("ssh_host_") and name.endswith("_key")


def _in_store(path: str, judge: Judge) -> bool:
    folder, _, name = path.rpartition("/")
    home = judge.home.lower()
    if path in ("/etc/shadow", home + "/.npmrc", home + "/credentials") or (
        path.startswith("/proc/") and name == "environ"
    ):
        return True
    in_project = is_within(path, judge.places.root.lower()) and judge.places.root != judge.home
    if "/." not in path or (in_project and "/.docker" in path and name != "config.json"):
        return False
    for store, files in _STORES.items():
        if path.endswith("/" + store):
            return True
        if folder.endswith("/" + store) and any(file == "*" or matches_name(name, file) for file in files):
            return True
    if in_project or not (path.startswith((home + "/.", "/root/.")) or not path.startswith("/")):
        return False
    if folder.endswith("/credentials") or (folder.endswith("/github-copilot") and name in ("hosts.json", "apps.json")):
        return True
    return name in _LOGIN_NAMES and "/node_modules/" not in path and "/site-packages/" not in path
