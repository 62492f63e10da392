"""Programs that run another command: `sudo`, `sh -c`, `xargs`, `uv run`, `ssh` and their kin."""

from __future__ import annotations

from crosshook.runtime.effects.programs import program
from crosshook.runtime.effects.shell import rare_wrappers
from crosshook.runtime.effects.shell.launching import Launch, script_from
from crosshook.runtime.effects.shell.model import Stream
from crosshook.runtime.effects.shell.options import GIT_OPTIONS, Options, names

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crosshook.runtime.effects.shell.expand import Expander
    from crosshook.runtime.effects.shell.model import SimpleCommand, Walk
    from crosshook.runtime.effects.shell.scope import Scope

SHELLS = frozenset(("sh", "bash", "zsh", "dash", "ksh", "ash", "mksh", "fish", "csh", "tcsh"))
WINDOWS_SHELLS = ("powershell", "pwsh", "cmd")
FD_ACTIONS = ("-x", "-X", "--exec", "--exec-batch")
STDIN_NAMES = ("-", "/dev/stdin", "/dev/fd/0")

_CONTAINER = (
    "-e --env --env-file -u --user -w --workdir --index -v --volume -p --publish --name --network --net --entrypoint "
    "--mount --platform -l --label -m --memory --cpus -h --hostname --add-host --cap-add --device --gpus --restart"
)
_NODE = "-p --package -c --call -w --workspace --filter -F -C --dir --prefix --cwd"
_UV = "--with --from -p --python --project --directory --extra --group --package --env-file --with-requirements"
_COMPOSE = "-f --file -p --project-name --profile --env-file --project-directory -H --host --context -c"
_KUBE = "-n --namespace -c --container --context --kubeconfig"

# Command words: (options that take a value, operands before the inner command). None: a subcommand decides.
_WRAPPERS: dict[str, tuple[str, int | None]] = {
    "sudo": ("-u -g -h -p -C -D -R -T -U -r -t --user --group --host --prompt --chdir --chroot --role --type", 0),
    "doas": ("-u -C", 0),
    "env": ("-u -C -S -P --unset --chdir --split-string", 0),
    "timeout": ("-s -k --signal --kill-after", 1),
    "gtimeout": ("-s -k --signal --kill-after", 1),
    "time": ("-f -o --format --output", 0),
    "nice": ("-n --adjustment", 0),
    "ionice": ("-c -n --class --classdata", 0),
    "stdbuf": ("-i -o -e", 0),
    "exec": ("-a", 0),
    "caffeinate": ("-t -w", 0),
    "strace": ("-e -o -p -s", 0),
    "xvfb-run": ("-s -n --server-args", 0),
    "sshpass": ("-p -f", 0),
    "watch": ("-n --interval", 0),
    "flock": ("-w -E -c --timeout --command", 1),
    "dotenv": ("-e -f -c -v", 0),
    "ssh": ("-b -c -D -E -e -F -I -i -J -L -l -m -O -o -p -Q -R -S -W -w", 1),
    "wsl": ("-d --distribution -u --user --cd", 0),
    "uvx": (_UV, 0),
    "poetry": ("-C --directory -P --project", None),
    "uv": (_UV, None),
    "uv tool": ("", None),
    "uv run": (_UV, 0),
    "uv tool run": (_UV, 0),
    "docker-compose": (_COMPOSE, None),
    "docker": (_COMPOSE, None),
    "docker compose": (_COMPOSE, None),
    "docker container": ("", None),
    "kubectl": (_KUBE, None),
    "kubectl exec": (_KUBE, 1),
    "kubectl run": (_KUBE + " --image --env --restart", 1),
    "kubectl debug": (_KUBE + " --image --target", 1),
    "kubectl rsh": (_KUBE, 1),
    "heroku run": ("-a --app -r --remote -s --size", 0),
    "direnv exec": ("", 1),
    "aws-vault exec": ("-d --duration", 1),
    "conda run": ("-n --name -p --prefix --cwd", 0),
}
for _names, _entry in (
    ("nohup,command,builtin,setsid,unbuffer,busybox,noglob,chronic,cross-env,pkexec,winpty,torsocks", ("", 0)),
    ("chroot,taskset,chrt,gosu,su-exec", ("", 1)),
    ("pipenv,pdm,hatch,rye,pipx,pixi,bundle,conda,direnv,aws-vault,doppler,op,mise,heroku,railway", ("", None)),
    ("poetry run,pipenv run,pdm run,hatch run,rye run,pipx run,pixi run,bundle exec,railway run", ("--spec -e", 0)),
    ("doppler run,op run,mise exec,dotenv run", ("-p -c --project --config --env-file", 0)),
    ("npm,pnpm,yarn,bun", (_NODE, None)),
    ("npx,pnpx,bunx,npm exec,npm x,pnpm exec,pnpm dlx,yarn exec,yarn dlx,bun x", (_NODE, 0)),
    ("docker exec,docker run,docker container exec,docker container run", (_CONTAINER, 1)),
    ("docker compose exec,docker compose run,docker-compose exec,docker-compose run", (_CONTAINER, 1)),
):
    _WRAPPERS.update(dict.fromkeys(_names.split(","), _entry))

