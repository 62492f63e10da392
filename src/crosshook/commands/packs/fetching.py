"""Reads a pack's files from git or from a folder. Nothing is checked out, so no filter or hook of the pack's runs."""

import os
import posixpath
import re
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from crosshook.config import Scope, pack_copies
from crosshook.config.loading import checked
from crosshook.config.pack_copies import MAX_BYTES, MAX_DEPTH, MAX_FILES, PACKS, TOO_LARGE, PackFile, name_of
from crosshook.config.pack_sources import is_remote, split, without_logins
from crosshook.config.pack_versions import is_a_commit_id
from crosshook.editing.text import with_unix_lines
from crosshook.runtime.errors import CrosshookError
from crosshook.runtime.secrets import in_text, likeness

_SECONDS = 300
_SHA256_LENGTH = 64
_LFS_POINTER = b"version https://git-lfs.github.com/spec/"
_LINK, _SUBMODULE, _EXECUTABLE = "120000", "160000", "100755"
_OF_THE_CALLERS_REPO = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR")


class Fetched(NamedTuple):
    files: dict[str, PackFile]
    commit: str | None = None
    is_tag: bool = False


def fetch(source: str, rev: str | None, base: Path) -> Fetched:
    """A relative source starts at `base`."""
    _refuse_odd(source, rev)
    url, folder = _located(source, rev, base)
    if url:
        found = _from_git(url, rev, folder)
    else:
        found = Fetched(pack_copies.files_in(Path(folder)) if Path(folder, "crosshook.toml").exists() else {})
    if "crosshook.toml" not in found.files:
        where = f" at commit {found.commit[:12]}" if found.commit else ""
        raise CrosshookError(f"{source} has no crosshook.toml{where}. For a folder in a repo, write URL//folder")
    if pointer := next((name for name, file in found.files.items() if file.data.startswith(_LFS_POINTER)), None):
        raise CrosshookError(f"{pointer} is kept in Git LFS, so git has only a pointer to it. Commit the file itself")
    if len({name.casefold() for name in found.files}) < len(found.files):
        raise CrosshookError(f"{source} has files whose names differ only in case, which many disks cannot hold")
    return found


def tags_of(source: str, base: Path, *, descending_from: str | None = None) -> list[str]:
    """All of a git source's tags, or those that are later in its history than that commit."""
    _refuse_odd(source, None)
    url, _ = _located(source, descending_from or "HEAD", base)
    with tempfile.TemporaryDirectory(prefix="crosshook-pack-", ignore_cleanup_errors=True) as scratch:
        return _Repo(scratch).tags(url or source, descending_from)


def _located(source: str, rev: str | None, base: Path) -> tuple[str | None, str]:
    """The repo to fetch from and the folder in it; or None, and a plain folder."""
    repo, folder = split(source)
    if is_remote(repo):
        return repo, folder
    path = (base / os.path.expanduser(repo)).resolve()
    if not path.is_dir():
        raise CrosshookError(f"{source} is neither a folder nor a git URL")
    top = next((each for each in (path, *path.parents) if _is_repo(each)), None)
    if top is None and rev:
        raise CrosshookError(f"{source} is in no git repo, so it has no rev {rev}")
    if top and (rev or top == path):
        inner = (path.relative_to(top) / folder).as_posix()
        return str(top), "" if inner == "." else inner
    return None, str(path / folder)


def _is_repo(folder: Path) -> bool:
    return (folder / ".git").is_file() or any(
        (each / "HEAD").is_file() and (each / "refs").is_dir() for each in (folder / ".git", folder)
    )


def _refuse_odd(source: str, rev: str | None) -> None:
    for what, text in (("source", source), ("rev", rev)):
        if text is not None and (not text.strip() or not text.isprintable() or text.lstrip().startswith("-")):
            raise CrosshookError(f"{text!r} cannot be a {what}: it is empty, or git would take it for an option")
    if re.match(r"\w+::|\w+://([^/@]*@)?-", source):
        raise CrosshookError(f"{source} cannot be a source: git would run it as a command, or take it for an option")
    if likeness.is_a_secret_address(re.sub(r"(?<=[^/:])/(?!/)[^?]*", "/", source)) or in_text.find(source):
        raise CrosshookError(
            "the source holds a password or a token, which would be committed. Use git's credential helper"
        )
    if rev and re.search(r"[\s:*?^~\\]|^\+", rev):
        raise CrosshookError(f"{rev!r} is no tag, branch or commit")


