"""Which files of a repo a hook's command runs."""

import os
import re
from pathlib import Path

from crosshook.config.hooks import from_the_root, is_script, words_of
from crosshook.editing import git

MAX_COMPANIONS = 200
_MAX_BYTES = 1 << 22
_PATH_FROM_THE_ROOT = re.compile(
    r"""(?:(?:_PROJECT_DIR[^/\s]*|PWD}?"?|toplevel\)"?)/|(?<![\w./${-]))(\w[\w./-]*|\.[\w./-]+)"""
)


def files_of(root: Path, command: str, script: str | None = None) -> list[Path]:
    """Each file that a command names, and the modules beside a Python script that it imports."""
    words = words_of(command)
    named = [root / word for word in map(from_the_root, words) if _is_file_in(root, word)]
    named = [path for path in named if path.stat().st_size < _MAX_BYTES]  # not the interpreter itself
    for module in words[words.index("-m") + 1 :][:1] if "-m" in words else ():
        named += _module_files(root, f"{module}.__main__")
    found: dict[Path, None] = {}
    for path in [root / script, *named] if script else named:
        _gather(path, root if "-m" in words else path.parent, found)
    return list(found)


def _is_file_in(root: Path, word: str) -> bool:
    return not os.path.isabs(word) and os.path.isfile(root / word)


def scripts_mentioned(root: Path, text: str) -> list[Path]:
    """Those that a text names from `root`, in whatever quotes and behind whatever variable for it."""
    names = (found[1] for found in _PATH_FROM_THE_ROOT.finditer(text.replace(f"{root}/", "")))
    paths = (root / name for name in dict.fromkeys(names) if _is_file_in(root, name))
    return [path for path in paths if _is_small(path) and is_code(path)]


def is_code(path: Path) -> bool:
    return is_script(path.name) or path.read_bytes().startswith(b"#!")


def _gather(script: Path, top: Path, found: dict[Path, None]) -> None:
    import ast

    if script in found:
        return
    found[script] = None
    try:
        nodes = list(ast.walk(ast.parse(script.read_bytes()))) if script.suffix == ".py" else []
    except (OSError, SyntaxError, ValueError):
        return
    for node in nodes:
        if isinstance(node, ast.Import | ast.ImportFrom):
            level, parent = (node.level, node.module or "") if isinstance(node, ast.ImportFrom) else (0, "")
            start = script.parents[level - 1] if 0 < level <= len(script.parents) else top
            for alias in node.names:
                for module in _module_files(start, f"{parent}.{alias.name}"):
                    _gather(module, top, found)


def _module_files(start: Path, dotted: str) -> list[Path]:
    parts = [part for part in dotted.split(".") if part]
    steps = [start.joinpath(*parts[:length]) for length in range(1, len(parts) + 1)]
    return [path for step in steps for path in (Path(f"{step}.py"), step / "__init__.py") if path.is_file()]


def companions(files: list[Path]) -> list[Path]:
    """The tracked files that these name and that lie beside them, such as a list of rules or a sourced library."""
    found = dict.fromkeys(path for path in files if path.is_file())
    tracked: dict[Path, list[str]] = {}
    waiting = list(found)
    while waiting and len(found) < MAX_COMPANIONS:
        script = waiting.pop()
        text = script.read_bytes()
        if script.parent not in tracked:
            tracked[script.parent] = git.names(script.parent, "ls-files", "-z")
        for name in tracked[script.parent]:
            path = script.parent / name
            # `require("./lib")` leaves the suffix out.
            spellings = (name, f"/{os.path.splitext(name)[0]}'", f'/{os.path.splitext(name)[0]}"', f'"{path.name}"')
            if path not in found and any(os.fsencode(each) in text for each in spellings) and _is_small(path):
                found[path] = None
                waiting.append(path)
    return [path for path in found if path not in files][:MAX_COMPANIONS]


def _is_small(path: Path) -> bool:
    return path.is_file() and not path.is_symlink() and path.stat().st_size < _MAX_BYTES
