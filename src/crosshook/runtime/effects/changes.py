"""The files that a command line writes, with their text. `programs/` says which they are; this adds the text."""

from __future__ import annotations

from crosshook.runtime.effects import programs
from crosshook.runtime.effects.arguments import accesses_by
from crosshook.runtime.effects.programs.copying import COPIERS, COPY_OPTIONS, destinations
from crosshook.runtime.effects.programs.git import Git
from crosshook.runtime.effects.programs.patchers import applied_by, patched_by, text_of
from crosshook.runtime.effects.shell.options import Options
from crosshook.runtime.effects.shell.unknown import shown
from crosshook.runtime.effects.shell.walk import walk
from crosshook.runtime.effects.survey import Survey, asks_for_help
from crosshook.runtime.files import FileChange, absolute

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crosshook.runtime.effects.shell.model import SimpleCommand, Walk

_NOT_FILES = ("/dev/null", "/dev/zero", "/dev/tty", "/dev/stdout", "/dev/stderr", "/dev/stdin")
ACTIONS = {"create": "write", "overwrite": "write", "edit": "edit", "delete": "delete", "delete-tree": "delete"}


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
    return files, "\n".join(texts) or None


def _changes_by(command: SimpleCommand, survey: Survey) -> list[FileChange]:
    """What the program itself changes, apart from redirections. Paths are resolved and may hold placeholders."""
    program, found = programs.program(command.name), survey.walk
    if asks_for_help(command):
        return []
    changes = _changes_by_program(program, command, survey) if program in programs.ACCESSORS else []
    if program in programs.INTERPRETERS:
        from crosshook.runtime.effects.code.interpreters import code_of

        if code := code_of(program, command, found):
            from crosshook.runtime.effects.code.written import changes_in

            changes += changes_in(*code, command, survey)
    return changes


def _changes_by_program(program: str, command: SimpleCommand, survey: Survey) -> list[FileChange]:
    found = survey.walk
    if program in programs.PATCHERS:
        return patched_by(command, found)
    if program in COPIERS:
        return _copied(command, found)
    if program == "git" and (git := Git(command)).verb in ("apply", "mv"):
        return applied_by(git, command, found) if git.verb == "apply" else git.renames(command)
    content = _text_written(command, found)
    return [
        FileChange(command.path(arg), "write" if program in ("tee", "sponge") else ACTIONS[action], content=content)
        for action, arg in accesses_by(program, command, survey)
        if arg and action in ACTIONS and not (arg in found.origins and found.origins[arg].mode)
    ]


def _copied(command: SimpleCommand, found: Walk) -> list[FileChange]:
    pairs = destinations(command, Options(command.args, COPY_OPTIONS))
    if command.name == "mv":
        return [FileChange(command.path(source), "rename", path) for source, path in pairs]
    return [FileChange(path, "write", content=text_of(source, command, found)) for source, path in pairs]


def _text_written(command: SimpleCommand, found: Walk) -> str | None:
    if command.name in ("tee", "sponge"):
        return command.stdin.text
    if command.name == "dd":
        return text_of(next((arg[3:] for arg in command.args if arg.startswith("if=")), "-"), command, found)
    if command.name not in ("sed", "gsed", "perl"):
        return None
    from crosshook.runtime.effects.shell.sed import added_text

    # The letters after -i are a backup suffix, and BSD sed takes an empty one as an argument of its own.
    args = ["-i" if arg.startswith("-i.") else arg for arg in command.args if arg]
    options = Options(args, "-e -E -I -M" if command.name == "perl" else "-e -f -l --expression --file")
    scripts = options.values("-e", "-E", "--expression")
    return added_text("\n".join(scripts or ([] if options.has("-f", "--file") else options.operands[:1]))) or None
