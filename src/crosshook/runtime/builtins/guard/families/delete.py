"""Recursive removal."""

from crosshook.runtime.builtins.guard.families import Family
from crosshook.runtime.builtins.guard.judge import Judge
from crosshook.runtime.effects.shell.model import placeholders, shown
from crosshook.runtime.effects.survey import Access
from crosshook.runtime.matching.generated import GENERATED
from crosshook.runtime.matching.globs import is_everything
from crosshook.runtime.matching.spelling import is_within

FAMILY = Family("delete")

_VITAL_TO_GIT = ("HEAD", "packed-refs", "objects/", "refs/heads/", "refs/stash", "*")


def zone(access: Access, judge: Judge) -> str:
    """Where the tree really lies. A link is removed, not followed, unless the path goes on through it."""
    places, path = judge.places, access.target
    if ("zone", path) not in judge.memo:
        written = places.zone(path)
        # Build folders are often links to a faster disk.
        built = written == "project" and not GENERATED.isdisjoint(path[len(places.root) :].split("/"))
        judge.memo["zone", path] = written if built else places.zone(places.spellings(path, follow_last=False)[-1])
    return str(judge.memo["zone", path])


def _is_user_cache(path: str, judge: Judge) -> bool:
    return any(is_within(path, f"{judge.home}/{cache}") for cache in (".cache", "Library/Caches", ".npm/_cacache"))


@FAMILY.rule("@delete-tree", "removes a folder outside the project", "name the files, or ask the user to remove it")
def outside_project(access: Access, judge: Judge) -> bool:
    return not access.listed and zone(access, judge) == "outside" and not _is_user_cache(access.target, judge)


@FAMILY.rule("@delete-tree", "removes the whole project", "name the folders that should go")
def project_root(access: Access, judge: Judge) -> bool:
    return not access.listed and zone(access, judge) == "root"


@FAMILY.rule("@delete", "removes every file of a folder outside the project", "name the files that should go", "ask")
def outside_files(access: Access, judge: Judge) -> bool:
    return is_everything(access.target.rpartition("/")[2]) and zone(access, judge) == "outside"


@FAMILY.rule(
    "@delete-tree @delete", "removes git's history or state", "use git's own commands, such as git rebase --abort"
)
def git_folder(access: Access, judge: Judge) -> bool:
    is_vital = access.action == "delete-tree" or access.target.partition("/.git/")[2].startswith(_VITAL_TO_GIT)
    return is_vital and not access.listed and zone(access, judge) == "git"


@FAMILY.rule(
    "@delete-tree", "removes everything in / if the variable is empty", 'write "${NAME:?}", or the path itself'
)
def unset_variable(access: Access, judge: Judge) -> bool:
    variables, glob, _ = access.target.partition("/*")
    marks = placeholders(variables)
    never_set = all(
        mark not in judge.walk.origins and mark not in judge.walk.filled and "?" not in shown(mark) for mark in marks
    )
    return bool(glob) and never_set and set(variables.split("/")) <= set(marks)


@FAMILY.rule("@delete-tree", "removes a cache that other projects share", "use the tool's own cache command", "ask")
def user_cache(access: Access, judge: Judge) -> bool:
    return not access.listed and _is_user_cache(access.target, judge)


@FAMILY.rule("@delete-tree", "removes a folder that may hold source", "use git rm -r, which keeps a copy", "off")
def source_folder(access: Access, judge: Judge) -> bool:
    parts = access.target[len(judge.places.root) :].split("/")
    generated = not GENERATED.isdisjoint(parts) or parts[-1].endswith((".egg-info", "cache"))
    return not access.listed and not generated and zone(access, judge) == "project"
