"""`crosshook undo` writes each path that it would restore, and `changes --diff` shows each file."""

from __future__ import annotations

import os

from crosshook.runtime.effects.shell.model import SimpleCommand, is_known
from crosshook.runtime.effects.shell.options import Options
from crosshook.runtime.effects.survey import Survey
from crosshook.runtime.matching.spelling import on_disk, portable
from crosshook.runtime.undo import places

_VALUED, _PLAIN = "--repo --session --path", {"--turn", "--force", "--json", "--diff"}


def survey_undo(command: SimpleCommand, survey: Survey) -> None:
    """Where only running would tell the step, or the line has several undos, any step may be meant."""
    options = Options(command.args, _VALUED)
    shows = options.operands[:1] == ["changes"] and any(len(f) > 2 and "--diff".startswith(f) for f in options.flags)
    if not shows and (options.operands[:1] != ["undo"] or options.has("--dry-run")):
        return
    folder = command.path(next(iter(options.values("--repo")), "."))
    root = places.project_at(on_disk(folder if is_known(folder) else survey.root))
    if root is None:
        return
    from crosshook.runtime.secrets.files import has_secret_name
    from crosshook.runtime.undo import changed_files, choosing
    from crosshook.runtime.undo.store import Store

    try:
        with Store(root, wait=3, keeps=False) as store:
            step = "".join(options.operands[1:2])
            number = int(step) if step.isdecimal() and len(step) < 12 else None
            if not _is_plain(command, options, survey) or (number is None and (shows or store.notes["calls"])):
                changes = [change for each in store.steps() for change in store.changes(each["id"])]
            else:
                changes = choosing.chosen(
                    store,
                    step=number,
                    turn=options.has("--turn"),
                    session=choosing.session_named(store, "".join(options.values("--session")[-1:])),
                    paths=[
                        changed_files.name_of(on_disk(command.path(p)), store.root) for p in options.values("--path")
                    ],
                    force=options.has("--force"),
                )
    except OSError as error:
        survey.access("unreadable", str(error), command)
        return
    for change in changed_files.files_of(changes):
        path = portable(os.path.join(root, change.path))
        if not (shows and has_secret_name(path.lower())):  # which gets no diff
            survey.access("read" if shows else "edit", path, command)


def _is_plain(command: SimpleCommand, options: Options, survey: Survey) -> bool:
    undos = [each for each in survey.walk.commands if "undo" in each.args and not each.wraps]
    may_repeat = len(undos) > 1 or any(word in survey.text for word in ("for ", "while ", "until ", "xargs"))
    return all(map(is_known, command.args)) and options.flags <= {*_PLAIN, *_VALUED.split()} and not may_repeat
