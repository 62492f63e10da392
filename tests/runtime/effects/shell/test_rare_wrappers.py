"""Nothing here is run."""

import pytest

from crosshook.runtime.effects.shell import rare_wrappers
from crosshook.runtime.effects.shell.walk import walk
from crosshook.runtime.effects.shell.writes import shell_changes

pytestmark = pytest.mark.usefixtures("made_up_folders")

SHAPES = """
script -qec '{}' /dev/null
script /dev/null -c '{}'
script -q /dev/null {}
unshare -r --mount-proc=/proc {}
nsenter -t 1 -m {}
systemd-run --user --unit probe {}
faketime tomorrow {}
rtk -v summary {}
rtk run -c '{}'
tini -- {}
foreman run -e .env.test {}
tmux -L x new-session -ds work '{}'
tmux new -d \\; send-keys -t work '{}' Enter
tmux -c '{}'
tmux popup -E -w 80% -d /p '{}'
tmux pipe-pane -o '{}'
tar -cf /dev/null -I '{}' .
tar cIf '{}' /dev/null .
tar -tf x.tar --checkpoint-action='exec={}'
screen -dmS work {}
echo '{}' | at now
sg docker '{}'
nix-shell -p git --run '{}'
nix develop .#ci -c {}
bwrap --bind / / -- {}
micromamba run -n env {}
rustup run stable {}
dotenvx run -f .env -- {}
sops exec-env secrets.yaml '{}'
concurrently -n a,b 'true' '{}'
hyperfine -r 3 --prepare '{}' true
watchexec -e py -- {}
vagrant ssh -c '{}'
adb -s phone shell {}
lxc exec box -- {}
npx shx {}
rtk {}
rtk proxy {}
git rebase -i --exec '{}' main
git bisect run {}
parallel 'rm -r {{}}' ::: a
"""


@pytest.mark.parametrize("shape", SHAPES.strip().splitlines())
def test_the_inner_command_is_seen(shape):
    text = shape.format("rm -r a")
    assert ["rm", "-r", "a"] in [command.argv for command in walk(text, "/p").commands]
    if not shape.startswith(("vagrant", "adb", "lxc")):
        assert [file.path for file in shell_changes(text, "/p")[0]] == ["/p/a"]


@pytest.mark.parametrize(
    ("line", "inner"),
    [
        ("tar -I deploy -cf a.tar x", [["deploy"]]),
        ("tar -cIdeploy -f a.tar x", [["deploy"]]),
        ("tar cfI a.tar deploy x", [["deploy"]]),
        ("tar xf a.tar --to-command=deploy", [["deploy"]]),
        ("tar -cfIndex.tar --checkpoint-action=dot x", []),
        ("tmux send-keys -t a deploy Space x Enter", [["deploy", "x"]]),
        ("nix run nixpkgs#deploy -- -f x", [["deploy", "-f", "x"]]),
        ("nix run . -- x", []),
    ],
)
def test_a_program_that_is_named_by_one_word_is_seen(line, inner):
    assert [command.argv for command in walk(line, "/p").commands[1:]] == inner


@pytest.mark.parametrize("program", sorted(rare_wrappers.PROGRAMS))
def test_a_wrapper_with_nothing_to_run_runs_nothing(program):
    assert [command.name for command in walk(f"{program}; {program} --version", "/p").commands] == [program] * 2


@pytest.mark.parametrize(
    "shape",
    [
        "gcloud --project p compute ssh vm --zone z --command '{}'",
        "gcloud compute ssh vm -- -t {}",
        "fly ssh console -a app -C '{}'",
        "aws ecs execute-command --task t --interactive --command '{}'",
        "az vm run-command invoke -n vm --scripts '{}'",
        "gh codespace ssh -c name -- {}",
        "ansible web -m shell -a '{}'",
        "kubectl run job --image alpine -- {}",
        "oc rsh pod {}",
        "tsh ssh root@node {}",
        "pdsh -w a,b {}",
        "orb run {}",
    ],
)
def test_a_remote_shells_command_is_seen_as_remote(shape):
    found = walk(shape.format("rm -r a"), "/p").commands
    assert [command.remote for command in found if command.argv == ["rm", "-r", "a"]] == [True]
