"""One agent's plugin, in the format that its folder's bundle.toml describes."""

import json
import shlex
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from crosshook.adapters.facts import BundleFacts
from crosshook.adapters.registry import Agent, agent
from crosshook.outputs.bundles.gathering import own_file, with_imports
from crosshook.outputs.bundles.policy import Contents, context_event
from crosshook.outputs.parts.claims import form_of
from crosshook.outputs.parts.model import NOUNS, Part, Prompt, Server, Skill, SourceFile, UnsupportedError
from crosshook.outputs.parts.prompts import render_prompt
from crosshook.outputs.parts.servers import render_server
from crosshook.outputs.permissions.rendering import render
from crosshook.outputs.wiring import entries
from crosshook.outputs.wiring import entries as plugins
from crosshook.outputs.wiring.command_lines import Location, open_marker
from crosshook.outputs.wiring.slots import CompiledHook, slots
from crosshook.runtime.quoting import as_typed

POLICY_FOLDER = "policy"


@dataclass(frozen=True)
class Omission:
    """Something that an agent does not get, and why."""

    agent: str
    part: str
    reason: str


@dataclass(frozen=True)
class Plugin:
    """`folder` is its place in the output, and `files` are by their paths in that folder."""

    agent: str
    name: str
    folder: str
    files: dict[str, SourceFile]

    @property
    def basis(self) -> str:
        """The best evidence for its format: live-run, vendor-source, vendor-docs or third-party."""
        return str(self._format["basis"])

    def install_commands(self, out: Path) -> list[str]:
        return [self._filled(line, as_typed(out / self.folder)) for line in self._format["install"]]

    def validate_command(self, out: Path) -> str | None:
        return self._filled(self._format.get("validate", ""), as_typed(out / self.folder)) or None

    def step(self, out: Path) -> str | None:
        """What is left to do that is no shell command."""
        return self._filled(self._format.get("step", ""), str(out / self.folder)) or None

    @property
    def _format(self) -> BundleFacts:
        return agent(self.agent).facts("bundle")

    def _filled(self, text: str, folder: str) -> str:
        return text.replace("{name}", self.name).replace("{folder}", folder)


