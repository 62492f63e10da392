"""Which modules have rules for which program or access, so that a call loads only those.

To add a rule, write it in its family's module. Tests then tell you if a trigger is missing here, or its name from
the schema and the manual.
"""

from __future__ import annotations

from crosshook.runtime.shell.options import names
from crosshook.runtime.shell.wrappers import SHELLS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crosshook.runtime.builtins.guard.rule import Family

CHANGES = "@create @overwrite @edit @delete @delete-tree @move @link @disable @unpack"
SQL_CLIENTS = (
    "psql pgcli mysql mariadb mycli sqlite sqlite3 litecli duckdb clickhouse clickhouse-client sqlcmd cqlsh cockroach "
    "bq snowsql usql sqlplus turso wrangler trino"
)
FRAMEWORKS = (
    "manage.py django-admin django rails rake artisan console prisma alembic flask sequelize sequelize-cli typeorm "
    "knex mikro-orm mix dotnet flyway liquibase diesel sqlx dbmate goose migrate atlas supabase heroku wp drush ace "
    "gradle gradlew mvn"
)
CLOUDS = (
    "terraform tofu terragrunt pulumi cdk cdktf serverless sls sam sst gh glab aws gcloud gsutil az azd doctl hcloud "
    "linode-cli eksctl helm helmfile heroku fly flyctl vercel netlify railway firebase supabase wrangler turso neonctl "
    "bq pscale rclone s3cmd mc"
)
CONTAINERS = "docker docker-compose podman podman-compose nerdctl"
PRINTERS = (
    "cat tac nl head tail less more most bat batcat view cut sort uniq strings xxd od hexdump hd base64 base32 basenc "
    "uuencode diff sdiff colordiff comm join paste column fold fmt rev pr expand iconv zcat json.tool pygmentize"
)
SEARCHERS = "grep egrep fgrep zgrep rg ag ack sed gsed awk gawk jq yq"
SENDERS = "curl wget http https xh scp sftp rsync rclone aws gsutil gcloud az gh glab kubectl mail mailx mutt"
NETWORK = names(SENDERS + " nc ncat netcat socat ssh telnet sendmail")
INTERPRETERS = names("python node bun deno ruby perl php awk gawk")
RUNNERS = names("python node bun php ruby yarn pnpm npm sail symfony spring")
TOOLS = names(FRAMEWORKS + " rimraf prettier cdk serverless sls vercel netlify firebase wrangler")
MODULES = names("pip pipx crosshook json.tool base64")
ACCESSORS = names(
    f"{PRINTERS} {SEARCHERS} {SENDERS} rm rimraf del-cli unlink rmdir shred trash trash-put cp mv ln install tee "
    "sponge dd touch truncate perl ruby patch apply_patch applypatch git find chmod chown chattr tar zip unzip gzip "
    "openssl gpg vi vim nvim nano ed ex sd prettier"
)

TRIGGERS = {
    "analysis": "@unreadable",
    "delete": "@delete-tree",
    "find_xargs": "@delete-tree",
    "git_worktree": "git",
    "git_history": "git bfg git-filter-repo",
    "secret_read": "@read source . env printenv kubectl gh aws",
    "secret_send": "@send @send-environment " + " ".join(sorted(NETWORK)),
    "secret_content": "@text @prompt",
    "self_protection": CHANGES + " @call @agent crosshook pip pipx uv poetry pdm conda brew",
    "project_files": CHANGES,
    "database": f"@sql @drop {SQL_CLIENTS} {FRAMEWORKS} dropdb mysqladmin mariadb-admin redis-cli valkey-cli keydb-cli "
    "mongo mongosh npm pnpm yarn bun make just",
    "infrastructure": f"@fetch @destroy {CLOUDS} {CONTAINERS} kubectl oc npm pnpm yarn cargo twine uv poetry gem",
    "system": "@overwrite @edit @delete mkfs mke2fs mkswap mkdosfs mkntfs newfs wipefs blkdiscard fdisk sfdisk gdisk "
    "sgdisk parted cryptsetup pvcreate diskutil chmod chown chgrp shutdown reboot halt poweroff init telinit "
    "systemctl crontab",
    "download_run": "@computed source . su sudo ssh python node bun deno ruby perl php pwsh @run-download "
    + " ".join(sorted(SHELLS))
    + " curl wget",
}

# Everyday subcommands that no rule is about. They load no family at all.
EVERYDAY = {
    "git": names("status fetch pull rev-parse ls-files remote tag"),
    "npm": names("test ci install ls"),
    "pnpm": names("test install build lint"),
    "yarn": names("test install build lint"),
    "uv": names("run sync lock add"),
    "cargo": names("build check test clippy fmt run"),
}

_ALIASES = {"nodejs": "node", "py": "python", "pypy": "python", "tsx": "node", "ts-node": "node", "grm": "rm"}
_loaded: dict[str, list[Family]] = {}


def program(name: str) -> str:
    """The name that rules know a program by: python for python3.12, mkfs for mkfs.ext4."""
    if name.startswith("@"):
        return ""  # such triggers are the guard's own
    if name.startswith(("mkfs.", "newfs_")):
        return name.replace("_", ".").partition(".")[0]
    if name.startswith(("python", "pypy", "pip", "php", "ruby", "perl")):
        name = name.rstrip("0123456789.")
    return _ALIASES.get(name, name)


def load(module: str) -> Family:
    family: Family = __import__(f"{__name__}.{module}", fromlist=["FAMILY"]).FAMILY
    return family


def triggered_by(trigger: str) -> list[Family]:
    if trigger not in _loaded:
        _loaded[trigger] = [load(module) for module, triggers in TRIGGERS.items() if f" {trigger} " in f" {triggers} "]
    return _loaded[trigger]