# No alias can take the name of one of git's own commands, so these spare us asking git for its aliases.
_GIT_VERBS = names(
    "add am apply archive bisect blame branch cat-file check-ignore checkout cherry-pick clean clone commit config "
    "describe diff diff-tree fetch for-each-ref format-patch fsck gc grep help init log ls-files ls-remote ls-tree "
    "merge merge-base mv pull push rebase reflog remote reset restore rev-list rev-parse revert rm shortlog show "
    "show-ref stash status submodule switch symbolic-ref tag update-index update-ref version worktree"
)
_ALIASES = {"finch": "docker", "podman": "docker", "nerdctl": "docker", "podman-compose": "docker-compose"}


def launches(command: SimpleCommand, scope: Scope, expander: Expander) -> list[Launch]:
    """The commands that `command` runs, as far as its words tell."""
    name = _ALIASES.get(command.name) or program(command.name)
    if name in rare_wrappers.PROGRAMS or rare_wrappers.is_a_remote_shell(command):
        from crosshook.runtime.effects.shell import rare_launches

        return rare_launches.launches(command)
    if name in _WRAPPERS:
        from crosshook.runtime.effects.shell.wrapper_arguments import wrapped

        return wrapped(name, command, _WRAPPERS)
    if name in SHELLS or name in ("source", ".", "su", "runuser"):
        return _shell(command, scope, expander)
    if name in WINDOWS_SHELLS:
        from crosshook.runtime.effects.windows import starting

        return starting.launches(command, scope, expander.walk)
    if name in ("xargs", "parallel"):
        from crosshook.runtime.effects.shell.xargs import launches_for_input

        return launches_for_input(command, scope, expander)
    if name in ("find", "fd", "fdfind"):
        return _find(command, expander)
    if name == "eval":
        return [Launch([], " ".join(command.args[command.args[:1] == ["--"] :]), same_shell=True)]
    if name == "trap" and len(command.argv) > 2:
        traps = [Launch([], script) for script in Options(command.args).operands[:1] if script != "-"]
        for trap in traps:
            trap.at_exit = True
        return traps
    if name == "git":
        return _git(command, expander.walk)
    is_a_path = "/" in command.argv[0] or scope.windows
    return _written_script(command, scope, expander) if is_a_path and expander.walk.versions else []


def _written_script(command: SimpleCommand, scope: Scope, expander: Expander) -> list[Launch]:
    from crosshook.runtime.effects.shell import flows

    written = flows.content(scope, expander.walk, command.argv[0], command.cwd)
    text = (written and written.text) or ""
    if text and command.argv[0].lower().endswith((".ps1", ".bat", ".cmd")):
        is_powershell = command.argv[0].lower().endswith(".ps1")
        return [
            Launch([], text, same_shell=is_powershell and scope.windows, shell="powershell" if is_powershell else "cmd")
        ]
    first = text.partition("\n")[0][2:].split() if text.startswith("#!") else ["sh"]
    at = next((at for at, word in enumerate(first) if word.rpartition("/")[2] in SHELLS), None)
    if not text or at is None:
        return []
    launch = Launch(command.argv, text)
    launch.errexit = _stops_at_errors(first[at + 1 :])
    return [launch]


