"""Reads `NAME[@REV]` and `SOURCE[@REV]`, and says whether a pack is the one meant, at the revision meant."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from crosshook.commands.packs.fetching import gathered
from crosshook.config.hooks import split_names
from crosshook.config.pack_copies import content_hash
from crosshook.config.pack_pins import Pin, was_edited
from crosshook.config.pack_sources import is_remote, place_of, without_logins
from crosshook.config.pack_versions import is_a_commit_id, is_at_least, version_of
from crosshook.runtime.errors import CrosshookError
from crosshook.runtime.quoting import as_typed

_UP_TO_THE_PATH = re.compile(r"[a-z][a-z0-9+.-]*://[^/]*|[^/\\:]{2,}:|", re.I)
_HOST_FIRST = re.compile(r"[\w-]+(\.[\w-]+)+/")
_NO_REV = re.compile(r"^$|^-|[\s,:*?^~\\]")


class Requirement(NamedTuple):
    pack: str  # a name or a source
    rev: str | None = None

    @property
    def is_a_source(self) -> bool:
        return bool(re.search(r"[/\\:]|^[.~]", self.pack))

    @property
    def source(self) -> str:
        return f"https://{self.pack}" if _HOST_FIRST.match(self.pack) else self.pack

    def means(self, pin: Pin, root: Path) -> bool:
        if self.is_a_source:
            return place_of(self.source, root) == place_of(pin.table["source"], pin.base)
        return self.pack.lower() == pin.name.lower()


def requirements(given: Iterable[str], pins: Sequence[Pin], root: Path) -> Iterator[Requirement]:
    """A path may hold an `@`, a comma or a space too, so a reading that names one of the packs goes first."""

    def known(text: str) -> Requirement | None:
        return next((each for each in _readings(text) if any(each.means(pin, root) for pin in pins)), None)

    for item in map(without_logins, given):
        if not (words := split_names(item)):
            raise CrosshookError("--require was given an empty text. It takes NAME[@REV] or SOURCE[@REV]")
        for word in [item] if " " in item and Requirement(item).is_a_source and known(item) else words:
            found = known(word) or next(_readings(word), None)
            if found is None:
                raise CrosshookError(f'--require takes NAME[@REV] or SOURCE[@REV], and "{word}" is neither')
            yield found


def _readings(text: str) -> Iterator[Requirement]:
    """An `@` before the host is a login. A rev may hold one as well, as in `policy@1.2.0`."""
    head = _UP_TO_THE_PATH.match(text) if is_remote(text) else None
    marks = [at for at in range(head.end() if head else 0, len(text)) if text[at] == "@"]
    for at in marks:
        if at and not _NO_REV.search(text[at + 1 :]):
            yield Requirement(text[:at], text[at + 1 :])
    if not marks or (Requirement(text[: marks[0]]).is_a_source and re.search(r"[/\\]", text[marks[-1] :])):
        yield Requirement(text)


def shortfall(wanted: Requirement, pin: Pin, *, user: bool = False) -> str | None:
    """Why a pack that `wanted` means does not count: the rest of a sentence."""
    if not (wanted.rev or wanted.is_a_source):
        return None
    table = pin.table
    update = f"crosshook update {pin.name}{' --user' * user}"
    run = f'In the pack "{pin.brought_by}", which brings it, run: {update}' if pin.brought_by else f"Run: {update}"
    if was_edited(table):
        return f"is not what its [[pack]] table says, which was edited after the copy was fetched. {run}"
    by_commit = not wanted.rev or (
        is_a_commit_id(wanted.rev) and table.get("commit", "").startswith(wanted.rev.lower())
    )
    by_name = table.get("rev") == wanted.rev
    move = f"{run} --rev {as_typed(wanted.rev or '')}"
    if wanted.rev and not (by_commit or by_name or is_at_least(table.get("rev", ""), wanted.rev)):
        at = f"is at {pin.revision}" if pin.revision else "has no revision"
        return f"{at}, and must be at {wanted.rev}{' or a later version tag' * bool(version_of(wanted.rev))}. {move}"
    is_tag = pin.is_sealed_tag
    if "seal" not in table:  # so only the source can say what the copy is
        rev = table.get("commit", table.get("rev")) if by_commit else table["rev"]
        try:
            fetched = gathered(table["source"], rev, pin.base)
        except CrosshookError as error:
            return f"has no seal, and its source could not vouch for it: {without_logins(str(error))}. {run}"
        if content_hash(fetched.files) != table["content"]:
            return f"is not what its source has{f' at {rev}' if rev else ''}. {run}"
        is_tag = fetched.is_tag
    return None if by_commit or by_name or is_tag else f"follows {table['rev']}, which is no tag. {move}"
