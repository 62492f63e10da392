"""Tells a repo's formatter and spell checker which files are generated, where no line in the files could."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from crosshook.config import Scope
from crosshook.editing import Block, Claim, Item, git, read_data, value_at
from crosshook.editing.claims import Contribution

_BIOME = ("biome.json", "biome.jsonc", ".biome.json", ".biome.jsonc")
_CSPELL = [
    f"{start}cspell{middle}.{suffix}"
    for start in (".", "", ".config/.", ".config/", ".vscode/.", ".vscode/")
    for middle in ("", ".config")
    for suffix in ("json", "jsonc", "yaml", "yml", "toml")
]
_CSPELL_IN_CODE = "cspell.config.*[jt]s"
_PRETTIER = (".prettierrc*", "prettier.config.*")
_DATA = (".json", ".jsonc", ".yaml", ".yml")


def contribute(scope: Scope, claims: Iterable[Claim]) -> Contribution:
    root = scope.root
    paths = {claim.path for claim in claims if claim.path.is_relative_to(root)}
    if scope.user or not paths:
        return Contribution([], [], [])
    own = _names(root, (path for path in paths if not path.is_relative_to(scope.folder)))
    found = list(_for_cspell(root, [".crosshook/**", *own]))
    # An item that we add to a tool's config is not laid out as each formatter would have it.
    biome = _first(root, _BIOME) or _new_config(root, "@biomejs/biome", "biome.json", "*biome.json*")
    edited = _names(root, filter(None, [*(claim.path for claim in found), biome]))
    found += [_for_biome(biome, [".crosshook/**", *own, *edited])] if biome else []
    found += _for_prettier(root, [name for name in (*own, *edited) if name.endswith(_DATA)])
    note = 'Add ".crosshook/**" and the agents\' hook files to "ignorePaths" in {}, which is code and so is left alone.'
    unedited = [path.name for path in root.glob(_CSPELL_IN_CODE) if b".crosshook" not in path.read_bytes()]
    return Contribution(found, [note.format(name) for name in unedited], [])


def _names(root: Path, paths: Iterable[Path]) -> list[str]:
    names = {path.relative_to(root).as_posix() for path in paths} - {".gitignore", "package.json"}
    return sorted(re.sub(r"[][{}*?!]", "?", name) for name in names)


def _first(root: Path, names: Iterable[str]) -> Path | None:
    return next((root / name for name in names if (root / name).is_file() and not (root / name).is_symlink()), None)


def _new_config(root: Path, package: str, name: str, others: str) -> Path | None:
    """For a tool that the repo runs on its defaults. Beside any config of the user's, a new one could displace it."""
    if not _in_the_package(root, "devDependencies", package) or not (root / ".git").exists():
        return None
    may_have_others = git.unignored(root, f":(icase){others}") != []
    return None if may_have_others or (root / name).is_symlink() else root / name


def _for_biome(file: Path, generated: list[str]) -> Claim:
    """An override, since a list of files to check would have to restate the default."""
    declared = _in_the_package(file.parent, "devDependencies", "@biomejs/biome")
    is_first = re.search(r"schemas/1\.|^\D*1\.", f"{declared or ''} {value_at(read_data(file), ['$schema'])}")
    key, sorter = ("include", "organizeImports") if is_first else ("includes", "assist")
    off = {tool: {"enabled": False} for tool in ("formatter", "linter", sorter)}
    return Item(file, ("overrides",), {key: generated, **off}, ".crosshook/**")


def _for_prettier(root: Path, generated: list[str]) -> Iterator[Claim]:
    has_settings = any(any(root.glob(name)) for name in _PRETTIER) or _in_the_package(root, "prettier") is not None
    file = root / ".prettierignore"
    if generated and (has_settings or _in_the_package(root, "devDependencies", "prettier")) and not file.is_symlink():
        yield Block(file, "\n".join(f"/{name}" for name in generated))


def _in_the_package(root: Path, *keys: str) -> object:
    return value_at(read_data(root / "package.json"), keys)


def _for_cspell(root: Path, generated: list[str]) -> Iterator[Claim]:
    file, keys = _first(root, _CSPELL), tuple[str, ...]()
    if not file and isinstance(_in_the_package(root, "cspell"), dict):
        file, keys = root / "package.json", ("cspell",)
    if file := file or _new_config(root, "cspell", "cspell.json", "*cspell*"):
        words = {word for name in generated for word in re.findall("[a-z]{4,}", name.partition("/")[0].lower())}
        yield from (Item(file, (*keys, "words"), word) for word in sorted(words))  # since this file now has them
        yield from (Item(file, (*keys, "ignorePaths"), name) for name in ("crosshook.toml", *generated))
