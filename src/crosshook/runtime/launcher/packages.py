"""Which of a repo's packages a call concerns. The hooks of the others cost it nothing."""

from __future__ import annotations

from crosshook.runtime.codec.events import event_of
from crosshook.runtime.effects.account import Effects
from crosshook.runtime.effects.shell.unknown import is_known
from crosshook.runtime.launcher.deadline import Deadline, TimeUp
from crosshook.runtime.matching.paths import folded
from crosshook.runtime.matching.spelling import portable, real

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

    from crosshook.runtime.codec.call import Call
    from crosshook.runtime.engine.compiled import CompiledHook

_SECONDS = 2


def of_touched_packages(hooks: list[CompiledHook], concerns: Callable[[str], bool]) -> list[CompiledHook]:
    return [hook for hook in hooks if "within" not in hook or concerns(hook["within"])]


def concerned_by(call: Call, root: str) -> Callable[[str], bool]:
    """A call concerns a package if it runs there, names a file there, or takes a folder above it. In doubt, all."""
    try:
        with Deadline(_SECONDS):
            effects = Effects(event_of(call), root)
            # A folder that is only taken for the root is a doubt too: the files named from it are not found.
            if effects.unsure_folders() or not all(is_known(each.cwd) for each in effects.commands):
                return _every_package
            inside, taken = _spellings(effects.places()), _spellings([*effects.written(), *effects.read()])
    except (Exception, TimeUp):
        return _every_package
    tops = [f"{top}/" for top in _spellings([root])]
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
