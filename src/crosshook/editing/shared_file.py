"""Works out the new bytes of a file that we share with the user."""

from collections.abc import Sequence
from pathlib import Path

from crosshook.editing import blocks
from crosshook.editing.claims import Block, Claim, Item, Member
from crosshook.editing.document import Document, syntax_of
from crosshook.editing.entries import Reconciler
from crosshook.editing.ledger import Record, fingerprint
from crosshook.editing.text import Flaw, blaming, decode, line_start


def _last_line(text: str) -> str:
    return fingerprint(text[line_start(text, len(text)) :].encode("utf-8", "surrogateescape"))


class SharedFile:
    """`known` says whether `old` comes from the ledger, and so can tell what we created."""

    def __init__(self, path: Path, before: bytes | None, old: Record, *, known: bool) -> None:
        self.path, self.before, self.known = path, before, known
        if before is None:
            self.old = Record(created="target" if path.is_symlink() else "file")
        else:
            self.old = old
        self.new = Record(created=self.old.created, notes=dict(self.old.notes), open_line=self.old.open_line)

    def reconcile(self, claims: Sequence[Claim]) -> tuple[bytes | None, Record]:
        if self.before is None and not claims:
            return None, Record()
        bodies = {claim.text: claim.source for claim in claims if isinstance(claim, Block)}
        is_prose = bool(bodies) or self.old.block
        source = decode(self.before or b"", self.path, strict=not is_prose)
        with blaming(self.path):
            if is_prose:
                text = blocks.as_saved(self._edit_block(blocks.as_prose(source.text, self.path), bodies), self.path)
            else:
                text = self._edit_entries(source.text, [claim for claim in claims if isinstance(claim, Item | Member)])
        if not self.new.holds_claims():
            if not claims and self._removable() and not text.strip():
                return None, Record()
            if text.endswith("\n") and _last_line(text[:-1]) == self.new.open_line:
                text = text[:-1]
        try:
            return (self.before if text == source.text else source.encode(text)), self.new
        except UnicodeEncodeError:
            with blaming(self.path):
                raise Flaw("the text to be written is not valid Unicode", advice="Mend that text") from None

    def _removable(self) -> bool:
        """A file of ours that the user has since moved behind a link stays, or the link would dangle."""
        return self.new.created == "target" or (self.new.created == "file" and not self.path.is_symlink())

    def _end_line(self, text: str) -> str:
        if not text or text.endswith("\n"):
            return text
        self.new.open_line = self.new.open_line or _last_line(text)
        return text + "\n"

    def _edit_block(self, text: str, bodies: dict[str, str]) -> str:
        if len(bodies) > 1:
            raise Flaw("two linked files are meant to hold different text", advice="Make them separate files")
        present = blocks.has_block(text)
        if present and not self.known and not blocks.drop_block(text):
            self.new.created = "file"
        if not bodies:
            return blocks.drop_block(text)
        ((body, source),) = bodies.items()
        self.new.block, self.new.meaning = True, [blocks.mark_of(body)]
        return blocks.put_block(text if present else self._end_line(text), body, source)

    def _edit_entries(self, text: str, claims: list[Item | Member]) -> str:
        document = Document(syntax_of(self.path), text, self.new.notes, self._end_line)
        reconciler = Reconciler(document, self.old, self.new, claims)
        if not self.known:
            markers = [(claim.keys, claim.marker) for claim in claims if isinstance(claim, Item) and claim.marker]
            markers += [(tuple(entry["keys"]), entry["marker"]) for entry in self.old.items if "marker" in entry]
            if reconciler.adopt_containers(markers):
                self.new.created = "file"
        reconciler.run()
        if self.new.holds_claims() or (self.new.created and not self._removable()):
            return document.text
        if self.new.created and document.text.strip() == "{}":
            return ""
        return document.syntax.drop_root(document.text, self.new.notes)
