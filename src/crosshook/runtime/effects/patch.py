"""Reads patches: the `*** Begin Patch` envelope, and unified and git diffs.

Each agent's parser is lenient in its own way, and a file that one of them would touch must show here. So this one
takes what any of them takes, and says separately whether it understood every line.
"""

from __future__ import annotations

from crosshook.runtime.values import Edit, FileChange

_FILE_HEADERS = {"add file": "write", "update file": "edit", "delete file": "delete", "move file": "rename"}
_MARKERS = ("begin patch", "end patch", "end of file")
_GIT_NOTES = ("index ", "old mode ", "new mode ", "similarity index ", "dissimilarity index ", "copy from ")


def parse_patch(text: str) -> list[FileChange]:
    """Every file that a patch touches, with paths as written. `content` is the added text alone. Never raises."""
    return read_patch(text)[0]


def read_patch(text: str, strip: int | None = None, *, keeps_blanks: bool = False) -> tuple[list[FileChange], bool]:
    """The changes, and whether the whole patch was understood. `strip` is the `-p` of patch(1), for diffs."""
    if not isinstance(text, str):
        return [], False
    lines = text.lstrip("\ufeff").replace("\r\n", "\n").split("\n")
    reader = _Envelope(keeps_blanks) if _is_envelope(lines) else _Diff(strip)
    reader.read(lines)
    return [file.change() for file in reader.files], reader.understood and bool(reader.files)


class _File:
    """One file's part of a patch, gathered line by line."""

    __slots__ = ("action", "added", "edits", "new", "new_path", "old", "path")

    def __init__(self, path: str, action: str, new_path: str | None = None) -> None:
        self.path = path
        self.action = action
        self.new_path = new_path
        self.added: list[str] = []
        self.edits: list[Edit] = []
        self.old: list[str] = []
        self.new: list[str] = []

    def take(self, line: str) -> None:
        if line.startswith("+"):
            self.new.append(line[1:])
        elif line.startswith("-"):
            self.old.append(line[1:])
        else:
            self.end_edit()

    def end_edit(self) -> None:
        if self.old or self.new:
            self.edits.append(Edit("\n".join(self.old), "\n".join(self.new)))
            self.added += self.new
            self.old, self.new = [], []

    def change(self) -> FileChange:
        self.end_edit()
        content = "\n".join(self.added) + "\n" if self.added else None
        if self.action == "write":
            return FileChange(self.path, "write", content=content or "")
        edits = () if self.action == "delete" else tuple(self.edits)
        return FileChange(self.path, self.action, new_path=self.new_path, content=content, edits=edits)


def _header(line: str) -> tuple[str, str]:
    """The lower-case keyword and the value of a `*** Keyword: value` line; two empty strings for any other."""
    if "***" in line and line.lstrip().startswith("***"):
        keyword, _, value = line.strip()[3:].partition(":")
        keyword = " ".join(keyword.lower().strip("* ").split())
        if keyword in _FILE_HEADERS or keyword in _MARKERS or keyword == "move to":
            return keyword, value.strip()
    return "", ""


def _is_envelope(lines: list[str]) -> bool:
    """Whether an envelope's header comes before any diff's, or stands where no line of a diff could."""
    in_diff = False
    for line in lines:
        if _header(line)[0] and not (in_diff and line.startswith(" ")):
            return True
        in_diff = in_diff or line.startswith(("--- ", "diff --git "))
    return False


class _Envelope:
    __slots__ = ("current", "files", "keeps_blanks", "understood")

    def __init__(self, keeps_blanks: bool) -> None:
        self.keeps_blanks = keeps_blanks
        self.files: list[_File] = []
        self.current: _File | None = None
        self.understood = True

    def read(self, lines: list[str]) -> None:
        for line in _without_heredoc(lines):
            keyword, value = _header(line)
            if value and self.keeps_blanks:
                value = line.rstrip().partition(":")[2].removeprefix(" ")
            if not keyword:
                self._body(line)
            elif keyword in _FILE_HEADERS and value:
                self._open(_FILE_HEADERS[keyword], value, indented=line[0] != "*")
            elif keyword == "move to" and value and self.current and self.current.action == "edit":
                self.current.action, self.current.new_path = "rename", value
            elif keyword not in _MARKERS:
                self.understood = False
            elif keyword == "end patch" and line[0] == "*":
                self.current = None

    def _open(self, action: str, path: str, indented: bool) -> None:
        if indented and self.current and self.current.action in ("edit", "rename"):
            self.understood = False  # a header to one agent, a context line to another
        new_path = None
        if action == "rename":
            path, _, new_path = (part.strip() for part in path.partition("->"))
            if not (path and new_path):
                self.understood = False
                path, action, new_path = path or new_path, "edit", None
        self.current = _File(path, action, new_path)
        self.files.append(self.current)

    def _body(self, line: str) -> None:
        file = self.current
        if file is None or file.action == "delete":
            if line.strip() and not (file and line.startswith("-")):
                self.understood = False
            return
        expected = ("+",) if file.action == "write" else ("+", "-", " ", "@@", "\\")
        if line and not line.startswith(expected):
            self.understood = False
        file.take(line)


