"""Puts the parts into each agent's own files, beside the user's."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from crosshook.adapters.registry import Agent, agent
from crosshook.config import Config, Scope
from crosshook.config.sources import originals_in
from crosshook.editing import Claim, Member, OwnedFile, value_at
from crosshook.editing.claims import Contribution
from crosshook.editing.meaning import generated_file
from crosshook.outputs.parts.files import form_of as form_of
from crosshook.outputs.parts.files import place_of, places_read
from crosshook.outputs.parts.limits import refuse_unheld
from crosshook.outputs.parts.model import NOUNS, Part, Prompt, Server, Skill, UnsupportedError
from crosshook.outputs.parts.prompts import render_prompt
from crosshook.outputs.parts.reading import parts_of
from crosshook.outputs.parts.server_entries import is_alike
from crosshook.outputs.parts.servers import render_server


def contribute(config: Config) -> Contribution:
    """An agent that cannot take a part is a finding if the table named it, and else a note."""
    copies: list[tuple[Claim, Path]] = []
    result = Contribution(claims=[], notes=[], findings=[], advisory=True, copies=copies)
    placer, remarks = _Placer(config.scope), _Remarks()
    for part in parts_of(config, result.notes, result.findings):
        for agent_id in part.agents:
            changes = list(part.changes)
            try:
                claims = placer.claims(part, agent(agent_id), changes)
            except UnsupportedError as why:
                remarks.add(part, agent_id, str(why), skipped=True)
                continue
            result.claims.extend(claims)
            copies += [(claim, part.source or config.scope.source) for claim in claims]
            for change in changes if claims else ():
                remarks.add(part, agent_id, change, skipped=False)
    for is_finding, text in remarks.sentences():
        (result.findings if is_finding else result.notes).append(text)
    return result


class _Remarks:
    """One sentence for all the parts and agents of which the same is true."""

    def __init__(self) -> None:
        self._agents: dict[tuple[str, str, str, bool, bool], dict[str, None]] = {}

    def add(self, part: Part, agent_id: str, what: str, *, skipped: bool) -> None:
        is_finding = skipped and agent_id in part.named and not part.found
        self._agents.setdefault((part.kind, part.name, what, skipped, is_finding), {})[agent_id] = None

    def sentences(self) -> Iterator[tuple[bool, str]]:
        alike: dict[tuple[str, str, bool, bool, str], list[str]] = {}
        for (kind, name, what, skipped, is_finding), agents in self._agents.items():
            alike.setdefault((kind, what, skipped, is_finding, ", ".join(agents)), []).append(f'"{name}"')
        for (kind, what, skipped, is_finding, where), names in alike.items():
            one = len(names) == 1
            verb = ("skips" if one else "skip") if skipped else f"{'is' if one else 'are'} adapted for"
            yield is_finding, f"The {NOUNS[kind]}{'' if one else 's'} {', '.join(names)} {verb} {where}: {what}."


class _Placer:
    def __init__(self, scope: Scope) -> None:
        self.scope, self.theirs = scope, originals_in(scope)
        self._settings: dict[Path, dict[str, Any]] = {}

    def claims(self, part: Part, each: Agent, changes: list[str]) -> list[Claim]:
        form = form_of(each, part.kind)
        path = place_of(part.kind, part.name, each, self.scope)
        if isinstance(part, Server):
            return self._server(part, each, path, changes)
        if self._has_an_original(part, each, path):
            return []
        source = self.scope.shown(part.source) if part.source else self.scope.source.name
        if isinstance(part, Skill):
            refuse_unheld(part.limits, form)
            return [
                generated_file(path / name, file.data, f"{source}/{name}" if part.source else source)
                if name == "SKILL.md"
                else OwnedFile(path / name, file.data, file.executable, source=f"{source}/{name}")
                for name, file in part.files.items()
            ]
        assert isinstance(part, Prompt)
        return [generated_file(path, render_prompt(part, form, changes), source)]

    def _has_an_original(self, part: Part, each: Agent, path: Path) -> bool:
        """This very one, in a folder that the agent reads; or else one of its own by that name."""
        if part.source is None:
            return False
        places = [] if self.scope.user else places_read(each, part.kind)
        folders = [path.parent, *(self.scope.root / place.partition("{name}")[0] for place in places)]
        if any(
            at.is_relative_to(folder.resolve()) for folder in folders for at in (part.source, part.source.resolve())
        ):
            return True
        own = [path, *(self.scope.root / place.replace("{name}", part.name) for place in places)]
        if part.found and any(at.is_symlink() and not at.exists() for at in own):
            return True
        return part.found and any(self.theirs.has(at / "SKILL.md" if isinstance(part, Skill) else at) for at in own)

    def _server(self, server: Server, each: Agent, path: Path, changes: list[str]) -> list[Claim]:
        form = form_of(each, server.kind)
        places = [] if self.scope.user else [self.scope.root / name for name in places_read(each, server.kind)]
        if server.source in places:
            return []
        for file in dict.fromkeys([path, *places]):
            if file not in self._settings:
                self._settings[file] = self.theirs.data_of(file)
            held = value_at(self._settings[file], (form["key"], server.name))
            if held is not None and (server.found or is_alike(server, held, form)):
                return []
        return [Member(path, (form["key"], server.name), render_server(server, form, None, changes), extensible=True)]
