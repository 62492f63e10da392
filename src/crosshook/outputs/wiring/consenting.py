"""Records a person's consent to the parts of a repo's policy, and keeps a copy of the files that those run."""

import os
import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from crosshook.config.handler_files import companions, files_of, is_code, scripts_mentioned
from crosshook.config.hooks import from_the_root, words_of
from crosshook.config.rebasing import run_from
from crosshook.editing import OwnedFile, read_bytes
from crosshook.outputs.wiring.bound_list import Binding, folder, standing_alone
from crosshook.runtime.engine.compiled import CompiledHook, Consent
from crosshook.runtime.engine.consent import is_whole, parts_of
from crosshook.runtime.launcher.bound import pins_of
from crosshook.runtime.store.pins import pin

_COMMENT = re.compile(r"(?m)^\s*#.*")


class Consents:
    """Those of `earlier`, and those that `given_for` a hook names agents for."""

    def __init__(
        self,
        root: Path,
        copies: Path,
        hooks: Sequence[CompiledHook],
        tables: dict[str, Any],
        earlier: Binding | None,
        given_for: Callable[[CompiledHook], Iterable[str]],
    ) -> None:
        self._root, self._copies = root, copies
        self.by_part: dict[str, Consent] = {}
        self.pins: dict[str, str | None] = {}
        self.kept: dict[str, OwnedFile] = {}
        held = earlier.listed["consents"].items() if earlier else ()
        before = {part: leading_to(consent, earlier.copies, copies) for part, consent in held if earlier}
        for hook in hooks:
            for part, command in parts_of(hook, tables).items():
                old = self.by_part.get(part) or before.get(part)
                agents = list(given_for(hook))
                if agents or (old and earlier and _only_lacks_copies(old, earlier, root)):
                    self.by_part[part] = self._accepted(hook, command, {*agents, *(old["agents"] if old else ())})
                elif old:
                    self.by_part[part] = old
                elif is_whole(hook):  # its earlier form goes on until the new one is accepted
                    same = {at: each for at, each in before.items() if each.get("hook", {}).get("name") == hook["name"]}
                    self.by_part |= same
                if part in self.by_part and is_whole(hook):
                    self.by_part[part]["hook"] = standing_alone(hook, tables)
        # The rest may be another branch's, so they are kept, but their hooks no longer run on.
        self.by_part |= {part: without_its_hook(each) for part, each in before.items() if part not in self.by_part}
        if earlier:
            self._carry_over(earlier)

    def _accepted(self, hook: CompiledHook, command: str | None, agents: set[str]) -> Consent:
        within, own, kept = hook.get("within", ""), [], []
        start = self._root / within
        named = [*files_of(start, command, hook.get("file")), *scripts_mentioned(start, command)] if command else []
        files = list(dict.fromkeys(named))
        beside = companions(files)
        for path in (*files, *beside):
            name, data = self._name(path), read_bytes(path)
            if path in files or is_code(path):
                own.append(name)
                self.pins[name] = None if data is None else pin(data)
            if data is not None and not name.startswith("../"):
                kept.append(name)
                self.kept[name] = OwnedFile(self._copies / name, data, executable=os.access(path, os.X_OK), exact=True)
        words = [*words_of(command or ""), *filter(None, [hook.get("file")])]
        names = {word: self._name(start / from_the_root(word)) for word in words}
        moved = {word: str(self._copies / name) for word, name in names.items() if name in kept}
        from_copies = run_from(command or hook["command"], moved, str(self._copies / within) if own else None)
        # Python and Node find their modules beside the script. A shell goes where it is told.
        shell_texts = [os.fsdecode(self.kept[name].data) for name in own if name in kept and _is_shell(name)]
        texts = [from_copies.replace(str(self._copies), "/copies"), *shell_texts]
        reached = {self._name(path) for text in texts for path in scripts_mentioned(start, _COMMENT.sub("", text))}
        in_place = sorted(reached.intersection(own))
        return Consent(
            agents=sorted(agents), files=own, copies=kept, moved=moved, command=from_copies, in_place=in_place
        )

    def _name(self, path: Path) -> str:
        return Path(os.path.relpath(path, self._root)).as_posix()

    def _carry_over(self, earlier: Binding) -> None:
        for consent in self.by_part.values():
            self.pins |= {name: earlier.listed["pins"][name] for name in consent["files"] if name not in self.pins}
        for name, copy in copies_on_disk(earlier, self.by_part.values()).items():
            self.kept.setdefault(name, copy._replace(path=self._copies / name))


def _is_shell(name: str) -> bool:
    return Path(name).suffix.lower() in ("", ".sh", ".bash", ".zsh")


def _only_lacks_copies(consent: Consent, binding: Binding, root: Path) -> bool:
    """As one of 0.1.0 does. While the files are as they were accepted, copies can still be made."""
    known = binding.listed["pins"].keys() >= set(consent["files"])
    pins = pins_of(binding.listed, str(folder()), str(root))
    return known and not (pins.first_changed(consent["files"]) or pins.have_copies_of(consent["files"]))


def copies_on_disk(binding: Binding, consents: Iterable[Consent]) -> dict[str, OwnedFile]:
    paths = {name: binding.copies / name for consent in consents for name in consent["copies"]}
    return {
        name: OwnedFile(path, data, executable=os.access(path, os.X_OK), exact=True)
        for name, path in paths.items()
        if (data := read_bytes(path)) is not None
    }


def without_its_hook(consent: Consent) -> Consent:
    bare = consent.copy()
    bare.pop("hook", None)
    return bare


def leading_to(consent: Consent, old: Path, new: Path) -> Consent:
    """With its copies in another folder. The two differ only in a name that no shell quotes."""
    moved = {word: copy.replace(old.name, new.name) for word, copy in consent["moved"].items()}
    return {**consent, "moved": moved, "command": consent["command"].replace(old.name, new.name)}
