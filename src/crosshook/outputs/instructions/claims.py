"""The claims that `[instructions]` makes, and who is covered by which file."""

from pathlib import Path
from typing import NamedTuple

from crosshook.adapters.registry import agent
from crosshook.config import Config, Scope
from crosshook.editing import Block, Claim
from crosshook.editing.claims import Contribution
from crosshook.editing.meaning import generated_file
from crosshook.outputs.instructions.loading import Reader, imports_in
from crosshook.outputs.instructions.path_rules import EVERY_PATH, PathRule, body_of, render_path_rule
from crosshook.outputs.instructions.routing import Router
from crosshook.outputs.instructions.settings import Instructions, instructions_of

_MARKERS_SIZE = 50


class Coverage(NamedTuple):
    """How the text, or the path rule named `rule`, reaches one agent.

    `how` is reads, import or setting for the text, scoped or always-on for a rule, and else unrepresentable.
    """

    agent: str
    how: str
    file: Path | None = None
    via: Path | None = None
    reason: str | None = None
    rule: str | None = None


class Delivery(NamedTuple):
    claims: list[Claim]
    coverage: list[Coverage]
    warnings: list[str]


def contribute(config: Config) -> Contribution:
    delivery = deliver(instructions_of(config), config.scope)
    return Contribution(delivery.claims, delivery.warnings, findings=[], advisory=True)


def deliver(instructions: Instructions, scope: Scope) -> Delivery:
    """Reads the files that are there, and writes nothing."""
    router, delivery = Router(instructions, scope), Delivery(claims=[], coverage=[], warnings=[*instructions.notes])
    if instructions.text:
        router.route()
    always = _route_always_on(instructions, router)
    rule_files = ", ".join(dict.fromkeys(rule.source for rule in instructions.rules if rule in always))
    for path, text in router.files.planned.values():
        is_in_it = always and any(rule.text in text for rule in always)
        named = [scope.shown(instructions.file or scope.source)] * bool(instructions.text and path != instructions.file)
        delivery.claims.append(Block(path, text, " or ".join(dict.fromkeys([*named, *[rule_files] * bool(is_in_it)]))))
    delivery.claims.extend(item for items in router.settings.values() for item in items)
    delivery.warnings.extend(router.notes)
    if instructions.text:
        delivery.warnings.extend(_import_warnings(instructions.text, router))
        for reader in router.readers:
            _cover(reader, router, delivery)
        delivery.warnings.extend(_repetitions(router))
    originals = {reader: _rule_files(reader, router) for reader in router.readers if instructions.rules}
    for rule in instructions.rules:
        held = {each: files[rule.text] for each, files in originals.items() if rule.text in files}
        _place_rule(rule, router, delivery, {**always.get(rule, {}), **held})
    return delivery


def _route_always_on(instructions: Instructions, router: Router) -> dict[PathRule, dict[Reader, Path]]:
    """An agent with no rule files gets such a rule in its instruction file. Gives the file that each finds it in."""
    found = {}
    for rule in (rule for rule in instructions.rules if rule.paths == EVERY_PATH):
        lacking = [
            reader.agent.id
            for reader in router.readers
            if "rules" not in reader.facts and rule.text not in _rule_files(reader, router)
        ]
        if lacking and rule.text not in instructions.text:
            own = router.beside(rule.text, lacking)
            found[rule] = {each: arrived[0].path for each in own.everyone if (arrived := own.arrivals(each))}
    return found


def _cover(reader: Reader, router: Router, delivery: Delivery) -> None:
    name, shown = reader.agent.id, router.scope.shown
    arrivals = router.arrivals(reader, fallback=False)
    if not arrivals:
        delivery.coverage.append(
            Coverage(name, "unrepresentable", reason=reader.facts.get("why", "it reads no such file"))
        )
        return
    first = arrivals[0]
    how = "reads" if first.via is None else "import" if first.via.suffix == ".md" else "setting"
    delivery.coverage.append(Coverage(name, how, first.path, first.via))
    limit = reader.agent.facts("instructions").get("limit", {}) | reader.facts.get("limit", {})
    text = router.files.text(first.path)
    size = _MARKERS_SIZE + (len(text.encode("utf-8", "replace")) if limit.get("unit") == "bytes" else len(text))
    if limit and size > limit["size"]:
        delivery.warnings.append(
            f"Warning: {shown(first.path)} comes to about {size:,} {limit['unit']}, and past {limit['size']:,} "
            f"{name} {limit['effect']}."
        )


def _repetitions(router: Router) -> list[str]:
    alike: dict[str, list[str]] = {}
    for reader in router.readers:
        ways = sorted(router.scope.shown(load.via or load.path) for load in router.arrivals(reader, fallback=False))
        if len(ways) > 1:
            alike.setdefault(" and ".join(ways), []).append(reader.agent.id)
    return [
        f"Warning: {', '.join(agents)} get{'s' * (len(agents) == 1)} the text more than once, through {ways}."
        for ways, agents in alike.items()
    ]


def _import_warnings(text: str, router: Router) -> list[str]:
    stray = next((name for name in imports_in(text) if not (router.scope.root / name[:255]).exists()), None)
    return [f"Warning: several agents read @{stray} as a file to import. Put it in backticks."] if stray else []


def _rule_files(reader: Reader, router: Router) -> dict[str, Path]:
    """The user's own files that it loads, by their text."""
    return {body_of(router.files.theirs(load.path) or ""): load.path for load in reader.loads(router.files)}


def _place_rule(rule: PathRule, router: Router, delivery: Delivery, originals: dict[Reader, Path]) -> None:
    def file_of(reader: Reader, pattern: str) -> Path:
        return reader.path(pattern.format(name=f"crosshook-{rule.name}"))

    written: dict[Path, str] = {}
    found = {
        each.agent.id: Coverage(each.agent.id, "scoped" if "rules" in each.facts else "always-on", path, rule=rule.name)
        for each, path in originals.items()
    }
    scoping = [reader for reader in router.readers if "rules" in reader.facts and reader not in originals]
    # An agent that also honours another's rule file needs none of its own, which would load twice.
    for reader in sorted(scoping, key=lambda reader: "also" in reader.facts["rules"]):
        rules, name = reader.facts["rules"], reader.agent.id
        path = file_of(reader, rules.get("also", rules["file"]))
        try:
            if path not in written:
                path = file_of(reader, rules["file"])
                written[path] = render_path_rule(rule, rules["form"])
            found[name] = Coverage(name, "scoped", path, rule=rule.name)
        except ValueError as error:
            found[name] = Coverage(name, "unrepresentable", reason=str(error), rule=rule.name)
    for path, text in written.items():
        router.files.add(path, text)
        delivery.claims.append(generated_file(path, text.encode(), router.scope.source.name))
    for reader in router.readers:
        name = reader.agent.id
        if name not in found:
            path_read = next((load.path for load in reader.loads(router.files) if load.path in written), None)
            reason = "it loads that file whatever the paths" if path_read else "it has no rules for paths"
            found[name] = Coverage(
                name, "always-on" if path_read else "unrepresentable", path_read, None, reason, rule.name
            )
        delivery.coverage.append(found[name])


def missed_in_subfolders(config: Config) -> list[str]:
    agents = instructions_of(config).agents if "instructions" in config.data else ()
    whys = {name: agent(name).facts("instructions")["project"].get("in_a_subfolder") for name in agents}
    return [f"Started here, {name} does not get the instructions: {why}." for name, why in whys.items() if why]
