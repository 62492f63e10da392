"""The commands that print a secret from a store."""

from __future__ import annotations

from crosshook.runtime.effects.programs import program
from crosshook.runtime.effects.shell.model import SimpleCommand
from crosshook.runtime.effects.shell.options import Options

# Program: its commands, each as words that occur in that order, and then options of which one must be given.
LOGINS = {
    "gh": "auth token, auth status -t --show-token, auth git-credential get",
    "glab": "auth token, auth status -t --show-token, config get token",
    "aws": "configure export-credentials, configure get aws_secret_access_key, configure get aws_session_token, "
    "ecr get-login-password, ecr-public get-login-password, ecr get-authorization-token, sts get-session-token, "
    "sts assume-role, sts get-federation-token, sso get-role-credentials, eks get-token, "
    "codeartifact get-authorization-token, rds generate-db-auth-token",
    "gcloud": "print-access-token, print-identity-token",
    "az": "get-access-token",
    "kubectl": "config view --raw --flatten, create token",
    "oc": "whoami -t --show-token",
    "security": "find-generic-password -w -g, find-internet-password -w -g, dump-keychain -d",
    "heroku": "auth:token",
    "fly": "auth token",
    "flyctl": "auth token",
    "vault": "print token",
}
_VAULT = "kv get, read, token create, unwrap"
SECRETS = {
    "vault": _VAULT,
    "bao": _VAULT,
    "aws": "secretsmanager get-secret-value, secretsmanager batch-get-secret-value, iam create-access-key, "
    "ssm get-parameter --with-decryption, ssm get-parameters --with-decryption, kms decrypt, "
    "ssm get-parameters-by-path --with-decryption, ssm get-parameter-history --with-decryption",
    "gcloud": "secrets versions access, api-keys get-key-string",
    "az": "keyvault secret show, keys list, show-connection-string, credential show, credential reset, "
    "create-for-rbac, appsettings list, list-publishing-credentials",
    "heroku": "config, config:get, pg:credentials:url",
    "doppler": "secrets, secrets get, secrets download",
    "infisical": "secrets, secrets get, export",
    "op": "read, item get --reveal --format, document get, inject",
    "bw": "get password, get item, list items",
    "pass": "show",
    "gopass": "show",
    "secret-tool": "lookup, search",
    "sops": "decrypt, -d --decrypt",
    "ansible-vault": "view",
    "railway": "variables",
    "netlify": "env:get, env:list --plain --json",
    "rails": "credentials:show, credentials:fetch",
    "pulumi": "--show-secrets",
}
_VALUED = "-n --namespace --context -o --output --profile --region --project --query -a --app -f -l --out-file"
_SHOWING_NOTHING = ("--only-names", "--set", "--out-file", "--in-place", "--dry-run")
_EXACT = ("heroku config", "doppler secrets", "infisical secrets", "railway variables")  # more words set or delete
_OF_NO_VALUE = ("expire", "tenant", "subscription", "version", "arn", "name", "date", "attributes", "accesskeyid")


def prints(command: SimpleCommand, table: dict[str, str]) -> bool:
    name, options = program(command.name), Options(command.args, _VALUED)
    if name in ("kubectl", "oc") and table is SECRETS:
        return _shows_a_kubernetes_secret(options)
    query = (options.value("--query") or "").lower().rpartition(".")[2]
    if options.has(*_SHOWING_NOTHING) or (any(part in query for part in _OF_NO_VALUE) and "," not in query):
        return False
    if name in ("vault", "bao") and any(word.startswith(("metadata", "sys/", "auth/")) for word in options.operands):
        return False
    return any(_is(entry.split(), name, options) for entry in table.get(name, "").split(", ") if entry)


def _is(entry: list[str], name: str, options: Options) -> bool:
    words, flags = [w for w in entry if w[0] != "-"], [w for w in entry if w[0] == "-"]
    operands = options.operands
    starts = [0] if len(words) == 1 and name not in ("gcloud", "az") else range(len(operands) or 1)
    is_there = (
        operands == words
        if " ".join([name, *words]) in _EXACT
        else any(operands[at : at + len(words)] == words for at in starts)
    )
    return is_there and (not flags or options.has(*flags))


def _shows_a_kubernetes_secret(options: Options) -> bool:
    verb, kinds = [*options.operands, "", ""][:2]
    is_of_secrets = any(kind.partition("/")[0] in ("secret", "secrets") for kind in kinds.split(","))
    form = options.value("-o", "--output") or ""
    picks_data = "data" in form.replace("metadata", "") or options.has("--template")
    return verb == "get" and is_of_secrets and (form in ("yaml", "json") or picks_data)
