"""Destroying a database's contents."""

from __future__ import annotations

from crosshook.runtime.builtins.guard.families import Family
from crosshook.runtime.builtins.guard.judge import Judge
from crosshook.runtime.builtins.guard.phrases import says
from crosshook.runtime.effects.programs import FRAMEWORKS
from crosshook.runtime.effects.shell.model import SimpleCommand
from crosshook.runtime.effects.shell.options import Options
from crosshook.runtime.effects.survey import Access

FAMILY = Family("database")

SQL_CLIENTS = (
    "psql pgcli mysql mariadb mycli sqlite sqlite3 litecli duckdb clickhouse clickhouse-client sqlcmd cqlsh cockroach "
    "bq snowsql usql sqlplus turso wrangler trino aws gcloud"
)
_BACKUP = "ask the user, after a dump"
_RAILS = "db:drop*, db:reset*, db:purge*, db:migrate:reset, db:truncate_all, db:schema:load, db:seed:replant, VERSION=0"
_DJANGO = "flush, reset_db, reset_schema, migrate * zero"
_SEQUELIZE = "db:drop, db:migrate:undo:all"
_RESETS = {
    "manage.py": _DJANGO,
    "django-admin": _DJANGO,
    "django": _DJANGO,
    "rails": _RAILS,
    "rake": _RAILS,
    "artisan": "migrate:fresh, migrate:reset, migrate:refresh, db:wipe",
    "ace": "migration:fresh, migration:reset, migration:refresh, db:wipe, db:truncate",
    "console": "doctrine:database:drop, doctrine:schema:drop, d:d:d, doctrine:schema:update --force",
    "prisma": "migrate reset, db push --force-reset, db push --accept-data-loss",
    "drizzle-kit": "push* --force",
    "alembic": "downgrade base",
    "flask": "db downgrade base",
    "sequelize": _SEQUELIZE,
    "sequelize-cli": _SEQUELIZE,
    "typeorm": "schema:drop, schema:sync",
    "mikro-orm": "schema:drop, schema:fresh, migration:fresh",
    "knex": "migrate:rollback --all",
    "mix": "ecto.drop, ecto.reset, ecto.rollback --all",
    "dotnet": "database drop, database update 0",
    "flyway": "clean",
    "gradle": "flywayClean",
    "gradlew": "flywayClean",
    "mvn": "flyway:clean, liquibase:dropAll",
    "liquibase": "dropAll, drop-all",
    "diesel": "database reset, database drop, migration revert --all",
    "sqlx": "database reset, database drop, db reset, db drop",
    "dbmate": "drop",
    "goose": "reset, down-to 0",
    "migrate": "drop, down -all",
    "atlas": "schema clean, schema apply --auto-approve",
    "supabase": "db reset, stop --no-backup",
    "payload": "migrate:fresh, migrate:reset, migrate:refresh",
    "convex": "import --replace|--replace-all",
    "pg_restore": "--clean|-c -d|--dbname",
    "mongorestore": "--drop",
    "heroku": "pg:reset",
    "wp": "db reset, db drop, db clean",
    "drush": "sql-drop, sql:drop",
}
_OTHER_TASKS = ("-T", "-D", "generate", "g", "test", "startapp")  # what follows them is only a name
_FORCING = frozenset(("--force", "--force-reset", "--accept-data-loss"))
_TASK_RUNNERS = "npm pnpm yarn bun make just task turbo composer mise"
_DATA_WORDS = frozenset(("db", "database", "schema", "drizzle", "prisma", "migrate", "migration", "supabase"))
_WIPES = ("reset", "drop", "wipe", "nuke", "fresh", "truncate")
_BACKSLASH_QUOTES = ("mysql", "mariadb", "mycli")
_SQL_PROMPTS = ("dbshell", "dbconsole", "db", "pg:psql", "query")


@FAMILY.rule(f"@sql {SQL_CLIENTS} {FRAMEWORKS}", "drops data, or changes every row", "add a WHERE, or " + _BACKUP)
def sql(subject: SimpleCommand | Access, judge: Judge) -> bool:
    texts = [subject.target] if isinstance(subject, Access) else _sql_given_to(subject, judge)
    if not any(word in text.lower() for text in texts for word in ("drop", "truncate", "delete", "update")):
        return False
    from crosshook.runtime.builtins.guard.sql import destroys_data

    return any(map(destroys_data, texts)) and not _is_scratch(subject, " ".join(texts).lower(), judge)


