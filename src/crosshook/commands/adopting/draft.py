"""An import under way: the config that it edits, and what it has to report."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from crosshook.adapters.registry import Agent, select
from crosshook.config import ConfigEditor
from crosshook.config.imports.source import PERSONAL, Left
from crosshook.config.sources import Sources
from crosshook.runtime.errors import CrosshookError, Refusal
from crosshook.runtime.secrets import in_text


class Draft:
    """`owners` are the agents whose config is read, and `targets` those that are to get it."""

    def __init__(self, editor: ConfigEditor, owners: list[Agent], targets: list[str], plugins: list[Path]) -> None:
        self.editor, self.owners, self.targets, self.plugins = editor, owners, targets, plugins
        self.scope = editor.config.scope
        self.sources = Sources(self.scope)
        self.taken: Counter[str] = Counter()
        self.left: list[Left] = []
        self.notes: list[str] = []

    def agents_key(self, agents: Iterable[str] | None = None) -> dict[str, list[str]]:
        """Empty where the file's default says the same."""
        listed = list(dict.fromkeys(self.targets if agents is None else agents))
        default = select(self.editor.agents_of({}))
        is_default = set(listed) == set(default.listed)
        return {} if is_default else {"agents": listed}

    def leave(self, path: Path, what: str, why: str) -> None:
        left = Left(self.scope.shown(path), in_text.redact(what), why)
        if left not in self.left:
            self.left.append(left)

    def is_shared(self, path: Path, what: str) -> bool:
        """False, and reported, for a file that must not reach a tracked one."""
        personal = self.sources.is_personal(path)
        if personal:
            self.leave(path, what, PERSONAL)
        return not personal

    @contextmanager
    def reading(self, path: Path) -> Iterator[None]:
        """One bad file does not stop the rest."""
        try:
            yield
        except CrosshookError as error:
            self.leave(path, "all of it", error.fault if isinstance(error, Refusal) else str(error))
