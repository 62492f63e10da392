"""The real secrets: the values in a project's secret files, and in the agent's environment. None is ever stored."""

from __future__ import annotations

import os

from crosshook.runtime.matching.spelling import portable
from crosshook.runtime.secrets import labels
from crosshook.runtime.secrets.finding import secret_files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping, Sequence

    from crosshook.runtime.secrets.real_values import Value

_ONLY_SOUND_SO = ("PWD", "OLDPWD", "CROSSHOOK_AGENT", "CROSSHOOK_NESTED")


class Known:
    """`files` may hold secrets, going by their names. `values` are those that they and the environment do hold."""

    def __init__(
        self,
        root: str,
        listed: Sequence[Sequence[str]] = (),
        environment: Mapping[str, str] = os.environ,
        *,
        remembers: bool = False,
    ) -> None:
        self.files = secret_files(portable(root).rstrip("/"), listed, remembers=remembers)
        self.values: list[Value] = []
        self._root, self._is_public = root, dict[str, bool]()
        suspects = [pair for pair in environment.items() if _is_suspect(*pair)]
        if self.files or suspects:
            from crosshook.runtime.secrets import real_values

            self.values += real_values.of_the_environment(suspects)
            for path in self.files:
                self.values += real_values.of_a_file(path, root)

    def found_in(self, text: str) -> Iterator[tuple[int, int, Value]]:
        """Where each stands. They may overlap."""
        for value in self.values:
            places = list(value.places_in(text))
            if places and not self._is_committed_openly(value):
                yield from ((start, end, value) for start, end in places)

    def _is_committed_openly(self, value: Value) -> bool:
        """A project's own default: one that a committed template has, or plain words that any committed file has."""
        from crosshook.runtime.secrets import files, likeness

        if value.source is None or likeness.has_a_random_word(value.text, 12) or "\n" in value.text:
            return False
        if value.text not in self._is_public:
            from crosshook.runtime.store import asking_git

            words = ("grep", "-lIFz", "--no-color", "-f", "-", "HEAD", "--", ":!.crosshook")
            found = asking_git.names(self._root, *words, stdin=value.text.encode(errors="replace"))
            paths = ["/" + each.removeprefix("HEAD:").lower() for each in found]
            is_plain = likeness.is_in_words(value.text)
            self._is_public[value.text] = any(
                files.is_template(path.rpartition("/")[2]) or (is_plain and not files.may_hold_secrets(path))
                for path in paths
            )
        return self._is_public[value.text]

    def spans(self, text: str) -> list[tuple[int, int]]:
        return [(start, end) for start, end, _ in self.found_in(text)]


def _is_suspect(name: str, value: str) -> bool:
    return name not in _ONLY_SOUND_SO and (labels.is_suspect(name) or _may_be_one(value))


def _may_be_one(value: str) -> bool:
    """Whatever its name: an address with a password, or one long word."""
    return ("://" in value and "@" in value) or (len(value) >= 20 and "/" not in value and " " not in value)
