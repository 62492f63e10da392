"""The files that the code on a command line writes, with their text."""

from __future__ import annotations

from crosshook.runtime.effects.code.calls import CodeCall, calls, literals
from crosshook.runtime.effects.code.functions import code_of, survey_code
from crosshook.runtime.effects.shell.model import SimpleCommand
from crosshook.runtime.effects.shell.options import names
from crosshook.runtime.effects.survey import FILE_ACTIONS, Access, Survey
from crosshook.runtime.values import FileChange

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    InShell = Callable[[str, str, "str | None"], list[FileChange]]  # what a line changes, in a folder and a shell

_WRITERS = names(
    "write writelines write_text write_bytes dump writerow writerows binwrite file_put_contents writeTextFile "
    "writeFile writeFileSync appendFile appendFileSync"
)
# Their first argument is text to look for, a path or a module: it is not written.
_FINDERS = names("replace replaceAll sub subn gsub index find count search match open Path require readFileSync")
_PRINTERS = names("print log")


class _CodeSurvey(Survey):
    def __init__(self, outer: Survey, in_shell: InShell) -> None:
        super().__init__(outer.root, outer.cwd, outer.home)
        self.walk, self._in_shell = outer.walk, in_shell
        self.by_shell: list[FileChange] = []

    def shell(self, text: str, cwd: str, shell: str | None = None) -> None:
        self.by_shell += self._in_shell(text, cwd, shell)

    def files(self) -> list[FileChange]:
        files: list[FileChange] = []
        for access in (each for _, _, each in self.steps if isinstance(each, Access)):
            if access.action == "overwrite" and files and files[-1].action == "rename" and not files[-1].new_path:
                files[-1] = FileChange(files[-1].path, "rename", access.target)
            elif action := {**FILE_ACTIONS, "edit": "write", "move": "rename"}.get(access.action):
                files.append(FileChange(access.target, action))
        return files


def changes_by_code(program: str, command: SimpleCommand, survey: Survey, in_shell: InShell) -> list[FileChange]:
    """A value's way through the code is not followed, so each literal counts unless it plainly has another use."""
    if not (given := code_of(program, command, survey.walk)):
        return []
    code, language = given
    found = _CodeSurvey(survey, in_shell)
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
