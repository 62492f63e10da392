"""A copy of each git folder. Its objects never change, so they are hard links, which are free until git drops them."""

from __future__ import annotations

import os
import stat

from crosshook.runtime.checksum import checksum
from crosshook.runtime.undo.copies import content_of, on_the_disk
from crosshook.runtime.undo.versions import GIT, held_by, version

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    from crosshook.runtime.undo.shapes import Repo
    from crosshook.runtime.undo.store import Store

_SIGNS = ("HEAD", "index", "config", "packed-refs", "logs/HEAD", "logs/refs/stash", "objects/pack")
_REF_FOLDERS = 64


def version_of(repo: Repo | None) -> str | None:
    return repo and version(repo["mode"], f"{GIT}{repo['number']}:{repo['stamp'] if repo['whole'] else ''}")


def copy_of(store: Store, found: str) -> str:
    """The folder that holds this version."""
    return os.path.join(store.copies.git_copies, held_by(found)[len(GIT) :].partition(":")[0])


def is_sound(folder: str) -> bool:
    has_refs = _has(folder, "refs/heads") or _has(folder, "refs", "packed-refs")
    return has_refs and _has(folder, "HEAD", "objects/pack")


def _has(folder: str, *names: str) -> bool:
    return all(os.path.exists(os.path.join(folder, name)) for name in names)


def head_of(folder: str) -> str:
    """The commit that is checked out, or else nothing. `folder` is a git folder, or that of a worktree."""

    def text(*names: str) -> str:
        try:
            return os.fsdecode(content_of(os.path.join(*names))).strip()
        except OSError:
            return ""

    head, common = text(folder, "HEAD"), os.path.join(folder, text(folder, "commondir"))
    if not head.startswith("ref: "):
        return head
    packed = (line.split() for line in text(common, "packed-refs").splitlines() if line.endswith(f" {head[5:]}"))
    return text(common, head[5:]) or next(packed, [""])[0]


def length_of_moves(folder: str) -> int:
    return _modified_at(os.path.join(folder, "logs", "HEAD"))[1]


def modules_of(root: str, path: str) -> list[str]:
    """The git folders of its submodules, which can go while it stays. Their names may hold slashes."""
    found, waiting = [], [f"{path}/modules"]
    for each in waiting:
        folder = os.path.join(root, each)
        if _has(folder, "HEAD"):
            found.append(each)
            waiting.append(f"{each}/modules")
        elif os.path.isdir(folder) and not os.path.islink(folder):
            waiting += [f"{each}/{name}" for name in os.listdir(folder)]
    return found


def look_at(store: Store, path: str, has_room: Callable[[int], bool]) -> tuple[str | None, str | None] | None:
    """Brings its copy up to date. Gives its versions if it has come, gone or been replaced."""
    repos, folder = store.notes["repos"], os.path.join(store.root, path)
    old = repos.get(path)
    if not is_sound(folder):
        return (version_of(repos.pop(path)), None) if old else None
    stamp, born = _stamp(folder), _changed_at(os.path.join(folder, "description"))
    if old and old["stamp"] == stamp:
        return None
    is_same = old is not None and (old["born"] == born != 0 or _goes_on(store, old, folder))
    if not is_same:
        store.notes["repos_made"] = store.notes.get("repos_made", 0) + 1
    number = old["number"] if old and is_same else store.notes["repos_made"]
    whole = _mirror(store, folder, os.path.join(store.copies.git_copies, str(number)), has_room)
    repos[path] = {"number": number, "stamp": stamp, "born": born, "mode": os.stat(folder).st_mode, "whole": whole}
    return None if is_same else (version_of(old), version_of(repos[path]))


def is_up_to_date(store: Store, path: str) -> bool:
    """One that has changed unseen may be gone, or be another repo by now."""
    folder = os.path.join(store.root, path)
    return is_sound(folder) and _stamp(folder) == store.notes["repos"][path]["stamp"]


def _goes_on(store: Store, old: Repo, folder: str) -> bool:
    """Whether it still holds the commit that was checked out, which a new repo in its place would not."""
    from crosshook.runtime.store.asking_git import blob_sizes

    head = head_of(os.path.join(store.copies.git_copies, str(old["number"])))
    return not head or bool(blob_sizes(folder, [head]))


def _changed_at(path: str) -> int:
    try:
        return os.lstat(path).st_ctime_ns
    except OSError:
        return 0


