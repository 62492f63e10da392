"""`update --check`: what each pack's source has that its copy lacks."""

from dataclasses import dataclass
from typing import Literal

from crosshook.commands.packs.changing import place_of_pack
from crosshook.commands.packs.fetching import gathered, tags_of
from crosshook.config import Scope, load
from crosshook.config.pack_copies import content_hash
from crosshook.config.pack_pins import Pin, own_pins, was_edited
from crosshook.config.pack_sources import without_logins
from crosshook.config.pack_versions import newest, version_of
from crosshook.runtime.errors import CrosshookError
from crosshook.runtime.quoting import as_typed

State = Literal["current", "behind", "unknown"]


@dataclass(frozen=True)
class Standing:
    """`latest` is the tag or commit that the source has instead."""

    name: str
    source: str
    rev: str | None
    commit: str | None
    state: State
    latest: str | None
    what: str


def standings(name: str | None, scope: Scope) -> list[Standing]:
    """Of one pack, or of all. A source that cannot be read is "unknown", and the others are still asked."""
    config = load(scope)
    if config.raw is None:
        raise CrosshookError(f"there is no {scope.source}, so no pack to check")
    pins = own_pins(config)
    return [_standing(pin, scope) for pin in ([pins[place_of_pack(config, name)]] if name else pins)]


def _standing(pin: Pin, scope: Scope) -> Standing:
    table = pin.table
    try:
        state, latest, what = _compared(pin, f"crosshook update {pin.name}{' --user' * scope.user}")
    except (CrosshookError, OSError) as error:
        state, latest, what = "unknown", None, f"could not be checked: {without_logins(str(error))}"
    source = without_logins(table["source"])
    return Standing(pin.name, source, table.get("rev"), table.get("commit"), state, latest, what)


def _compared(pin: Pin, update: str) -> tuple[State, str | None, str]:
    source, rev = pin.table["source"], pin.table.get("rev")
    now = gathered(source, rev, pin.base)
    has_moved = now.commit != pin.table.get("commit")
    is_a_commit = bool(rev and now.commit and now.commit.startswith(rev.lower()))
    if rev and now.commit and (now.is_tag or is_a_commit):
        if now.is_tag and version_of(rev):
            later = newest(tags_of(source, pin.base), after=rev)
        else:
            later = newest(tags_of(source, pin.base, descending_from=now.commit))
        if later:
            return "behind", later, f"{later} is out. To take it: {update} --rev {as_typed(later)}"
    if was_edited(pin.table):
        return "behind", now.commit, f"its table was edited after the copy was fetched. To fetch it: {update}"
    if has_moved and now.commit and now.is_tag:
        return "behind", now.commit, f"the tag is now at another commit. If you trust it: {update} --rev {now.commit}"
    if has_moved and now.commit:
        return "behind", now.commit, f"its branch has moved to {now.commit[:12]}. To follow it: {update}"
    if content_hash(now.files) != pin.table.get("content"):
        return "behind", now.commit, f"its source has other files than the copy. To take them: {update}"
    return "current", None, "up to date"
