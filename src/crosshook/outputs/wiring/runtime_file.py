"""The files of `.crosshook/` that are the same in every repo: the runtime, and what starts it."""

import os
from binascii import crc32
from collections.abc import Iterator
from functools import cache

from crosshook import __version__
from crosshook.editing.ledger import fingerprint
from crosshook.editing.text import read_whole
from crosshook.outputs.wiring.notice_forms import in_powershell, in_sh
from crosshook.runtime.resources import PACKAGE

_PART_BYTES = 480_000  # pre-commit refuses a new file of over 500 kB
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
    ".gitattributes": b"* text eol=lf\nruntime-*.txt diff linguist-generated\npacks/** text=auto linguist-vendored\n",
    # prettier then skips a file that has no pragma. It holds every JSON file to have one, hence the parser.
    ".prettierrc": b'{ "parser": "markdown", "requirePragma": true }\n',
}


@cache
def launcher_files() -> dict[str, bytes]:
    """By their paths in the folder. The caller must not change the result."""
    scripts = {name: _read(f"{_SCRIPTS}/{name}") for name in ("README.md", "hook.sh", "hook.ps1", "launch.py")}
    scripts |= {"hook.sh": in_sh(scripts["hook.sh"]), "hook.ps1": in_powershell(scripts["hook.ps1"])}
    return {**runtime_files(), **scripts, **_FOR_THE_REPOS_TOOLS}


@cache
def runtime_files() -> dict[str, bytes]:
    """The parts come before their loader, so that an upgrade writes them first."""
    sources = [b"#: " + name.encode() + b"\n" + _read(name) for name in sorted(_runtime_names())]
    parts = [b""]
    for source in (each.removesuffix(b"\n") + b"\n" for each in sources):
        parts += [b""] * (len(parts[-1]) + len(source) > _PART_BYTES)
        parts[-1] += source
    build = f"{__version__} {fingerprint(b''.join(parts))[:12]}"
    # For the zero byte, spell checkers pass over the file. They would correct names such as `az aks` in it.
    files = {f"runtime-{n}.txt": sealed(f"crosshook {build}\0\n".encode() + part) for n, part in enumerate(parts, 1)}
    # It opens as launch.py does, with the lines that tell linters and formatters to leave it alone.
    directives = b"".join(_read(f"{_SCRIPTS}/launch.py").partition(b"# fmt: off\n")[:2])
    loader = _read(f"{_SCRIPTS}/loader.py").replace(
        b'BUILD, PARTS = "", 0', f'BUILD, PARTS = "{build}", {len(parts)}'.encode()
    )
    return {**files, "crosshook.py": directives + f"# crosshook {__version__}, Apache-2.0\n".encode() + loader}


def sealed(text: bytes) -> bytes:
    """The loader runs no part that a tool has rewritten."""
    return b"%s#: end %d\n" % (text, crc32(text))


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
