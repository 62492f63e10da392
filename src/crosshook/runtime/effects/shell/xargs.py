"""The commands that `xargs` and `parallel` make of their input."""

from __future__ import annotations

from crosshook.runtime.effects.shell import flows
from crosshook.runtime.effects.shell.launching import Launch
from crosshook.runtime.effects.shell.model import SimpleCommand, Stream, is_a_count
from crosshook.runtime.effects.shell.options import Options
from crosshook.runtime.effects.shell.scanner import unescape

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crosshook.runtime.effects.shell.expand import Expander
    from crosshook.runtime.effects.shell.scope import Scope

_VALUED = (
    "-a -d -E -I -J -L -n -P -R -S -s --arg-file --delimiter --max-args --max-procs --max-lines --process-slot-var "
    "-j --jobs --colsep --env --results --workdir --wd --joblog --timeout --delay --retries --halt --tmpdir"
)


def launches_for_input(command: SimpleCommand, scope: Scope, expander: Expander) -> list[Launch]:
    options = Options(command.args, _VALUED, stop=True)
    if options.operands[:1] == [":::"]:  # each is a command
        return [Launch([], script) for script in options.operands[1:]]
    argv = options.operands or ["echo"]
    slot = options.value("-I", "-J", "--replace") or ("{}" if options.has("-i", "--replace") else "")
    if command.name == "parallel" and any("{}" in arg for arg in argv):
        slot = "{}"
    if ":::" in argv[1:]:
        at = argv.index(":::", 1)
        argv, batches = argv[:at], [[item] for item in argv[at + 1 :]]
    else:
        batches = _batches(command, options, slot, scope, expander)
    sure = len(batches)
    if not slot and command.name == "xargs":  # with no items at all, it runs its command once all the same
        filled = ([item for item in batch if not expander.may_be_empty(item, scope)] for batch in batches)
        fewer = [batch for batch, whole in zip(filled, batches) if batch != whole] if batches else [[]]
        batches += [batch for batch in fewer if batch or not options.has("-r", "--no-run-if-empty")]
    elif slot:  # blanks in front are dropped, also behind what turns out empty
        starts = (item.partition(" ") for (item, *_) in batches[:])
        batches += [[rest.lstrip()] for first, _, rest in starts if rest and expander.may_be_empty(first, scope)]
    size = sum(len(item) for batch in batches for item in batch)
    expander.spend(sum(len(arg) * len(batches) + (arg.count(slot) * size if slot else 0) for arg in argv))
    found = [[arg.replace(slot, batch[0]) for arg in argv] if slot else argv + batch for batch in batches]
    is_line = command.name == "parallel" and " " in argv[0]
    inner = [Launch([], " ".join(each)) if is_line else Launch(each) for each in found]
    for at, launch in enumerate(inner):
        launch.stdin, launch.guessed = Stream(exact=False), 0 < sure <= at
    return inner


def _batches(command: SimpleCommand, options: Options, slot: str, scope: Scope, expander: Expander) -> list[list[str]]:
    """The items for each run."""
    file = options.value("-a", "--arg-file")
    stdin = flows.content(scope, expander.walk, file, command.cwd) if file else flows.drawn(scope, command.stdin)
    if not (stdin and stdin.exact and (stdin.text or command.stdin.writers)):
        return [[expander.output_of(command.stdin, slot or "{}", filled=bool(slot))]]
    text, delimiter = stdin.text or "", unescape(options.value("-d", "--delimiter") or "")[:1]
    end = "\0" if options.has("-0", "--null") else delimiter or "\n" * (command.name == "parallel")
    if end:
        rows = [[item] for item in text.removesuffix(end).split(end)] if text else []
    else:
        rows = list(filter(None, (_words(line, whole=bool(slot)) for line in _lines(text))))
    by_lines, by_items = options.value("-L", "--max-lines"), options.value("-n", "--max-args")
    if by_items and not slot:
        rows = [[item] for row in rows for item in row]
    given = "1" if slot else by_items or by_lines or "1" * (command.name == "parallel" or options.has("-l"))
    count = max(1, int(given) if is_a_count(given) else 1 if given else len(rows))
    return [[item for row in rows[at : at + count] for item in row] for at in range(0, len(rows), count)]


def _lines(text: str) -> list[str]:
    """A backslash takes a line's end into the item."""
    parts = (part.replace("\\\n", "\\\0") for part in text.split("\\\\"))
    return [line.replace("\0", "\n") for line in "\\\\".join(parts).split("\n")]


def _words(line: str, *, whole: bool) -> list[str]:
    """xargs takes quotes and backslashes much as a shell does. For a `whole` line, blanks do not part it."""
    if not any(char in line for char in "'\"\\"):
        return [line.lstrip()] * bool(line.strip()) if whole else line.split()
    import shlex

    reader = shlex.shlex(line.lstrip(), posix=True)
    reader.whitespace_split, reader.commenters, reader.whitespace = True, "", "" if whole else " \t"
    try:
        return list(reader)
    except ValueError:
        return line.split()
