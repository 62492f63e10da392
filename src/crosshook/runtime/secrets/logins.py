"""Where programs keep their logins in a home folder. Give paths in lower case."""

from crosshook.runtime.effects.shell.options import names
from crosshook.runtime.matching.globs import matches_name
from crosshook.runtime.secrets.files import SECRET_ANYWHERE

# Folder: its files that hold logins. Searching or sending the folder counts as reading them.
STORES = {
    ".ssh": ("id_rsa", "id_ed25519"),
    ".aws": ("credentials",),
    ".aws/sso/cache": ("*",),
    ".aws/cli/cache": ("*",),
    ".kube": ("config",),
    ".docker": ("config.json",),
    ".gnupg": ("secring.gpg", "private-keys-v1.d"),
    ".gnupg/private-keys-v1.d": ("*",),
    ".config/gh": ("hosts.yml",),
    ".config/gcloud": ("credentials.db", "access_tokens.db", "application_default_credentials.json"),
    ".config/glab-cli": ("config.yml",),
    ".config/rclone": ("rclone.conf",),
    ".config/postgresql": ("pgpass.conf",),
    ".azure": ("accesstokens.json", "msal_token_cache.json", "msal_token_cache.bin"),
}
# What tools, agents among them, call their login store in a dot folder of the home.
_LOGIN_NAMES = names(
    "auth.json auth.v2.file auth.encrypted credentials credentials.json credentials.toml credentials.tfrc.json "
    ".credentials.json oauth_creds.json mcp-oauth-tokens.json secrets.yaml secrets.json tokens.json token auth.toml "
    ".terraformrc settings-security.xml"
)
_OTHER_LOGINS = (
    ".npmrc", ".cargo/credentials", ".cargo/credentials.toml", ".gem/credentials", ".cache/huggingface/token",
    ".terraform.d/credentials.tfrc.json", ".config/git/credentials", ".config/sops/age", ".password-store",
    ".local/share/keyrings", ".mozilla", ".config/google-chrome", ".config/chromium",
)  # fmt: skip


def usual_logins() -> list[str]:
    """From `~`. ssh's keys are not among them, since they may have any name."""
    of_stores = (f"{store}/{file}".removesuffix("/*") for store, files in STORES.items() for file in files)
    return sorted({f"~/{each}" for each in (*SECRET_ANYWHERE, *_OTHER_LOGINS, *of_stores) if each[:5] != ".ssh/"})


def is_of_a_store(path: str) -> bool:
    """A file of one of `STORES` that holds logins, wherever that folder lies."""
    folder, _, name = path.rpartition("/")
    held = (file for store, files in STORES.items() if folder.endswith("/" + store) for file in files)
    return any(file == "*" or matches_name(name, file) for file in held)


def has_a_logins_name(path: str) -> bool:
    """For a path in a dot folder of the home."""
    folder, _, name = path.rpartition("/")
    if folder.endswith("/credentials") or (folder.endswith("/github-copilot") and name in ("hosts.json", "apps.json")):
        return True
    return name in _LOGIN_NAMES and "/node_modules/" not in path and "/site-packages/" not in path
