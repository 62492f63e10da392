"""Destroying a database's contents."""

from __future__ import annotations

from crosshook.runtime.builtins.guard.families import FRAMEWORKS, SQL_CLIENTS
from crosshook.runtime.builtins.guard.phrases import says
from crosshook.runtime.builtins.guard.rule import Access, Family
from crosshook.runtime.shell.options import Options

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crosshook.runtime.builtins.guard.judge import Judge
    from crosshook.runtime.shell.model import Command

FAMILY = Family("database")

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
    "console": "doctrine:database:drop, doctrine:schema:drop, d:d:d",
    "prisma": "migrate reset, db push --force-reset, db push --accept-data-loss",
    "alembic": "downgrade base",
    "flask": "db downgrade base",
    "sequelize": _SEQUELIZE,
    "sequelize-cli": _SEQUELIZE,
    "typeorm": "schema:drop",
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
    "atlas": "schema clean",
    "supabase": "db reset",
    "heroku": "pg:reset",
    "wp": "db reset, db drop, db clean",
    "drush": "sql-drop, sql:drop",
}
_OTHER_TASKS = ("-T", "-D", "generate", "g", "test", "startapp")  # what follows them is only a name
_BACKSLASH_QUOTES = ("mysql", "mariadb", "mycli")
_SQL_PROMPTS = ("dbshell", "dbconsole", "db", "pg:psql", "query")


@FAMILY.rule(f"@sql {SQL_CLIENTS} {FRAMEWORKS}", "drops data, or changes every row", "add a WHERE, or " + _BACKUP)
def sql(subject: Command | Access, judge: Judge) -> bool:
    texts = [subject.target] if isinstance(subject, Access) else _sql_given_to(subject, judge)
    if not any(word in text.lower() for text in texts for word in ("drop", "truncate", "delete", "update")):
        return False
    from crosshook.runtime.builtins.guard.sql import destroys_data

    return any(map(destroys_data, texts))


def _sql_given_to(command: Command, judge: Judge) -> list[str]:
    if command.name in _RESETS and set(_SQL_PROMPTS).isdisjoint(command.argv):
        return []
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
def drop(subject: Command | Access, judge: Judge) -> bool:
    if isinstance(subject, Access):
        return True
    return "drop" in subject.argv or (
        subject.name == "dropdb" and not Options(subject.args).has("-V", "--version", "-?")
    )


@FAMILY.rule("redis-cli valkey-cli keydb-cli", "deletes every key", "delete the keys that are meant, by name")
def redis_flush(command: Command, judge: Judge) -> bool:
    words = Options(command.args, "-h -p -a -n -u -s -r -i --user --pass --cacert --cert --key").operands
    firsts = words[:1] + [word for line in (command.stdin.text or "").splitlines() for word in line.split()[:1]]
    if "--cluster" in command.argv:
        firsts = words
    return any(word.lower() in ("flushall", "flushdb") for word in firsts)


@FAMILY.rule("mongo mongosh", "drops a database or empties a collection", _BACKUP)
def mongo_drop(command: Command, judge: Judge) -> bool:
    from crosshook.runtime.builtins.guard.calls import calls

    scripts = [*Options(command.args, "--eval").values("--eval"), command.stdin.text or ""]
    return any(
        call.name in ("dropDatabase", "drop")
        or (call.name in ("deleteMany", "remove", "updateMany") and call.takes_all)
        for script in scripts
        for call in calls(script, "node", judge.home)
    )


@FAMILY.rule(FRAMEWORKS, "empties or drops the application's database", "migrate forward, or " + _BACKUP)
def framework_reset(command: Command, judge: Judge) -> bool:
    if command.wraps or "--pretend" in command.argv or "".join(command.args[:1]) in _OTHER_TASKS:
        return False
    return says(command, _RESETS[command.name])


@FAMILY.rule("npm pnpm yarn bun make just", "is named like a script that resets a database", _BACKUP, "ask")
def reset_script(command: Command, judge: Judge) -> bool:
    options = Options(command.args)
    words = options.operands
    script = "".join(words[1:2] if words[:1] == ["run"] else words[:1])
    parts = set(script.replace("-", ":").replace("_", ":").split(":"))
    named = parts & {"db", "database"} and parts & {"reset", "drop", "wipe", "nuke"}
    return bool(named) and "test" not in parts and not options.has("-n", "--dry-run")
