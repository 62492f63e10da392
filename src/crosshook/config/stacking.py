"""Finds the layers that one crosshook.toml brings with it: its packs, its packages, and a person's own additions."""

from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from crosshook.config import pack_copies, rebasing
from crosshook.config.hooks import SKIPPED, as_list, default_name
from crosshook.config.imports import as_tables
from crosshook.config.loading import checked, with_hooks
from crosshook.config.model import FOLDER, LOCAL, PACK, Config, Layer
from crosshook.config.scope import Scope
from crosshook.editing import read_bytes
from crosshook.runtime.engine.hooklist import LOCAL_SOURCE
from crosshook.runtime.errors import CrosshookError, Refusal, unknown
from crosshook.runtime.matching.globs import alternatives

MAX_FOLDERS = 1000


class _Loosening(NamedTuple):
    skip: list[str]
    observe: bool


def packs_of(config: Config) -> list[Layer]:
    """Each after those that it uses itself. One that two packs share comes twice, since each may skip a part."""
    found: dict[str, tuple[str, Layer]] = {}
    _gather_packs(config, "", _Loosening([], observe=False), found)
    return [layer for _, layer in found.values()]


def _gather_packs(user: Config, above: str, loosened: _Loosening, found: dict[str, tuple[str, Layer]]) -> None:
    """`above` is the folder of the pack that `user` is, and `loosened` what the project's table for it says."""
    own: set[str] = set()
    for index, table in enumerate(user.data.get("pack", ())):
        with user.blaming(("pack", index)):
            name = pack_copies.name_of(table)
            if above.count(pack_copies.PACKS) >= pack_copies.MAX_DEPTH:
                raise CrosshookError(f"packs may use packs {pack_copies.MAX_DEPTH} deep at most")
        folder = f"{above}/{pack_copies.PACKS}/{name}".lstrip("/")
        copy = pack_copies.as_staged(user.scope.root / pack_copies.PACKS / name)
        content = _pinned_content(user, index, name, copy, nested=bool(above))
        twin = found.get(name.lower())
        if name.lower() in own or (twin and twin[0] != content):
            raise user.error(("pack", index), f'two packs are named "{name}"; give one a name of its own')
        own.add(name.lower())
        pack = _with_its_imports(_inheriting(checked(Scope(copy), read_bytes(copy / "crosshook.toml")), user))
        if "folders" in pack.data:
            raise pack.error(("folders",), "a pack cannot list folders, since it does not know the project's")
        asked = _Loosening(
            [*as_list(table.get("skip", ())), *loosened.skip], loosened.observe or table.get("mode") == "observe"
        )
        before = set(found)
        _gather_packs(pack, folder, asked, found)
        twin = found.get(name.lower())  # it may use a pack of its own name
        inner = [found[each][1].config for each in found.keys() - before]
        _check_skips(user, index, name, [pack, *inner])
        try:
            with_hooks(pack)  # so that a fault is blamed on the pack's own words
        except Refusal as error:
            mend = f"Mend it in the pack's source and run: crosshook update {name}"
            raise pack_copies.PackDrift(f"{error.fault}. {mend}") from None
        with user.blaming(("pack", index)):
            data = _loosened(rebasing.for_pack(pack.data, copy, folder), asked)
        layer = Layer(f"{PACK} {name}", with_hooks(pack._replace(data=data)), folder, asked.observe)
        found[f"{name.lower()} {folder}" if twin else name.lower()] = (content, layer)


def _pinned_content(user: Config, index: int, name: str, copy: Path, *, nested: bool) -> str:
    """The pin of the pack that holds a nested one covers that one too."""
    table, flag = user.data["pack"][index], " --user" * user.scope.user
    shown, mend = user.scope.shown(copy), f"crosshook update {name}{flag}"
    if not (copy / "crosshook.toml").is_file() or not (nested or "content" in table):
        raise pack_copies.PackDrift(f'the pack "{name}" is missing from {shown}. To fetch it: {mend}')
    try:
        content = pack_copies.content_hash(pack_copies.files_in(copy))
    except CrosshookError:
        content = "past the limits"
    if not nested and content != table["content"]:
        again = f" --rev {table['commit']}" if "commit" in table else ""
        raise pack_copies.PackDrift(
            f'the pack "{name}" was edited: {shown} is not what its pin in crosshook.toml says. '
            f"Restore that folder from version control, or run: {mend}{again}"
        )
    return content