class _Repo:
    """An empty repo to fetch into, with the user's own git and its credentials."""

    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._environment = {name: value for name, value in os.environ.items() if name not in _OF_THE_CALLERS_REPO}
        self._environment.pop("GIT_DEFAULT_HASH", None)

    def run(self, *words: str, stdin: bytes = b"") -> bytes:
        command = ["git", f"--git-dir={self._folder}", *words]
        try:
            done = subprocess.run(command, input=stdin, capture_output=True, env=self._environment, timeout=_SECONDS)
        except FileNotFoundError:
            raise CrosshookError("git is not installed, and a pack is fetched with it") from None
        except subprocess.TimeoutExpired:
            raise CrosshookError(f"git {words[0]} took more than {_SECONDS} seconds") from None
        if done.returncode:
            said = done.stderr.decode(errors="replace").strip().partition("\n")[0].removeprefix("fatal: ")
            raise CrosshookError(f"git {words[0]} failed: {without_logins(said)}")
        return done.stdout

    def _start(self, url: str) -> list[str]:
        """Makes this a repo with the source's kind of hash. Gives the source's refs, each after its id."""
        listed = self.run("ls-remote", "--", url).decode(errors="replace").split()
        hashing = "sha256" if listed and len(listed[0]) == _SHA256_LENGTH else "sha1"
        self.run("init", "--bare", "--quiet", "--template=", f"--object-format={hashing}", self._folder)
        return listed

    def tags(self, url: str, descending_from: str | None) -> list[str]:
        refs = [ref for ref in self._start(url)[1::2] if ref.startswith("refs/tags/") and not ref.endswith("^{}")]
        if refs and descending_from:
            self.run("fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--", url, "refs/tags/*:refs/tags/*")
            is_reached = descending_from.encode() in self.run("rev-list", "--tags").split()
            later = set(self._tags_that("contains", descending_from)) if is_reached else set()
            refs = sorted(later.difference(self._tags_that("points-at", descending_from)))
        return [ref.removeprefix("refs/tags/") for ref in refs]

    def _tags_that(self, relation: str, commit: str) -> list[str]:
        listed = self.run("for-each-ref", "--format=%(refname)", f"--{relation}={commit}", "refs/tags")
        return listed.decode(errors="replace").split()

    def commit_of(self, url: str, rev: str | None) -> tuple[str, bool]:
        """Fetches it, and says whether `rev` is a tag."""
        refs = [f"refs/tags/{rev}", f"refs/heads/{rev}", rev] if rev else ["HEAD"]
        listed = self._start(url)
        ref = next((each for each in refs if each in listed[1::2]), None)
        if ref:
            self.run("fetch", "--quiet", "--depth=1", "--no-tags", "--no-recurse-submodules", "--", url, ref)
        elif rev and is_a_commit_id(rev):
            self._fetch_commit(url, rev, is_whole=bool(listed) and len(rev) == len(listed[0]))
        try:
            commit = self.run("rev-parse", "--verify", f"{'FETCH_HEAD' if ref else rev}^{{commit}}").decode().strip()
        except CrosshookError:
            raise CrosshookError(f'{url} has no tag, branch or commit "{rev}"' if rev else f"{url} is empty") from None
        return commit, bool(ref and ref.startswith("refs/tags/"))

    def _fetch_commit(self, url: str, rev: str, *, is_whole: bool) -> None:
        """Not every server gives a commit by its hash, and none by a part of it."""
        with suppress(CrosshookError):
            if is_whole:
                self.run("fetch", "--quiet", "--depth=1", "--no-tags", "--no-recurse-submodules", "--", url, rev)
                return
        self.run("fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--", url, "refs/*:refs/all/*")

    def blobs(self, ids: list[str]) -> dict[str, bytes]:
        output, found, at = self.run("cat-file", "--batch", stdin="".join(f"{each}\n" for each in ids).encode()), {}, 0
        for each in ids:
            start = output.index(b"\n", at) + 1
            end = start + int(output[at:start].split()[2])
            found[each], at = output[start:end], end + 1
        return found


