"""The less common programs that run another command: sandboxes, version managers, terminals and schedulers."""

from __future__ import annotations

from crosshook.runtime.effects.shell.model import SimpleCommand
from crosshook.runtime.effects.shell.options import names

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
TABLE = {name: entry for key, entry in _BY_ARGUMENTS.items() for name in key.split(",")}
# Program: the options whose value is a line for a shell.
BY_OPTION = {
    "script": "-c --command",
    "sg": "-c",
    "nix-shell": "--run --command",
    "nodemon": "-x --exec",
    "hyperfine": "-p --prepare -s --setup -c --cleanup",
}
# Program: (the words before the line, the options that take a value).
BY_OPERANDS = {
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
REMOTE_SHELLS = {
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
PROGRAMS = {name.split()[0] for name in (*TABLE, *BY_OPTION, *BY_OPERANDS)}
PROGRAMS |= names("rtk minikube at batch nix bwrap socat tar tmux hyperfine concurrently")


def is_a_remote_shell(command: SimpleCommand) -> str | None:
    if not any(word in _REMOTE_WORDS for word in command.argv[:8]) and command.name != "ansible":
        return None
    from crosshook.runtime.matching.commands import has_in_order

    words = [command.name, *command.args]
    return next((key for key in REMOTE_SHELLS if has_in_order(key.split(), words)), None)
