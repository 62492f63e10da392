"""The files that a command line writes, with their text. `programs/` says which they are; this adds the text."""

from __future__ import annotations

from crosshook.runtime.effects import programs
from crosshook.runtime.effects.arguments import accesses_by
from crosshook.runtime.effects.code.calls import CodeCall, calls, literals
from crosshook.runtime.effects.code.functions import code_of, survey_code
from crosshook.runtime.effects.following import asks_for_help
from crosshook.runtime.effects.programs.copying import COPIERS, COPY_OPTIONS, destinations, patched_by, text_of
from crosshook.runtime.effects.programs.git import Git, applied_by
from crosshook.runtime.effects.programs.small_programs import sed_commands, sed_script
from crosshook.runtime.effects.shell.model import SimpleCommand, Walk, shown
from crosshook.runtime.effects.shell.options import Options, names
from crosshook.runtime.effects.shell.scanner import unescape
from crosshook.runtime.effects.shell.walk import walk
from crosshook.runtime.effects.survey import Access, Survey
from crosshook.runtime.matching.spelling import absolute
from crosshook.runtime.values import FileChange

_NOT_FILES = ("/dev/null", "/dev/zero", "/dev/tty", "/dev/stdout", "/dev/stderr", "/dev/stdin")
ACTIONS = {"create": "write", "overwrite": "write", "edit": "edit", "delete": "delete", "delete-tree": "delete"}
_WRITERS = names(
    "write writelines write_text write_bytes dump writerow writerows binwrite file_put_contents writeTextFile "
    "writeFile writeFileSync appendFile appendFileSync"
)
# Their first argument is text to look for, a path or a module: it is not written.
_FINDERS = names("replace replaceAll sub subn gsub index find count search match open Path require readFileSync")
_PRINTERS = names("print log")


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
    program, found = programs.program(command.name), survey.walk
    if asks_for_help(command):
        return []
    is_known = program in programs.ACCESSORS or programs.may_have_outputs(program, command.args)
    changes = _changes_by_program(program, command, survey) if is_known else []
    if program in programs.INTERPRETERS and (code := code_of(program, command, found)):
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
    added = (text for letter, text in sed_commands(sed_script(command) or "") if letter in "saic" and text)
    return "\n".join(map(unescape, added)) or None


class _CodeSurvey(Survey):
    def __init__(self, outer: Survey) -> None:
        super().__init__(outer.root, outer.cwd, outer.home)
        self.walk, self._depth = outer.walk, outer.memo["depth"]
        self.by_shell: list[FileChange] = []

    def shell(self, text: str, cwd: str, shell: str | None = None) -> None:
        self.by_shell += changes_of(text, cwd, shell, self._depth + 1)[0] if self._depth < 3 else []

    def files(self) -> list[FileChange]:
        files: list[FileChange] = []
        for access in (each for _, _, each in self.steps if isinstance(each, Access)):
            if access.action == "overwrite" and files and files[-1].action == "rename" and not files[-1].new_path:
                files[-1] = FileChange(files[-1].path, "rename", access.target)
            elif action := {**ACTIONS, "edit": "write", "move": "rename"}.get(access.action):
                files.append(FileChange(access.target, action))
        return files


def changes_in(code: str, language: str, command: SimpleCommand, survey: Survey) -> list[FileChange]:
    """A value's way through the code is not followed, so each literal counts unless it plainly has another use."""
    found = _CodeSurvey(survey)
    survey_code(code, language, command, found)
    seen = calls(code, language, survey.home, _WRITERS | _FINDERS | _PRINTERS)
    files = found.files()
    if not any(each.action == "write" for each in files) and any(map(_writes_a_file, seen)):
        files.append(FileChange("", "write"))  # its path is computed
    unwritten = {"utf8", "utf-8", *(each.path for each in files), *(each.path.rpartition("/")[2] for each in files)}
    written = set()
    for call in seen:
        values = [value for arg in call.args for value in arg]
        if call.name == "open" or (
            call.name in _PRINTERS and language in ("python", "node") and "file" not in call.words
        ):
            unwritten.update(values)
        elif call.name in _FINDERS or (call.name in _WRITERS and len(values) > 1 and language != "python"):
            unwritten.update(values[:1])
            written.update(values[1:2])
        elif call.name in _WRITERS:
            written.update(values[:1])
    texts = [text for text in literals(code, language, survey.home) if text in written or text not in unwritten]
    content = code if language in ("ruby", "perl") and "<<" in code else "\n".join(dict.fromkeys(filter(None, texts)))
    with_text = [
        FileChange(each.path, "write", content=content or None) if each.action == "write" else each for each in files
    ]
    return with_text[:256] + found.by_shell


def _writes_a_file(call: CodeCall) -> bool:
    if call.name == "open":
        modes = call.args if call.owner else call.args[1:]
        return any(arg[0].strip("bt+") in ("w", "a", "x") or arg[0].startswith(">") for arg in modes if arg)
    return call.name in _WRITERS and (call.name not in ("write", "dump", "writerow") or call.owner in ("File", "Bun"))
