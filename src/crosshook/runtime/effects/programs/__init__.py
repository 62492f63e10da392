"""What well-known programs do to files and addresses.

Each module has `accesses(command, survey)`, which yields `(action, argument)`: see `..arguments`. This one only says
which programs are known, so that a call loads no more than it needs.
"""

from crosshook.runtime.effects.shell.options import names

FRAMEWORKS = (
    "manage.py django-admin django rails rake artisan console prisma alembic flask sequelize sequelize-cli typeorm "
    "knex mikro-orm mix dotnet flyway liquibase diesel sqlx dbmate goose migrate atlas supabase heroku wp drush ace "
    "gradle gradlew mvn drizzle-kit payload convex pg_restore mongorestore"
)
PRINTERS = (
    "cat tac nl head tail less more most bat batcat view cut sort uniq strings xxd od hexdump hd base64 base32 basenc "
    "uuencode diff sdiff colordiff comm join paste column fold fmt rev pr expand iconv zcat json.tool pygmentize"
)
SEARCHERS = "grep egrep fgrep zgrep rg ag ack sed gsed awk gawk jq yq"
SENDERS = (
    "curl wget aria2c http https xh scp sftp rsync rclone aws gsutil gcloud az gh glab kubectl mail mailx mutt socat"
)
NETWORK = names(SENDERS + " nc ncat netcat ssh telnet sendmail")
INTERPRETERS = names("python node bun deno ruby perl php awk gawk")
RUNNERS = names("python node bun php ruby yarn pnpm npm sail symfony spring")
TOOLS = names(FRAMEWORKS + " rimraf prettier cdk serverless sls vercel netlify firebase wrangler")
MODULES = names("pip pipx crosshook json.tool base64 pytest ruff black isort mypy")
ARCHIVERS = names(
    "tar zip unzip 7z rar gzip gunzip pigz unpigz bzip2 bunzip2 pbzip2 xz unxz lzma unlzma lzip zstd unzstd lz4 brotli"
)
CHANGERS = (
    "rm rimraf del-cli unlink rmdir shred trash trash-put cp ditto mv ln install tee sponge dd touch truncate perl "
    "ruby patch apply_patch applypatch find chmod chown chattr vi vim nvim nano ed ex sd prettier "
    "eslint stylelint biome gofmt clang-format ruff black isort rustfmt"
)
OUTPUTTERS = names(
    "find go openssl pg_dump curl wget less cc gcc g++ clang clang++ rustc pandoc tree shuf gpg eslint time strace "
    "pip-compile ruff crosshook"
)
OUTPUT_STARTS = ("--ou", "--log", "--junit", "--result-file", "--report-file", "--basetemp")  # in any program
COPIERS = ("cp", "mv", "ln", "install")
PATCHERS = ("patch", "apply_patch", "applypatch")
READERS = names(f"{PRINTERS} {SEARCHERS} openssl gpg")
ACCESSORS = READERS | ARCHIVERS | names(f"{SENDERS} {CHANGERS} git")

# Everyday subcommands that name no file, and that no rule of the guard is about. They load nothing more.
EVERYDAY = {
    "git": names("status fetch pull rev-parse ls-files remote tag"),
    "npm": names("test ci install ls"),
    "pnpm": names("test install build lint"),
    "yarn": names("test install build lint"),
    "uv": names("run sync lock add"),
    "cargo": names("build check test clippy fmt run"),
}

_ALIASES = {"nodejs": "node", "py": "python", "pypy": "python", "tsx": "node", "ts-node": "node", "grm": "rm"}
_ALIASES.update(mawk="awk", nawk="awk", k="kubectl", oc="kubectl", srm="rm", gtar="tar")
_ALIASES.update({"7za": "7z", "7zr": "7z", "7zz": "7z"})


def program(name: str) -> str:
    """The name that the tables know a program by: python for python3.12, mkfs for mkfs.ext4."""
    if name.startswith("@"):
        return ""  # such names stand for what is no program
    if name.startswith(("mkfs.", "newfs_")):
        return name.replace("_", ".").partition(".")[0]
    if name.startswith(("python", "pypy", "pip", "php", "ruby", "perl")):
        name = name.rstrip("0123456789.")
    return _ALIASES.get(name, name)


def may_have_outputs(name: str, args: list[str]) -> bool:
    """Whether `acting_options` is worth loading."""
    return name in OUTPUTTERS or any(arg.startswith(OUTPUT_STARTS) for arg in args) or (name == "git" and "-o" in args)
