"""Removal of whatever a search or a listing finds."""

from __future__ import annotations

from crosshook.runtime.builtins.guard.families.delete import zone
from crosshook.runtime.builtins.guard.rule import Family
from crosshook.runtime.shell.options import names

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crosshook.runtime.builtins.guard.judge import Judge
    from crosshook.runtime.builtins.guard.rule import Access

FAMILY = Family("find-xargs")

_SOURCE_SUFFIXES = names("py ts tsx jsx go rs java kt rb php c cc cpp h cs swift vue sql md")


@FAMILY.rule(
    "@delete-tree",
    "deletes all it finds outside the project, in .git, or in the whole project",
    "limit it with -name or to a build folder, and run it with -print first",
)
def sweep(access: Access, judge: Judge) -> bool:
    return access.listed and zone(access, judge) in ("outside", "root", "git")


@FAMILY.rule("@delete-tree", "deletes every source file of a kind", "limit it to the folder that is generated", "ask")
def source_files(access: Access, judge: Judge) -> bool:
    folder, _, suffix = access.target.rpartition("/*.")
    return access.listed and folder == judge.places.root and suffix in _SOURCE_SUFFIXES