def _named(config: Config) -> Iterator[tuple[str, dict[str, Any]]]:
    for table in config.data.get("hook", ()):
        yield table.get("name") or default_name(table["command"]), table
    yield from ((table["name"], table) for table in config.data.get("rule", ()) if "name" in table)


def _check_skips(user: Config, index: int, name: str, packs: list[Config]) -> None:
    named = [pair for pack in packs for pair in _named(pack)]
    for skipped in as_list(user.data["pack"][index].get("skip", ())):
        tables = [table for each, table in named if each == skipped]
        if not tables:
            fault = unknown(f'hook or rule of the pack "{name}"', skipped, [each for each, _ in named])
            raise user.error(("pack", index, "skip"), str(fault))
        if any(table.get("required") for table in tables):
            raise user.error(
                ("pack", index, "skip"), f'the pack "{name}" requires "{skipped}", so it cannot be skipped'
            )


def _loosened(data: dict[str, Any], asked: _Loosening) -> dict[str, Any]:
    """Skipped tables keep their places, so that the others are still found by number."""
    names = {id(table): name for name, table in _named(Config(Scope(Path()), None, data))}
    for table in (each for kind in ("hook", "rule") for each in data.get(kind, ()) if not each.get("required")):
        if names.get(id(table)) in asked.skip:
            table["mode"] = SKIPPED
        elif asked.observe:
            table["mode"] = "observe"
    return data


def _with_its_imports(config: Config) -> Config:
    if "import" not in config.data:
        return config
    return config._replace(data=as_tables(with_hooks(config)))


def _inheriting(layer: Config, parent: Config) -> Config:
    inherited = {"agents": parent.data["agents"]} if "agents" in parent.data else {}
    return layer._replace(data=inherited | layer.data)


def listed_folders(config: Config) -> list[str]:
    root = config.scope.root
    found: dict[str, None] = {}
    for index, pattern in enumerate(as_list(config.data.get("folders", ()))):
        at, plain = ("folders", index), PurePosixPath(pattern.replace("\\", "/"))
        if config.scope.user:
            raise config.error(at[:1], "only a project has folders")
        if not pattern.isprintable() or pattern.startswith(("/", "~")) or ".." in plain.parts or not plain.parts:
            raise config.error(at[:1], f'"{pattern}" is no folder inside the project')
        try:
            files = sorted(
                file for each in {str(plain), *alternatives(str(plain))} for file in root.glob(f"{each}/crosshook.toml")
            )
        except (ValueError, NotImplementedError):
            raise config.error(at[:1], f'"{pattern}" is no glob: ** must be a whole step of the path') from None
        for file in files:
            name = file.parent.relative_to(root)
            vendored = {".crosshook", "node_modules", ".git"}.intersection(name.parts) - set(plain.parts)
            if not file.resolve().is_relative_to(root.resolve()):
                raise config.error(at[:1], f"{name} is a link that leaves the project")
            if name.parts and not vendored and not (file.parent / ".git").is_file():  # that is another checkout
                found[name.as_posix()] = None
    if len(found) > MAX_FOLDERS:
        raise config.error(("folders",), f"these name {len(found):,} folders, and the limit is {MAX_FOLDERS:,}")
    return list(found)


def folders_of(config: Config) -> Iterator[Layer]:
    for folder in listed_folders(config):
        own = _with_its_imports(_part_of(config, Scope(config.scope.root / folder)))
        with_hooks(own)  # so that a fault is blamed on the package's own words
        restated = own._replace(data=rebasing.for_folder(own.data, folder))
        yield Layer(f"{FOLDER} {folder}", with_hooks(restated), folder, written=own.data)


def local_layer(config: Config, agents: Sequence[str]) -> Layer | None:
    """`agents` are those that the team has wired."""
    scope = config.scope._replace(file=LOCAL_SOURCE)
    if scope.user or not scope.source.is_file():
        return None
    own = _part_of(config, scope)
    if "import" in own.data:
        raise own.error(("import", 0), '"import" belongs in crosshook.toml')
    return Layer(LOCAL, with_hooks(own._replace(data=({"agents": list(agents)} if agents else {}) | own.data)))


def _part_of(config: Config, scope: Scope) -> Config:
    own = checked(scope, read_bytes(scope.source))
    for key in own.data.keys() & {"pack", "folders"}:
        raise own.error((key,), f'"{key}" belongs in the crosshook.toml at the root')
    return _inheriting(own, config)