def _from_git(url: str, rev: str | None, folder: str) -> Fetched:
    with tempfile.TemporaryDirectory(prefix="crosshook-pack-", ignore_cleanup_errors=True) as scratch:
        repo = _Repo(scratch)
        commit, is_tag = repo.commit_of(url, rev)
        entries: dict[str, tuple[str, str]] = {}
        prefix, size = f"{folder}/" if folder else "", 0
        for line in os.fsdecode(repo.run("ls-tree", "-r", "-l", "-z", commit)).split("\0")[:-1]:
            facts, _, path = line.partition("\t")
            (mode, _, blob, length), name = facts.split(), path.removeprefix(prefix)
            if not path.startswith(prefix) or not pack_copies.belongs(name):
                continue
            if mode == _SUBMODULE:
                raise CrosshookError(f"{name} is a submodule, which a pack cannot hold")
            if {"", ".", ".."}.intersection(name.split("/")) or re.search(r"[\\:]", name) or not name.isprintable():
                raise CrosshookError(f"the path {name!r} leaves the pack, or is one that Windows cannot hold")
            entries[name], size = (mode, blob), size + int(length)
            if size > MAX_BYTES or len(entries) > MAX_FILES:
                raise CrosshookError(TOO_LARGE)
        blobs = repo.blobs([blob for _, blob in entries.values()])
    files = {name: _file(name, entries, blobs) for name in entries}
    if sum(len(file.data) for file in files.values()) > MAX_BYTES:
        raise CrosshookError(TOO_LARGE)
    return Fetched(files, commit, is_tag)


def _file(name: str, entries: dict[str, tuple[str, str]], blobs: dict[str, bytes]) -> PackFile:
    """A link is copied as the file that it leads to."""
    at, passed = name, set()
    while at in entries and at not in passed:
        mode, blob = entries[at]
        if mode != _LINK:
            return PackFile(with_unix_lines(blobs[blob]), mode == _EXECUTABLE)
        passed.add(at)
        at = posixpath.normpath(posixpath.join(posixpath.dirname(at), os.fsdecode(blobs[blob])))
    raise CrosshookError(f"{name} is a link that leaves the pack, or leads to no file in it")


def gathered(source: str, rev: str | None, base: Path, chain: tuple[str, ...] = ()) -> Fetched:
    """`chain` holds the sources of the packs that led here. A pack's own copy of another is taken as it is."""
    identity = _identity(source, base)
    if identity in chain or len(chain) >= MAX_DEPTH:
        raise CrosshookError(f"these packs form a cycle, or lie too deep: {' uses '.join((*chain, identity))}")
    pack = fetch(source, rev, base)
    files = dict(pack.files)
    for table in checked(Scope(Path(source)), files["crosshook.toml"].data).data.get("pack", ()):
        folder, inner = f"{PACKS}/{name_of(table)}", table["source"]
        if _identity(inner, Path(identity)) in (*chain, identity) or f"{folder}/crosshook.toml" not in files:
            # Or a pack from elsewhere could have any folder of this machine committed.
            if is_remote(identity) and not is_remote(inner.removeprefix("file://")):
                raise CrosshookError(f"{source} uses the folder {inner}, and has no copy of it. Run add in that pack")
            used = gathered(inner, table.get("commit", table.get("rev")), Path(identity), (*chain, identity))
            files |= {f"{folder}/{name}": file for name, file in used.files.items()}
    if len(files) > MAX_FILES or sum(len(file.data) for file in files.values()) > MAX_BYTES:
        raise CrosshookError(TOO_LARGE)
    return pack._replace(files=files)


def _identity(source: str, base: Path) -> str:
    repo, folder = split(source.removeprefix("file://"))
    if is_remote(repo):
        return repo.rstrip("/").removesuffix(".git") + f"//{folder}" * bool(folder)
    return str((base / os.path.expanduser(repo) / folder).resolve())
