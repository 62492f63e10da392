"""The files that a command line writes, with their text. `programs/` says which they are; this adds the text."""

from __future__ import annotations

from crosshook.runtime.effects import programs
from crosshook.runtime.effects.arguments import accesses_by
from crosshook.runtime.effects.following import asks_for_help
from crosshook.runtime.effects.programs.small_programs import sed_commands, sed_script
from crosshook.runtime.effects.shell.model import SimpleCommand, Walk, shown
from crosshook.runtime.effects.shell.options import Options
from crosshook.runtime.effects.shell.scanner import unescape
from crosshook.runtime.effects.shell.walk import walk
from crosshook.runtime.effects.survey import FILE_ACTIONS, Survey
from crosshook.runtime.matching.spelling import absolute
from crosshook.runtime.values import FileChange

_NOT_FILES = ("/dev/null", "/dev/zero", "/dev/tty", "/dev/stdout", "/dev/stderr", "/dev/stdin")


def changes_of(
    text: str, cwd: str | None, shell: str | None = None, depth: int = 0
) -> tuple[list[FileChange], str | None]:
    """See `writes.shell_changes`."""
    survey = Survey(cwd or ".")
    survey.memo["depth"] = depth  # of code that runs a shell that runs code
    found = survey.walk = walk(text, cwd, shell=shell)
    has_drives = (cwd or "")[1:3] in (":/", ":\\") or any(command.windows for command in found.commands)

    def spelt(path: str) -> str:
        """As an Event spells it."""
        if has_drives and path[:1] == "/" and path[1:2].isalpha() and path[2:3] in ("", "/"):
            path = f"{cwd[0] if cwd and cwd[:2].lower() == path[1] + ':' else path[1].upper()}:/{path[3:]}"
        return absolute(shown(path), cwd)

    changes = [
        (FileChange(file.path, "write", content=file.text or None), file.remote)
        for file in found.files
        if file.path and file.mode != "<"
    ]
    changes += [(change, command.remote) for command in found.commands for change in _changes_by(command, survey)]
    files: list[FileChange] = []
    texts: dict[str, None] = {}  # in order, each once
    for change, remote in changes:
        if change.path in _NOT_FILES or change.path.startswith("/dev/fd/"):
            continue
        content = shown(change.content) if change.content else None
        if content:
            texts[content] = None
        if change.path and not remote:
            new_path = change.new_path and spelt(change.new_path)
            files.append(FileChange(spelt(change.path), change.action, new_path, content, change.edits))
    if found.problem:
        texts = {text: None, **{each: None for each in texts if each.strip() not in text[:100_000]}}
    distinct = {(each.path, each.action, each.new_path, each.content, id(each.edits or None)): each for each in files}
    return list(distinct.values()), "\n".join(texts) or None


def _changes_by(command: SimpleCommand, survey: Survey) -> list[FileChange]:
    """What the program itself changes, apart from redirections. Paths are resolved and may hold placeholders."""
    program = programs.program(command.name)
    if asks_for_help(command):
        return []
    is_known = program in programs.ACCESSORS or programs.may_have_outputs(program, command.args)
    changes = _changes_by_program(program, command, survey) if is_known else []
    if program in programs.INTERPRETERS:
        from crosshook.runtime.effects.code.changes import changes_by_code

        def in_shell(text: str, cwd: str, shell: str | None) -> list[FileChange]:
            depth = survey.memo["depth"]
            return changes_of(text, cwd, shell, depth + 1)[0] if depth < 3 else []

        changes += changes_by_code(program, command, survey, in_shell)
    return changes


def _changes_by_program(program: str, command: SimpleCommand, survey: Survey) -> list[FileChange]:
    found = survey.walk
    if program in programs.PATCHERS:
        from crosshook.runtime.effects.programs.copying import patched_by

        return patched_by(command, found)
    if program in programs.COPIERS:
        return _copied(command, found)
    if program == "git":
        from crosshook.runtime.effects.programs.git import Git, applied_by

        if (git := Git(command)).verb in ("apply", "mv"):
            return applied_by(git, command, found) if git.verb == "apply" else git.renames(command)
    content, is_a_sink = _text_written(command, found), program in ("tee", "sponge")
    return [
        FileChange(command.path(arg), "write" if is_a_sink else FILE_ACTIONS[action], content=content)
        for action, arg in accesses_by(program, command, survey)
        if arg and action in FILE_ACTIONS and not (arg in found.origins and found.origins[arg].mode)
    ]


def _copied(command: SimpleCommand, found: Walk) -> list[FileChange]:
    from crosshook.runtime.effects.programs.copying import COPY_OPTIONS, destinations, text_of

    pairs = destinations(command, Options(command.args, COPY_OPTIONS))
    if command.name == "mv":
        return [FileChange(command.path(source), "rename", path) for source, path in pairs]
    return [FileChange(path, "write", content=text_of(source, command, found)) for source, path in pairs]


def _text_written(command: SimpleCommand, found: Walk) -> str | None:
    if command.name in ("tee", "sponge"):
        return command.stdin.text
    if command.name == "dd":
        from crosshook.runtime.effects.programs.copying import text_of

        return text_of(next((arg[3:] for arg in command.args if arg.startswith("if=")), "-"), command, found)
    if command.name not in ("sed", "gsed", "perl"):
        return None
    added = (text for letter, text in sed_commands(sed_script(command) or "") if letter in "saic" and text)
    return "\n".join(map(unescape, added)) or None
