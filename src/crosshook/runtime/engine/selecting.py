"""Whether a call concerns a package, or the `paths` of a hook. The hooks that it does not concern cost it nothing."""

from __future__ import annotations

from crosshook.runtime.codec.events import shared_event
from crosshook.runtime.deadline import Deadline, TimeUp
from crosshook.runtime.effects.call_effects import Effects, effects_of
from crosshook.runtime.effects.shell.model import is_known
from crosshook.runtime.matching.paths import PathList, folded
from crosshook.runtime.matching.spelling import portable, real
from crosshook.runtime.rules.evaluating import path_list
from crosshook.runtime.rules.records import of_paths

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

    from crosshook.runtime.codec.call import Call
    from crosshook.runtime.engine.compiled import CompiledHook

_SECONDS = 2


def of_touched_packages(hooks: list[CompiledHook], call: Call, root: str) -> list[CompiledHook]:
    concerns = _concerned_by(call, root)
    return [hook for hook in hooks if "within" not in hook or _holds_everywhere(hook) or concerns(hook["within"])]


def _holds_everywhere(hook: CompiledHook) -> bool:
    return hook.get("builtin") == "tests_before_push" or hook.get("table", {}).get("everywhere") is True


def touches(patterns: list[str], call: Call, root: str) -> tuple[bool, bool]:
    """Whether the call runs in a folder, or reads or writes a file, that a pattern names: surely, and perhaps."""
    try:
        with Deadline(_SECONDS):
            effects, rule = effects_of(shared_event(call), root), of_paths(patterns)
            places = [each for place in effects.places() for each in effects.spellings(place)]
            narrowly = PathList(patterns, root, further=False, twin=effects.checkouts.twin)
            if not effects.problem and _surely_touches(narrowly, effects):
                return True, True
            listed = path_list(rule, "patterns", root, effects)
            return False, any(map(listed.lists, places)) or effects.may_reach(listed)
    except (Exception, TimeUp):
        return False, True


def _surely_touches(listed: PathList, effects: Effects) -> bool:
    """It does where some statement does so in each of its forms."""

    def names_it(places: list[str]) -> bool:
        return any(
            listed.lists(each) for place in filter(effects.is_certain, places) for each in effects.spellings(place)
        )

    forms: dict[object, list[bool]] = {}
    for command in (each for each in effects.commands if not each.wraps):
        places = effects.places_of(command)
        is_guessed = any(effects.with_root(place) != place for place in places)
        forms.setdefault(command.occasion, []).append(not is_guessed and names_it(places))
    return names_it([effects.cwd] if effects.commands else effects.places_of(None)) or any(map(all, forms.values()))


def _concerned_by(call: Call, root: str) -> Callable[[str], bool]:
    """A call concerns a package if it runs there, names a file there, or takes a folder above it. In doubt, all."""
    try:
        with Deadline(_SECONDS):
            effects = effects_of(shared_event(call), root)
            # A folder that is only taken for the root is a doubt too: the files named from it are not found.
            if effects.unsure_folders() or not all(is_known(each.cwd) for each in effects.commands):
                return _every_package
            inside, taken = _spellings(effects.places()), _spellings([*effects.written(), *effects.read()])
    except (Exception, TimeUp):
        return _every_package
    tops = [f"{top}/" for top in _spellings([root, *effects.checkouts.others])]
    above = tuple(f"{path.rstrip('/')}/" for path in taken)
    if any(top.startswith(above) for top in tops):
        return _every_package

    def from_the_root(paths: Iterable[str]) -> list[str]:
        return [path[len(top) :] for path in paths for top in tops if path.startswith(top)]

    holding = {place[:at] for place in from_the_root(inside) for at, char in enumerate(f"{place}/") if char == "/"}
    above = tuple(from_the_root(above))
    return lambda package: folded(package) in holding or f"{folded(package)}/".startswith(above)


def _every_package(package: str) -> bool:
    return True


def _spellings(paths: Iterable[str]) -> set[str]:
    return {folded(each) for path in map(portable, paths) for each in (path, real(path))}