def _is_scratch(subject: SimpleCommand | Access, text: str, judge: Judge) -> bool:
    """Whether the database is in memory or in the temporary folder."""
    if isinstance(subject, Access):
        files = judge.databases if subject.command else []
    elif subject.name in ("sqlite", "sqlite3", "litecli", "duckdb"):
        operands = Options(subject.args, "-c -s -cmd -init -separator -newline -nullvalue").operands
        files = [subject.path(each) for each in operands[:1] or [":memory:"]]
    else:
        files = []
    scratch = [":memory:" in each or all(map(judge.places.is_scratch, judge.places.spellings(each))) for each in files]
    return bool(files) and all(scratch) and "attach" not in text and ".open" not in text


def _sql_given_to(command: SimpleCommand, judge: Judge) -> list[str]:
    if command.name in _RESETS and set(_SQL_PROMPTS).isdisjoint(command.argv):
        return []
    if command.name in ("aws", "gcloud"):
        return Options(command.args, "--sql --query-string --ddl").values("--sql", "--query-string", "--ddl")
    texts = [command.stdin.text or ""]
    for arg in command.args:
        if arg.startswith("--") and "=" in arg.partition(" ")[0]:
            arg = arg.partition("=")[2]
        elif arg.startswith("-") and not arg.startswith("--"):  # the value of -c or -e, perhaps after other letters
            arg = arg[next((index + 1 for index, letter in enumerate(arg) if letter in "ceQ"), 2) :]
        script = judge.walk.source(arg, command.cwd)
        texts.append(script.text or "" if script else arg)
    return [text.replace("\\'", "") for text in texts] if command.name in _BACKSLASH_QUOTES else texts


@FAMILY.rule("@drop dropdb mysqladmin mariadb-admin", "drops a database", _BACKUP)
def drop(subject: SimpleCommand | Access, judge: Judge) -> bool:
    if isinstance(subject, Access):
        return True
    return "drop" in subject.argv or (
        subject.name == "dropdb" and not Options(subject.args).has("-V", "--version", "-?")
    )


@FAMILY.rule("redis-cli valkey-cli keydb-cli", "deletes every key", "delete the keys that are meant, by name")
def redis_flush(command: SimpleCommand, judge: Judge) -> bool:
    words = Options(command.args, "-h -p -a -n -u -s -r -i --user --pass --cacert --cert --key").operands
    firsts = words[:1] + [word for line in (command.stdin.text or "").splitlines() for word in line.split()[:1]]
    if "--cluster" in command.argv:
        firsts = words
    return any(word.lower() in ("flushall", "flushdb") for word in firsts)


@FAMILY.rule("mongo mongosh", "drops a database or empties a collection", _BACKUP)
def mongo_drop(command: SimpleCommand, judge: Judge) -> bool:
    from crosshook.runtime.effects.code.calls import calls

    scripts = [*Options(command.args, "--eval").values("--eval"), command.stdin.text or ""]
    return any(
        call.name in ("dropDatabase", "drop")
        or (call.name in ("deleteMany", "remove", "updateMany") and call.takes_all)
        for script in scripts
        for call in calls(script, "node", judge.home)
    )


@FAMILY.rule(FRAMEWORKS, "empties or drops the application's database", "migrate forward, or " + _BACKUP)
def framework_reset(command: SimpleCommand, judge: Judge) -> bool:
    if command.wraps or "--pretend" in command.argv or "".join(command.args[:1]) in _OTHER_TASKS:
        return False
    return says(command, _RESETS[command.name])


@FAMILY.rule(_TASK_RUNNERS, "is named like a script that resets a database", _BACKUP, "ask")
def reset_script(command: SimpleCommand, judge: Judge) -> bool:
    options = Options(
        command.args, "-C -F -f --filter --prefix --dir --cwd --workspace" + " -w" * (command.name == "npm")
    )
    words = options.operands
    package = options.values("-F", "--filter", "-w", "--workspace", "-C", "--prefix", "--dir", "--cwd")
    if words[:1] == ["workspace"]:
        package, words = words[1:2], words[2:]
    script = "".join(words[1:2] if words[:1] in (["run"], ["run-script"], ["task"]) else words[:1])
    parts = _parts_of(script.replace("db", ":db:") if script.startswith(_WIPES) or script[:2] == "db" else script)
    forced = "push" in parts and ("force" in parts or not _FORCING.isdisjoint(command.argv))
    about_data = _DATA_WORDS.intersection(parts if len(parts) > 1 else _parts_of(":".join(package)))
    named = about_data and (forced or not parts.isdisjoint(_WIPES))
    return bool(named) and "test" not in parts and not options.has("-n", "--dry-run")


def _parts_of(name: str) -> set[str]:
    return set("".join(letter if letter.isalnum() else " " for letter in name).split())
