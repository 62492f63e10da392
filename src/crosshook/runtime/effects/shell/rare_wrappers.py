"""The less common programs that run another command: sandboxes, version managers, terminals and schedulers."""

from __future__ import annotations

from crosshook.runtime.effects.shell.launching import Launch, script_from, wrapped
from crosshook.runtime.effects.shell.model import SimpleCommand
from crosshook.runtime.effects.shell.options import Options, names
from crosshook.runtime.matching.commands import has_in_order

_CONDA = "-n --name -p --prefix --cwd -r --root-prefix"
_SYSTEMD = "-u --unit -p --property -E --setenv -H -M --description --slice --uid --gid --working-directory"
# As `wrappers._WRAPPERS`, with commas between commands.
_BY_ARGUMENTS: dict[str, tuple[str, int | None]] = {
    "eatmydata,fakeroot,firejail,valgrind,rlwrap,systemd-inhibit,dbus-run-session,prlimit,numactl,arch": ("", 0),
    "toybox,shx,corepack,gsudo,xcrun,microk8s,k3s,k0s,entr,ssh-agent": ("", 0),
    "faketime,setarch,runcon": ("", 1),
    "unshare": ("-S -G -R -w --setuid --setgid --root --wd", 0),
    "nsenter": ("-t --target -S -G", 0),
    "setpriv": ("--reuid --regid --groups --inh-caps", 0),
    "systemd-run,run0": (_SYSTEMD, 0),
    "ltrace,cpulimit": ("-e -o -p -l", 0),
    "proot": ("-b -r -R -S -w -q", 0),
    "sandbox-exec,proxychains,proxychains4,env-cmd,dotenv-cli": ("-f -p -n -D -e -c -v --file", 0),
    "screen": ("-S -c -t -T -h -e -Logfile", 0),
    "mamba,micromamba,devbox,volta,fnm,nvm,asdf,pyenv,rbenv,nodenv,rustup,dotenvx,infisical,chamber": ("", None),
    "composer,lerna,perf,minikube,toolbox,ddev,lxc,incus,multipass,limactl,distrobox,devcontainer": ("", None),
    "mamba run,micromamba run": (_CONDA, 0),
    "devbox run,asdf exec,pyenv exec,rbenv exec,nodenv exec,composer exec,toolbox run,ddev exec": ("-c -s", 0),
    "volta run,fnm exec,lerna exec,perf stat,perf record": ("--node --using --scope -e -o -F", 0),
    "dotenvx run,infisical run": ("-f -e --env-file --env --path --projectId", 0),
    "devcontainer exec": ("--workspace-folder --config", 0),
    "gtime,gnice,gnohup,gstdbuf,genv,daemonize,dumb-init,tini,mpirun,mpiexec,srun,vglrun,gamemoderun": ("-n -np -f", 0),
    "envchain,setuidgid,envdir,setlock": ("", 1),
    "goenv,jenv,stack,cabal,opam,foreman,honcho,teller,berglas,bws,tox,nx": ("", None),
    "goenv exec,jenv exec,stack exec,cabal exec,opam exec,foreman run,honcho run,teller run,berglas exec": ("-e -f", 0),
    "bws run,tox exec,nx exec": ("-e --project-id", 0),
    "apptainer,singularity,lando,orb,orbctl,colima": ("", None),
    "apptainer exec,singularity exec": ("-B --bind --env --pwd", 1),
    "orb run,orbctl run,colima ssh": ("-m -u -p --profile", 0),
    "lando exec": ("-u", 1),
    "nvm exec,rustup run,chamber exec,lxc exec,incus exec,multipass exec,limactl shell,distrobox enter": ("", 1),
}
_TABLE = {name: entry for key, entry in _BY_ARGUMENTS.items() for name in key.split(",")}
# Program: the options whose value is a line for a shell.
_BY_OPTION = {
    "script": "-c --command",
    "sg": "-c",
    "nix-shell": "--run --command",
    "nodemon": "-x --exec",
    "hyperfine": "-p --prepare -s --setup -c --cleanup",
}
# Program: (the words before the line, the options that take a value).
_BY_OPERANDS = {
    "adb": (["shell"], "-s -t -H -P"),
    "mosh": ([""], "-p --ssh"),
    "autossh": ([""], "-M -p -i -o -l -L -R -D -F -J"),
    "tsh": (["ssh", ""], "-l -p -J --proxy --user"),
    "plink": ([""], "-P -l -i -pw"),
    "pdsh": ([], "-w -l -x -R"),
    "pssh": ([], "-h -H -l -p -o -t"),
    "sops": (["exec-env", ""], ""),
    "watchexec": ([], "-e --exts -w --watch -i --ignore -f --filter -d --debounce"),
}
# A remote shell, by its leading words: the options whose value is the line. It may also follow `--`.
_REMOTE_SHELLS = {
    "gcloud compute ssh": "--command",
    "gcloud cloud-shell ssh": "--command",
    "fly ssh console": "-C --command",
    "flyctl ssh console": "-C --command",
    "aws ecs execute-command": "--command",
    "az container exec": "--exec-command",
    "az containerapp exec": "--command",
    "az vm run-command invoke": "--scripts",
    "az ssh vm": "",
    "gh codespace ssh": "",
    "gh cs ssh": "",
    "eb ssh": "-c --command",
    "lando ssh": "-c --command",
    "minikube ssh": "",
    "railway ssh": "",
    "vagrant ssh": "-c --command",
    "ansible": "-a --args",
}
_REMOTE_WORDS = names("ssh exec execute-command run-command")
_RTK_RUNS = ("proxy", "err", "test", "summary", "run")
_TAR_RUNS = "-F -I --info-script --new-volume-script --use-compress-program --to-command --checkpoint-action"
_TMUX_RUNS = ("new", "new-session", "neww", "new-window", "splitw", "split-window", "run", "run-shell", "respawn-pane")
_REMOTE = names(
    "vagrant adb mosh autossh ddev lxc incus multipass limactl devcontainer lando orb orbctl colima tsh plink pdsh pssh"
)
PROGRAMS = {name.split()[0] for name in (*_TABLE, *_BY_OPTION, *_BY_OPERANDS)}
PROGRAMS |= names("rtk minikube at batch nix bwrap socat tmux hyperfine concurrently")


