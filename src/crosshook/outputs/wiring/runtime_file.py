"""The files of `.crosshook/` that are the same in every repo: the runtime as one file, and what starts it."""

import os
from collections.abc import Iterator
from functools import cache

from crosshook import __version__
from crosshook.editing.text import read_whole
from crosshook.outputs.wiring.notice_forms import in_powershell, in_sh
from crosshook.runtime.resources import PACKAGE

_SCRIPTS = "runtime/launcher/scripts"
_OF_EACH_AGENT = (
    "dialect.json",
    "evidence.json",
    "sandbox_repairs.json",
    "codec.py",
    "folder_trust.py",
    "transcripts.py",
)
_FOR_THE_REPOS_TOOLS = {
    # The nearest .gitignore wins, so no pattern further up can drop a file from here.
    ".gitignore": b"!*\n__pycache__/\n.DS_Store\n/local.json\n",
    # The scripts break if git gives them CRLF line ends.
    ".gitattributes": b"* text eol=lf\ncrosshook.py linguist-generated\npacks/** text=auto linguist-vendored\n",
    # prettier then skips a file that has no pragma. It holds every JSON file to have one, hence the parser.
    ".prettierrc": b'{ "parser": "markdown", "requirePragma": true }\n',
}


@cache
def launcher_files() -> dict[str, bytes]:
    """By their paths in the folder. The caller must not change the result."""
    scripts = {name: _read(f"{_SCRIPTS}/{name}") for name in ("README.md", "hook.sh", "hook.ps1", "launch.py")}
    scripts |= {"hook.sh": in_sh(scripts["hook.sh"]), "hook.ps1": in_powershell(scripts["hook.ps1"])}
    return {**scripts, **_FOR_THE_REPOS_TOOLS, "crosshook.py": _runtime_file(scripts["launch.py"])}


def _runtime_file(launch: bytes) -> bytes:
    """It opens as launch.py does, with the lines that tell linters and formatters to leave it alone."""
    directives = b"".join(launch.partition(b"# fmt: off\n")[:2])
    parts = [directives, f"# crosshook {__version__}, Apache-2.0\n".encode(), _read(f"{_SCRIPTS}/loader.py"), b"\n"]
    for name in sorted(_runtime_names()):
        lines = b"\n# " + _read(name).removesuffix(b"\n").replace(b"\n", b"\n# ") + b"\n"
        # No line ends in a space, which a commit hook would trim.
        parts.append(b"#: " + name.encode() + lines.replace(b"# \n", b"#\n"))
    return b"".join([*parts, b"#: end\n"])


def _runtime_names() -> Iterator[str]:
    yield from ("__init__.py", "testing.py", "adapters/__init__.py", *_files_under("runtime"))
    for folder in os.scandir(f"{PACKAGE}/adapters"):
        names = [name for name in _OF_EACH_AGENT if os.path.exists(f"{folder.path}/{name}")]
        names += ["__init__.py"] if any(name.endswith(".py") for name in names) else []
        yield from (f"adapters/{folder.name}/{name}" for name in names if not folder.name.startswith("_"))


def _files_under(folder: str) -> Iterator[str]:
    for item in os.scandir(f"{PACKAGE}/{folder}"):
        name = f"{folder}/{item.name}"
        if item.is_dir() and name != _SCRIPTS and item.name != "__pycache__":
            yield from _files_under(name)
        elif item.name.endswith((".py", ".json")) and not item.name.startswith("."):
            yield name


def _read(name: str) -> bytes:
    return read_whole(f"{PACKAGE}/{name}").replace(b"\r\n", b"\n")