class Builder:
    """`omissions` says what the plugin lacks."""

    def __init__(self, policy: Contents, each: Agent) -> None:
        self.policy, self.agent = policy, each
        self.format = each.facts("bundle")
        self.omissions: list[Omission] = []
        self.files: dict[str, SourceFile] = {}
        self.tables: dict[str, dict[str, Any]] = {}  # JSON files that several parts may add to

    def build(self) -> Plugin:
        """Raises UnsupportedError where a plugin would be empty, or would install and enforce nothing."""
        if "none" in self.format:
            raise UnsupportedError(self.format["none"])
        hooks = self.policy.hooks_for([self.agent])
        if hooks and "hooks" not in self.format:
            raise UnsupportedError(f"{self._why_not('hooks')}, so its plugin would enforce nothing")
        self._add_manifest()
        self._add_rules()
        heard = self._heard(hooks)
        if hooks and not heard:
            raise UnsupportedError("it has none of the hooks' events, so its plugin would enforce nothing")
        self._add_hooks(heard + self._add_instructions())
        for part in self.policy.parts:
            try:
                if self.agent.id in part.agents:
                    self._add_part(part)
            except UnsupportedError as why:
                self._omit(str(part), str(why))
        if not self.files and not any("mcpServers" in table for table in self.tables.values()):
            raise UnsupportedError("its plugin would be empty")
        for name, source in self.format.get("code", {}).items():
            self.files[name] = SourceFile((self.agent.folder / source).read_text("utf-8").encode())
        for name, table in self.tables.items():
            self.files[name] = SourceFile(f"{json.dumps(table, indent=2, ensure_ascii=False)}\n".encode())
        name = self.policy.about.name
        folder = f"{self.agent.id}/{name}" if self.format.get("named_folder") else self.agent.id
        return Plugin(self.agent.id, name, folder, dict(sorted(self.files.items())))

    def _add_manifest(self) -> None:
        about = self.policy.about
        known = {"name": about.name, "description": about.description}
        author = about.author if self.format["manifest"].endswith(".yaml") else {"name": about.author}
        self.tables[self.format["manifest"]] = {
            **known,
            "version": about.version,
            "author": author,
            **self.format.get("members", {}),
        }
        if "marketplace" in self.format:
            self.tables[self.format["marketplace"]] = {
                "name": about.name,
                "owner": {"name": about.author},
                "metadata": {"description": about.description},
                "plugins": [{**known, "source": "./", **self.format.get("listing", {})}],
            }

    def _heard(self, hooks: list[CompiledHook]) -> list[CompiledHook]:
        for hook in hooks:
            for event in hook["events"]:
                # A built-in's own list of events is a wish; one that the author wrote is a demand.
                if not self.agent.dialect.natives(event) and ("builtin" not in hook or len(hook["events"]) == 1):
                    self._omit(f'hook "{hook["name"]}" at {event}', "it has no such event")
        return [hook for hook in hooks if slots(self.agent.host, [hook])]

    def _add_hooks(self, hooks: list[CompiledHook]) -> None:
        if not hooks:
            return
        host, place, location = self.agent.host, self.format["hooks"], self._location()
        found = slots(host, hooks)
        self._declare(place)
        self._add_policy_files(self.policy.folder(hooks, location))
        if "template" in host.entry:
            text = plugins.plugin_text(host, found, location, "crosshook bundle", location.repair)
            self.files[place["file"]] = SourceFile(text.encode())
            return
        table = self.tables.setdefault(place["file"], dict(host.entry.get("members", {})))
        for slot in found:
            *keys, last = host.list_keys(place["keys"], slot.native)
            holder = table
            for key in keys:
                holder = holder.setdefault(key, {})
            holder.setdefault(last, []).append(entries.entry(slot, location))
            if slot.refuses and not slot.shut:
                self._add_policy_files({f".crosshook/{open_marker(slot)}": SourceFile(entries.OPEN_TEXT)})

    def _location(self) -> Location:
        place, name = self.format["hooks"], self.policy.about.name
        variable = place["variable"].replace("{NAME}", name.upper().replace("-", "_"))
        inner = f"/{POLICY_FOLDER}/.crosshook"
        # `${NAME-}` is left to the shell by agents that would paste a value, quotes and all, over `${NAME}`.
        sh = f'"${{{variable}{"" if place.get("pasted") else "-"}}}{inner}"'
        powershell = f"'${{{variable}}}{inner}'" if place.get("pasted") else f"($env:{variable} + '{inner}')"
        return Location(f"crosshook:plugin:{name}", sh, powershell, repair=f"update or reinstall the plugin {name}")

    def _add_rules(self) -> None:
        placements = self.policy.rules.get(self.agent.id, ())
        strict = [each.rule for each in placements if each.rule.action != "allow"]
        own = render(self.agent.id, strict if "permissions" in self.format else (), user=True)
        if own.claims():
            self.files[self.format["permissions"]] = SourceFile(own.fragment().partition("\n")[2].encode())
        native = [each.rule for each in own.placements if each.native]
        for each in placements:
            if each.rule.action == "allow":
                self._omit(f"rule {each.rule}", "a plugin can only tighten permissions")
            elif not each.backstop and each.rule not in native:
                self._omit(f"rule {each.rule}", "its plugins hold no rules, and a hook would miss some such calls")

    def _add_instructions(self) -> list[CompiledHook]:
        """Puts them in the format's own file, or else gives the hook that will carry them."""
        if self.agent.id not in self.policy.instructed:
            return []
        data, place = f"{self.policy.instructions}\n".encode(), self.format.get("instructions")
        if place and len(data) <= place.get("max_bytes", len(data)):
            self.files[place["path"]] = SourceFile(data)
            self._declare(place)
            return []
        event = context_event(self.agent) if "hooks" in self.format else None
        limit = self.agent.dialect.data.get("context_limit")
        if not event:
            self._omit("instructions", "its plugins hold none, and no hook of theirs can speak to the model")
        elif limit and len(self.policy.instructions) + 100 > limit:
            self._omit("instructions", f"a hook carries them, and it cuts a hook's text at {limit} characters")
        else:
            return [self.policy.instructions_hook([self.agent], event)]
        return []

    def _add_part(self, part: Part) -> None:
        own = self.format.get(part.kind)
        if not isinstance(own, dict):
            raise UnsupportedError(self._why_not(part.kind))
        form = form_of(self.agent, part.kind) | own
        path = form["path"].replace("{name}", part.name)
        if isinstance(part, Skill):
            self.files |= {f"{path}/{name}": file for name, file in part.files.items()}
        elif isinstance(part, Prompt):
            self.files[path] = SourceFile(render_prompt(part, form))
        elif isinstance(part, Server):
            entry = self._server(part, form)
            self.tables.setdefault(path, {}).setdefault("mcpServers", {})[part.name] = entry
        self._declare(form)

    def _server(self, server: Server, form: dict[str, Any]) -> dict[str, Any]:
        config = self.policy.config
        own = {word: found for word in server.argv if (found := own_file(config.scope.root, word))}
        if own and "root" not in form:
            raise UnsupportedError(f"no way is known for a plugin's server to find its own file {next(iter(own))}")
        moved = {word: f"{prefix}{form['root']}/{POLICY_FOLDER}/{name}" for word, (prefix, name) in own.items()}
        entry = render_server(server, form, moved)
        if own:
            self._add_policy_files(self.policy.gathered.files)
            self._add_policy_files(with_imports(config, shlex.join(name for _, name in own.values())))
        return entry | ({"cwd": form["cwd"]} if own and "cwd" in form else {})

    def _add_policy_files(self, files: dict[str, SourceFile]) -> None:
        self.files |= {f"{POLICY_FOLDER}/{name}": file for name, file in files.items()}

    def _declare(self, place: Mapping[str, Any]) -> None:
        self.tables[self.format["manifest"]].update(place.get("declare", {}))

    def _why_not(self, kind: str) -> str:
        return self.format.get("cannot", {}).get(kind) or f"no place for {NOUNS[kind]}s in its plugins is known"

    def _omit(self, part: str, reason: str) -> None:
        self.omissions.append(Omission(self.agent.id, part, reason))