def _without_heredoc(lines: list[str]) -> list[str]:
    """Models often wrap the envelope in `apply_patch <<'EOF'`, even as a tool's argument."""
    filled = [index for index, line in enumerate(lines) if line.strip()]
    first, last = filled[0], filled[-1]
    _, arrows, delimiter = lines[first].partition("<<")
    if arrows and first < last and delimiter.strip("-'\" \t") == lines[last].strip():
        return lines[first + 1 : last]
    return lines


class _Diff:
    __slots__ = ("files", "git_header", "strip", "understood")

    def __init__(self, strip: int | None) -> None:
        self.files: list[_File] = []
        self.git_header: _File | None = None
        self.strip = strip
        self.understood = True

    def read(self, lines: list[str]) -> None:
        index = 0
        while index < len(lines):
            line = lines[index]
            index += 1
            if line.startswith("diff --git "):
                self._open_git(line[11:])
            elif _names_files(lines, index - 1):
                self._name(_diff_path(line[4:]), _diff_path(lines[index][4:]))
                index += 1
            elif line.startswith("@@") and self.files:
                self.git_header = None
                index = self._hunk(lines, index, _hunk_sizes(line))
            elif not (self.git_header and self._git_note(self.git_header, line)):
                self._stray(line)

    def _stray(self, line: str) -> None:
        if line.startswith("+") and self.files:
            self.files[-1].take(line)  # `git apply --recount` takes lines past a hunk's stated size
        if line.strip() and not line.startswith(("\\", "diff ", "Index: ", "====")):
            self.understood = False

    def _open_git(self, names: str) -> None:
        middle = len(names) // 2
        if names.endswith('"') and ' "' in names:
            middle = names.rindex(' "')
        elif names[middle : middle + 1] != " " and " b/" in names:
            middle = names.rindex(" b/")
        old, new = self._stripped(_diff_path(names[:middle]), _diff_path(names[middle + 1 :]))
        self.git_header = _File(new or old, "edit")
        self.files.append(self.git_header)

    def _git_note(self, file: _File, line: str) -> bool:
        if line.startswith("new file mode "):
            file.action = "write"
        elif line.startswith("deleted file mode "):
            file.action = "delete"
        elif line.startswith("rename from "):
            file.path = _diff_path(line[12:])
        elif line.startswith("rename to "):
            file.action, file.new_path = "rename", _diff_path(line[10:])
        elif line.startswith("copy to "):
            file.action, file.path = "write", _diff_path(line[8:])
        else:
            return line.startswith(_GIT_NOTES)
        return True

    def _name(self, old: str, new: str) -> None:
        old, new = self._stripped(old, new)
        file, self.git_header = self.git_header, None
        if file is not None and file.action == "rename":
            return
        if file is None:
            file = _File(new, "edit")
            self.files.append(file)
        file.path = new or old
        if not old or not new:
            file.action = "write" if new else "delete"
        elif old != new and file.action == "edit" and not old.startswith(new + "."):
            self.files.insert(-1, _File(old, "edit"))  # patch(1) picks whichever of the two names exists

    def _stripped(self, old: str, new: str) -> tuple[str, str]:
        strip = self.strip
        if strip is None:
            strip = int((not old or old.startswith("a/")) and (not new or new.startswith("b/")))
        return old.split("/", strip)[-1], new.split("/", strip)[-1]

    def _hunk(self, lines: list[str], index: int, sizes: tuple[int, int] | None) -> int:
        file = self.files[-1]
        old, new = sizes or (len(lines), len(lines))
        while index < len(lines) and (old > 0 or new > 0):
            line = lines[index]
            if line[:1] not in "+- \\":
                break
            # Models miscount, so a file header followed by a hunk ends this one whatever its size says.
            if _names_files(lines, index) and (not sizes or "".join(lines[index + 2 : index + 3]).startswith("@@")):
                break
            index += 1
            if not line.startswith("\\"):
                old -= not line.startswith("+")
                new -= not line.startswith("-")
                file.take(line)
        file.end_edit()
        if sizes and (old or new):
            self.understood = False
        return index


def _names_files(lines: list[str], index: int) -> bool:
    return lines[index].startswith("--- ") and index + 1 < len(lines) and lines[index + 1].startswith("+++ ")


def _hunk_sizes(line: str) -> tuple[int, int] | None:
    try:
        old, new = (int(span.partition(",")[2][:12] or 1) for span in line.split(None, 3)[1:3] if span[0] in "-+")
    except ValueError:
        return None
    return old, new


def _diff_path(field: str) -> str:
    """A name without its time stamp or git's C-style quoting; empty for /dev/null."""
    name = field.partition("\t")[0].strip()
    if len(name) > 1 and name[0] == name[-1] == '"':
        from crosshook.runtime.effects.shell.scanner import unescape

        name = unescape(name[1:-1])
    return "" if name == "/dev/null" else name