def _stamp(folder: str) -> str:
    """Git writes a ref by renaming, so a folder's time tells."""
    refs = [os.path.join(folder, "refs", name) for name in ("", "heads", "tags")]
    for parent in refs:
        if parent.rstrip(os.sep) != os.path.join(folder, "refs") and len(refs) < _REF_FOLDERS and os.path.isdir(parent):
            refs += [entry.path for entry in os.scandir(parent) if entry.is_dir()]
    times = [_modified_at(os.path.join(folder, name)) for name in (*_SIGNS, *refs)]
    return checksum(repr(times).encode())[-12:]


def _modified_at(path: str) -> tuple[int, int]:
    try:
        status = os.lstat(path)
    except OSError:
        return 0, 0
    return status.st_mtime_ns, status.st_size


def _files(source: str, target: str, immutable: bool = False) -> Iterator[tuple[os.DirEntry[str], str, bool]]:
    """What the copy lacks, each with whether it is an object. What git has since deleted goes, but for objects."""
    os.makedirs(target, 0o700, exist_ok=True)
    try:
        entries = {entry.name: entry for entry in os.scandir(source) if not entry.name.endswith(".lock")}
    except FileNotFoundError:
        return
    held = set(os.listdir(target))
    for name in () if immutable else held - entries.keys():
        remove(os.path.join(target, name))
    for name, entry in entries.items():
        copy = os.path.join(target, name)
        if name == "modules" and _has(source, "HEAD", "objects"):  # each has a copy of its own
            continue
        if entry.is_dir(follow_symlinks=False):
            is_objects = name == "objects" and (_has(source, "HEAD") or os.path.basename(source) == "lfs")
            yield from _files(entry.path, copy, (immutable or is_objects) and name != "info")
        elif immutable and (name in held or name.startswith("tmp_")):
            continue
        elif (entry.is_file() or entry.is_symlink()) and (immutable or _modified_at(copy) != _modified_at(entry.path)):
            yield entry, copy, immutable


def _mirror(store: Store, source: str, target: str, has_room: Callable[[int], bool]) -> bool:
    """False if some of it found no room, as on another disk, where nothing can be linked."""
    os.makedirs(store.copies.git_copies, 0o700, exist_ok=True)
    to_copy = [
        (entry.path, copy)
        for entry, copy, is_object in _files(source, target)
        if not (is_object and _linked(entry.path, copy))
    ]
    growth = {copy: on_the_disk(_modified_at(path)[1]) - on_the_disk(_modified_at(copy)[1]) for path, copy in to_copy}
    if not has_room(2 * sum(growth.values())):  # half is left for the files
        return False
    for path, copy in to_copy:
        try:
            _copy(path, copy)
        except FileNotFoundError:
            continue
        store.copies.count(growth[copy])
    return True


def _linked(path: str, copy: str) -> bool:
    try:
        os.link(path, copy)
    except OSError:
        return False
    return True


def _copy(path: str, copy: str) -> None:
    import shutil

    staged = f"{copy}.lock"
    remove(staged)
    shutil.copy2(path, staged, follow_symlinks=False)
    let_go(copy)
    os.replace(staged, copy)


def remove(path: str) -> None:
    if os.path.isdir(path) and not os.path.islink(path):
        import shutil

        for parent, _, names in os.walk(path) if os.name == "nt" else ():
            for name in names:
                let_go(os.path.join(parent, name))
        shutil.rmtree(path)
    elif os.path.lexists(path):
        let_go(path)
        os.unlink(path)


def let_go(path: str) -> None:
    """Windows neither deletes nor replaces a read-only file, as each of git's objects is."""
    if os.name == "nt" and os.path.isfile(path) and not os.path.islink(path):
        os.chmod(path, stat.S_IWRITE)


def put_back(store: Store, found: str, folder: str) -> None:
    """What remains of a damaged one stays. HEAD comes last, so that git takes it for a repo only when it is whole."""
    source = copy_of(store, found)
    for parent, folders, names in os.walk(source):
        here = os.path.normpath(os.path.join(folder, os.path.relpath(parent, source)))
        os.makedirs(here, exist_ok=True)
        for name in (*names, *(name for name in folders if os.path.islink(os.path.join(parent, name)))):
            kept, path = os.path.join(parent, name), os.path.join(here, name)
            is_object = not os.lstat(kept).st_mode & stat.S_IWUSR
            if (parent, name) != (source, "HEAD") and not (
                os.path.lexists(path) or (is_object and _linked(kept, path))
            ):
                _copy(kept, path)
    _copy(os.path.join(source, "HEAD"), os.path.join(folder, "HEAD"))
