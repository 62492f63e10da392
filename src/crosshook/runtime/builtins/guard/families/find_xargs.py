"""Removal of whatever a search or a listing finds."""

from crosshook.runtime.builtins.guard.families import Family
from crosshook.runtime.builtins.guard.families.delete import zone
from crosshook.runtime.builtins.guard.judge import Judge
from crosshook.runtime.effects.shell.options import names
from crosshook.runtime.effects.survey import Access

FAMILY = Family("find-xargs")

_PASSING = names("sessions logs log cache caches .cache tmp temp run locks debug shell-snapshots")
_SOURCE_SUFFIXES = names("py ts tsx jsx go rs java kt rb php c cc cpp h cs swift vue sql md")


@FAMILY.rule(
    "@delete-tree",
    "deletes all it finds outside the project, in .git, or in the whole project",
    "limit it with -name or to a build folder, and run it with -print first",
)
def sweep(access: Access, judge: Judge) -> bool:
    return access.listed and zone(access, judge) in ("outside", "root", "git") and not _is_housekeeping(access, judge)


def _is_housekeeping(access: Access, judge: Judge) -> bool:
    """A tool's own old files: those past some age, in a folder that it keeps for such things."""
    finder = access.command and (access.command if access.command.name == "find" else access.command.parent)
    if finder and finder.name == "xargs":
        finder = next(iter(finder.stdin.writers), None)
    args = finder.argv if finder and finder.name == "find" else []
    by_age = any(test[2:] in ("min", "time") and age[:1] == "+" for test, age in zip(args, args[1:]))
    is_tools = access.target.startswith((judge.home + "/.", judge.home + "/Library/", "/var/log/", "/var/cache/"))
    in_own_folder = not _PASSING.isdisjoint(access.target.removeprefix(judge.home).lower().split("/")[:-1])
    return by_age and is_tools and in_own_folder and {"-o", "-or", "!", "-not"}.isdisjoint(args)


@FAMILY.rule("@delete-tree", "deletes every source file of a kind", "limit it to the folder that is generated", "ask")
def source_files(access: Access, judge: Judge) -> bool:
    folder, _, suffix = access.target.rpartition("/*.")
    return access.listed and folder == judge.places.root and suffix in _SOURCE_SUFFIXES