def _stops_at_errors(options: list[str]) -> bool:
    flags = [word for word in options if word[:1] in "-+" and word[1:].isalpha() and "e" in word]
    return flags[-1][0] == "-" if flags else "errexit" in options and "+o" not in options


def _git(command: SimpleCommand, walk: Walk) -> list[Launch]:
    argv = command.argv
    if "foreach" in argv and "submodule" in argv:
        words = Options(argv[argv.index("foreach") + 1 :], stop=True).operands
        return [Launch([], words[0]) if len(words) == 1 else Launch(words)] if words else []
    verb = "".join(argv[1:2])
    if verb == "rebase":
        return [Launch([], script) for script in Options(argv, "-x --exec").values("-x", "--exec")]
    if verb == "bisect" and argv[2:3] == ["run"] and argv[3:]:
        return [Launch(argv[3:])]
    options = Options(command.args, GIT_OPTIONS, stop=True)
    if not options.operands or options.operands[0] in _GIT_VERBS:
        return []
    from crosshook.runtime.effects.shell import git_aliases

    return git_aliases.launches(command, options, walk)


def shell_program(command: SimpleCommand) -> tuple[str, list[str]]:
    """Where a shell gets its code, and the operands from there on: "inline" (`-c`), "file", "stdin" or "none"."""
    if command.name in ("su", "runuser"):
        options = Options(command.args, "-c --command -s -u -g")
        script = options.value("-c", "--command")
        arguments = [word for word in options.operands if word != "-"][1:]  # after the user
        return ("stdin", []) if script is None else ("inline", [script, *arguments])
    args = ["-" + arg[1:].replace("n", "v") if arg[:1] == "+" and arg[1:].isalpha() else arg for arg in command.args]
    options = Options(args, "-o -O --rcfile --init-file", stop=True)
    operands = options.operands
    if options.has("-n", "--help", "--version"):
        return "none", []
    if options.has("-c", "--command"):
        return "inline" if operands else "none", operands
    if operands and operands[0] in STDIN_NAMES:
        return "stdin", operands[1:]
    return "file" if operands and not options.has("-s") else "stdin", operands


def _shell(command: SimpleCommand, scope: Scope, expander: Expander) -> list[Launch]:
    from crosshook.runtime.effects.shell import flows

    origin, operands = shell_program(command)
    launch = None
    if origin == "inline":
        launch = Launch(operands[1:], operands[0])
    elif origin == "stdin":
        launch = script_from(flows.drawn(scope, command.stdin), [command.name, *operands] if operands else [])
    elif origin == "file" and (source := flows.content(scope, expander.walk, operands[0], command.cwd)) and source.text:
        launch = Launch(operands, source.text)
    if launch is None:
        return []
    launch.same_shell = command.name in ("source", ".")
    launch.errexit = _stops_at_errors(command.args[: len(command.args) - len(operands)])
    return [launch]


def _find(command: SimpleCommand, expander: Expander) -> list[Launch]:
    matches = Stream(exact=False)
    matches.writers.append(command)
    found: list[list[str]] = []
    item = ""
    actions = ("-exec", "-execdir", "-ok", "-okdir") if command.name == "find" else FD_ACTIONS
    for arg in command.args:
        if not item and arg in actions:
            item = expander.output_of(matches, "{}", filled=True)
            found.append([])
        elif item and arg in (";", "+"):
            item = ""
        elif item:
            found[-1].append(arg.replace("{}", item))
    if item and command.name != "find" and not any(item in arg for arg in found[-1]):
        found[-1].append(item)
    inner = [Launch(argv) for argv in found if argv]
    if not {"-execdir", "-okdir"}.isdisjoint(command.args):  # it runs in the folder of what it finds
        starts = command.args[: next(at for at, arg in enumerate(command.args) if arg[:1] in "-(!")]
        inner = [Launch(each.argv, directory=f"{start}/**") for each in inner for start in starts[:8] or ["."]] + inner
    return inner
