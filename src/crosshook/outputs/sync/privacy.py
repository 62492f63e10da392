"""A copy is never more readable than its source."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from crosshook.config import Config
from crosshook.editing import Block, Claim, Item, Member, OwnedFile, Plan
from crosshook.editing.claims import Contribution

_READERS = ((0o040, 0o070), (0o004, 0o007))  # the group and the others: the bit to read, and all of theirs


def kept_private(planned: Plan, config: Config, parts: Iterable[Contribution]) -> Plan:
    withheld: dict[Path, int] = {}
    compiled = OwnedFile(config.scope.folder / "hooks.json", b"")
    imported = [config.scope.root / each["hooks"] for each in config.data.get("import", ()) if "hooks" in each]
    copies: list[tuple[Claim, Path]] = [(compiled, source) for source in (config.scope.source, *imported)]
    copies += [copy for part in parts for copy in (*part.copies, *_named_sources(part.claims, config.scope.root))]
    for claim, source in copies:
        if source.is_file() and (bits := sum(all_ for read, all_ in _READERS if not source.stat().st_mode & read)):
            # The ledger repeats each setting that we add to a file.
            for path in (claim.path, *[planned.ledger] * isinstance(claim, Item | Member)):
                withheld[path] = withheld.get(path, 0) | bits
    return planned._replace(withheld=withheld)


def _named_sources(claims: Iterable[Claim], root: Path) -> Iterator[tuple[Claim, Path]]:
    for claim in claims:
        names = claim.source.replace(" or ", ", ").split(", ") if isinstance(claim, Block | OwnedFile) else []
        yield from ((claim, Path.home() / name[2:] if name[:2] == "~/" else root / name) for name in names if name)
