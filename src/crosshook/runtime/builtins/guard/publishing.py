"""Whether a call puts a secret where others get it: in git's index, a file that git would take, or a server."""

from __future__ import annotations

import os
import posixpath

from crosshook.runtime.builtins.guard.judge import Judge
from crosshook.runtime.effects.programs import program
from crosshook.runtime.effects.programs.git import Git
from crosshook.runtime.effects.shell.model import SimpleCommand, is_known
from crosshook.runtime.effects.shell.options import Options
from crosshook.runtime.matching.paths import PathList
from crosshook.runtime.matching.spelling import is_within, on_disk
from crosshook.runtime.secrets import files, hiding
from crosshook.runtime.secrets.real_values import text_of
from crosshook.runtime.store import asking_git

_MOST_READ = 500
_SERVER_OPTIONS = "-d --directory -b --bind -a -l --listen -p --port -S -t -h --root --host -i --interfaces -c --cache"


def staged(git: Git, judge: Judge) -> str | None:
    """The first such file."""
    operands = [each if is_known(each) else "." for each in git.operands]
    takes_new = git.verb != "commit" and not git.has("-u", "--update")
    specs = operands or [":/"] * git.has("-A", "--all", "-u", "--update", "-a")
    if not specs:
        return None
    folder = on_disk(git.directory)
    listed = asking_git.ask(
        folder, "ls-files", "-z", "-t", "-m", *["-o", "--exclude-standard"] * takes_new, "--", *specs
    )
    found = {git.path(line[2:]): line[0] == "?" for line in os.fsdecode(listed or b"").split("\0")[:-1]}
    # Git cannot list what the same line makes, nor anything before `git init`.
    unseen = [*judge.effects.written(), *(judge.setup.secrets.files if listed is None else ())]
    unseen += [git.path(each) for each in operands if not os.path.lexists(on_disk(git.path(each)))]
    tops = [judge.root if each == ":/" else git.path(each) for each in specs]
    for path in unseen if takes_new else ():
        is_to_come = listed is None or not os.path.lexists(on_disk(path))
        if is_to_come and _is_named_so(path, judge) and any(is_within(path, top) for top in tops):
            found.update({} if _is_ignored(path, judge) else {path: True})
    for count, (path, is_new) in enumerate(sorted(found.items(), key=lambda each: not _is_named_so(each[0], judge))):
        is_secret = (is_new and _is_named_so(path, judge)) or (count < _MOST_READ and _has_a_new_secret(path, judge))
        if is_secret and not _will_be_ignored(path, judge):
            return posixpath.relpath(path, git.directory)
    return None


def _is_named_so(path: str, judge: Judge) -> bool:
    is_listed = bool(judge.settings.path_lists["secret_paths"]) and judge.is_listed("secret_paths", [path])
    return is_listed or files.has_secret_name(files.original(path.lower()))


def _has_a_new_secret(path: str, judge: Judge) -> bool:
    known = judge.setup.secrets
    text = text_of(on_disk(path)) if known.values or path in known.files else ""
    spans = hiding.spans_in_a_file(path, text, known)
    folder, _, name = on_disk(path).rpartition("/")
    held = (asking_git.ask(folder, "cat-file", "blob", f":./{name}") or b"").decode(errors="replace") if spans else ""
    return any(text[start:end] not in held for start, end in spans)


def _is_ignored(path: str, judge: Judge) -> bool:
    if os.path.exists(on_disk(f"{judge.root}/.git")):
        return asking_git.is_ignored(on_disk(judge.root), on_disk(path))
    return _lists(text_of(on_disk(f"{judge.root}/.gitignore")), judge.root, path)


def _will_be_ignored(path: str, judge: Judge) -> bool:
    """By what the same line puts in a .gitignore."""
    written = (each for each in judge.effects.event.files if each.path.endswith("/.gitignore"))
    return any(_lists(each.content or "", each.path.rpartition("/")[0], path) for each in written)


def _lists(text: str, folder: str, path: str) -> bool:
    return PathList(text.splitlines(), folder, gitignore=True, further=False).lists(path, is_folder=False)


def written(judge: Judge) -> str | None:
    """Words for the first real value that the call writes to a file that git would take."""
    known, texts = judge.setup.secrets, [(each.path, each.content or "") for each in judge.effects.event.files]
    texts += [(each.path, edit.new) for each in judge.effects.event.files for edit in each.edits]
    found = [(path, value) for path, text in texts for _, _, value in known.found_in(text)]
    found += [
        (path, each) for path, sources in judge.made_from.items() for each in known.values if each.source in sources
    ]
    for walk in (walk for walk in judge.effects.walks if walk.written):
        from crosshook.runtime.builtins.guard.exposure import printed_variables

        for path, writer in ((path, each) for path, stream in walk.written.items() for each in stream.writers[:64]):
            names = printed_variables(writer, walk)
            found += [
                (path, each) for each in known.values if (not each.source if names is None else each.name in names)
            ]
    for path, value in found[:64]:
        is_in_a_checkout = judge.effects.checkouts.holding(path) and "/.git/" not in path
        is_new = value.text not in text_of(on_disk(path))
        if is_in_a_checkout and is_new and not _is_named_so(path, judge) and not _is_ignored(path, judge):
            judge.rests_on_state = True
            return f"{value.name or 'a key'} in {posixpath.relpath(path, judge.cwd)}"
    return None


def served(command: SimpleCommand, judge: Judge) -> str | None:
    """The first secret file in the folder that it would serve to other machines."""
    options = Options(command.args, _SERVER_OPTIONS)
    folder = _served_folder(command.name, options)
    addresses = options.values("-b", "--bind", "-a", "-l", "--listen", "-S", "--host", "-i", "--interfaces", "-p")
    addresses += options.values("--bind-address")
    if folder is None or any(each in address for address in addresses for each in ("127.0.0.1", "localhost", "::1")):
        return None
    top = command.path(folder)
    if is_within(judge.home, top):
        return "~"
    holders = {value.source for value in judge.setup.secrets.values}
    found = (path for path in judge.setup.secrets.files if path in holders or _is_named_so(path, judge))
    return next((posixpath.relpath(path, top) for path in found if is_within(path, top)), None)


def _served_folder(name: str, options: Options) -> str | None:
    words = options.operands
    if name == "http.server" or (program(name) == "python" and {"http.server", "SimpleHTTPServer"} & {*words}):
        return options.value("-d", "--directory") or "."
    if name == "php":
        return (options.value("-t") or ".") if options.has("-S") else None
    if name in ("ruby", "busybox", "httpd", "caddy"):
        is_a_server = (name == "httpd" and options.has("-f", "-h")) or not {"httpd", "file-server"}.isdisjoint(
            words[:1]
        )
        return (options.value("-h", "--root") or "".join(words[1:2]) or ".") if is_a_server else None
    return None if name.startswith("python") else next((each for each in words if not each.isdigit()), ".")