def is_a_remote_shell(command: SimpleCommand) -> str | None:
    if not any(word in _REMOTE_WORDS for word in command.argv[:8]) and command.name != "ansible":
        return None
    words = [command.name, *command.args]
    return next((key for key in _REMOTE_SHELLS if has_in_order(key.split(), words)), None)


def launches(command: SimpleCommand) -> list[Launch]:
    key = is_a_remote_shell(command)
    found = _remotely(_REMOTE_SHELLS[key], command.args) if key else _launches(command.name, command)
    for launch in found:
        launch.remote = bool(key) or command.name in _REMOTE
    return found


def _remotely(options: str, args: list[str]) -> list[Launch]:
    given = Options(args, options + " -m")
    if given.value("-m") not in (None, "shell", "command", "raw"):  # another module of Ansible's
        return []
    rest = [] if given.after_dashes is None else Options(given.operands[given.after_dashes :], stop=True).operands
    return [Launch([], line) for line in (*given.values(*options.split()), " ".join(rest)) if line]


def _launches(name: str, command: SimpleCommand) -> list[Launch]:
    args = command.args
    if name == "minikube" and args[:1] == ["kubectl"]:
        return [Launch([arg for arg in args if arg != "--"])]
    if name == "rtk":
        return _rtk(Options(args, stop=True).operands)
    if name in _TABLE:
        return wrapped(name, command, _TABLE)
    if name in ("at", "batch"):
        return list(filter(None, [script_from(command.stdin, [])]))
    if name in ("nix", "bwrap"):
        marks = ("--",) if name == "bwrap" else ("-c", "--command")
        return [Launch(args[at + 1 :]) for at, arg in enumerate(args[:-1]) if arg in marks][:1]
    if name == "tar":
        lines = Options(args, _TAR_RUNS).values(*_TAR_RUNS.split())
        return [Launch([], line.removeprefix("exec=")) for line in lines]
    if name == "socat":
        addresses = (arg.partition(":") for arg in args)
        return [Launch([], rest.partition(",")[0]) for kind, _, rest in addresses if kind.upper() in ("EXEC", "SYSTEM")]
    if name == "tmux":
        return [Launch([], line) for line in _tmux_lines(args) if line]
    if name in _BY_OPERANDS:
        lead, valued = _BY_OPERANDS[name]
        words = Options(args, valued, stop=True).operands
        is_meant = len(words) > len(lead) and all(each in ("", word) for each, word in zip(lead, words))
        return [Launch([], " ".join(word for word in words[len(lead) :] if word != "--"))] if is_meant else []
    return _named_by_option(name, args)


def _rtk(words: list[str]) -> list[Launch]:
    """Most of its subcommands are named for the program that they run."""
    if words[:1] in (["read"], ["smart"], ["json"], ["log"]):
        return [Launch(["cat", *words[1:]])]
    if "".join(words[:1]) in _RTK_RUNS:
        words = Options(words[1:], stop=True).operands
        return [Launch([], words[0]) if len(words) == 1 else Launch(words)] if words else []
    return [Launch(words)] if words else []


def _named_by_option(name: str, args: list[str]) -> list[Launch]:
    if name == "script":  # BSD's takes the command after its file
        words = Options(args, "-c --command -t -T -O -I -B -E -m", stop=True)
        if len(words.operands) > 1 and not words.has("-c", "--command") and words.operands[1][:1] != "-":
            return [Launch(words.operands[1:])]
    option = _BY_OPTION.get(name, "")
    options = Options(args, f"{option} -n --names -r --runs -w --warmup" if name != "script" else option)
    lines = options.values(*option.split())
    if name in ("hyperfine", "concurrently") or (name == "sg" and not lines):
        lines += options.operands[name == "sg" :]
    return [Launch([], line) for line in lines]


def _tmux_lines(args: list[str]) -> list[str]:
    groups: list[list[str]] = [[]]
    for word in Options(args, "-L -S -f", stop=True).operands:
        groups += [[]] if word == ";" else []
        groups[-1] += [] if word == ";" else [word]
    lines = []
    for verb, *rest in filter(None, groups):
        if verb in _TMUX_RUNS:
            lines.append(" ".join(Options(rest, "-s -n -t -c -e -x -y -F -l -p", stop=True).operands))
        elif verb in ("send", "send-keys"):  # only a line that is entered runs, and keys need not be for a shell
            *keys, last = Options(rest, "-t -N", stop=True).operands or [""]
            text = "".join(keys)
            lines += [text] if last in ("Enter", "C-m") and not _is_prose(text) else []
    return lines


def _is_prose(text: str) -> bool:
    from crosshook.runtime.effects.shell.parser import parse

    return parse(text, 0)[1] is not None
