"""Runs a line in a real shell, on recording stubs in a scratch folder, and compares that with what we judged.

Every path in a generated line is relative and leads down, and nothing is removed recursively.
"""

import os
import re
import shutil
import subprocess

from crosshook import Event
from crosshook.runtime.effects.call_effects import Effects
from crosshook.runtime.effects.shell.model import is_known, is_wholly_unknown, placeholders, shown
from crosshook.runtime.effects.shell.options import names
from tests.support.windows import needs

# `flip` fails every third time, and then for good, so that loops end. `say` and `mute` are for substitutions.
STUBS = {
    "ok": "",
    "run": "",
    "no": "exit 1",
    "say": "echo said",
    "mute": "",
    "flip": 'read n < "$BASE/count"; echo $((n + 1)) > "$BASE/count"; [ $((n % 3 < 2 && n < 12)) = 1 ]',
}
_RECORD = """
line=$PWD
for word in "${0##*/}" "$@"; do line="$line\x1f$word"; done
printf '%s\x1e' "$line" >> "$BASE/ran"
"""
_REAL = names("bash sh cat tee xargs mkdir rmdir rm cp mv touch chmod sed awk sort uniq find env dirname readlink")
_OFFLINE = {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}
FOLDERS = ("a", "a/b", "b")
FILES = ("f1", "f2", "a/f1", "a/b/f2", "b/f3")


def how_many(usually):
    """CROSSHOOK_WITNESS is `FIRST:LAST`, the seeds of a longer run."""
    first, _, last = os.environ.get("CROSSHOOK_WITNESS", f"0:{usually}").partition(":")
    return range(int(first), int(last))


class Stage:
    def __init__(self, base):
        self.base = base = base.resolve()
        self.bin, self.home, self.root = base / "bin", base / "world/home", base / "world/project"
        self.bin.mkdir()
        for name in _REAL:
            needs("bash")
            (self.bin / name).symlink_to(shutil.which("bash" if name == "sh" else name))
        for name, body in STUBS.items():
            (self.bin / name).write_text(f"#!/bin/sh\nBASE='{base}'\n{_RECORD}{body}\n")
            (self.bin / name).chmod(0o755)

    def reset(self):
        shutil.rmtree(self.base / "world", ignore_errors=True)
        for folder in (self.home, *(self.root / name for name in FOLDERS)):
            folder.mkdir(parents=True)
        for name in FILES:
            (self.root / name).write_text("two\none\n")
        (self.base / "count").write_text("0\n")
        (self.base / "ran").write_text("")

    def event(self, line, shell="bash"):
        return Event("claude_code", "pre_tool", kind="shell", command=line, cwd=str(self.root), shell=shell)

    def judge(self, line, shell="bash"):
        effects = Effects(self.event(line, shell), str(self.root), str(self.home))
        return effects, [*effects.written(), *(each.target for each in effects.accesses if each.action in _WRITES)]

    def files(self):
        return {str(path): path.read_bytes() for path in (self.base / "world").rglob("*") if path.is_file()}

    def play(self, argv):
        """What ran, as pairs of folder and argv; and the files that changed."""
        before, env = self.files(), {"PATH": str(self.bin), "HOME": str(self.home), "LANG": "C.UTF-8", **_OFFLINE}
        env |= {f"XDG_{kind}_HOME": str(self.base / "own") for kind in ("CACHE", "CONFIG", "DATA")}  # for PowerShell
        # Its output is read to the end, which waits for the jobs that it leaves.
        subprocess.run(argv, cwd=self.root, env=env, stdin=subprocess.DEVNULL, capture_output=True, timeout=60)
        records = [each.split("\x1f") for each in (self.base / "ran").read_bytes().decode().split("\x1e")[:-1]]
        after = self.files()
        return [(each[0], each[1:]) for each in records], [
            p for p in {*before, *after} if before.get(p) != after.get(p)
        ]


_WRITES = ("create", "overwrite", "edit", "delete", "delete-tree", "move")


def fits(judged, real):
    """An unknown stands for any text, and so does a `*`."""
    pattern = re.escape(judged.replace("\r", ""))
    for mark in placeholders(judged):
        pattern = pattern.replace(re.escape(mark), ".*")
    return bool(re.fullmatch(pattern.replace("\\*", ".*"), real.replace("\r", ""), re.S))


def _words_fit(judged, real):
    """An unknown word, or a glob, may be several words. It is never none: that must be a command of its own."""
    if not judged or not real:
        return not judged and not real
    most = len(real) if is_wholly_unknown(judged[0]) or "*" in judged[0] else 1
    return any(
        all(fits(judged[0], word) for word in real[:count]) and _words_fit(judged[1:], real[count:])
        for count in range(1, most + 1)
    )


def _without_returns(words):
    return [word for word in words if word != "\r"]


def unjudged(ran, effects):
    def is_judged(folder, argv):
        near = [each.argv for each in effects.commands if fits(each.cwd, folder)]
        return any(
            _words_fit(words, argv) or _words_fit(_without_returns(words), _without_returns(argv)) for words in near
        )

    return [(folder, argv) for folder, argv in ran if not is_judged(folder, argv)]


def unforeseen(changed, writes):
    return [path for path in changed if not any(fits(each, path) or fits(f"{each}/*", path) for each in writes)]


def foreseen_exactly(ran, effects):
    """How many needed no unknown to match, which shows that the comparison has teeth."""
    exact = {(each.cwd, *map(shown, each.argv)) for each in effects.commands if all(map(is_known, each.argv))}
    return sum((folder, *argv) in exact for folder, argv in ran)


def compare(stage, lines, shell, start):
    """`lines` are by seed, and `start` is the argv that runs one. Lines that would be asked about are not run."""
    missed, asked, ran_in_all, exactly = [], 0, 0, 0
    for seed, line in lines.items():
        stage.reset()
        effects, writes = stage.judge(line, shell)
        if effects.problem:
            asked += 1
            continue
        ran, changed = stage.play([*start, line])
        if gaps := unjudged(ran, effects) + unforeseen(changed, writes):
            missed.append((len(line), seed, line, gaps[0]))
        ran_in_all, exactly = ran_in_all + len(ran), exactly + foreseen_exactly(ran, effects)
    print(f"{len(lines)} lines, {asked} asked about; {ran_in_all} commands ran, {exactly} foreseen to the letter")
    assert not missed, f"{len(missed)} lines:\n" + "\n".join(map(repr, sorted(missed)[:20]))
    assert asked < len(lines) / 8 and exactly > ran_in_all / 2
