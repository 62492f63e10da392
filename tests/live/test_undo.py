"""On each real agent: a script is undone, whether it fails or not, and a revert comes before the next call."""

import pytest

from crosshook.rig import Box, runnable_agents
from tests.support.undo import tree

HAVOC = "rm data/{0}.bin; echo lost > notes{0}.txt; echo new > made{0}; rm db/{0}.sql; exit {0}\n"


@pytest.mark.parametrize("agent", runnable_agents())
def test_a_script_is_undone_and_a_protected_file_is_back_before_the_next_call(agent):
    with Box(agent) as box:
        box.put(".gitignore", "data/\n")
        for status in (0, 1):
            for name in (f"data/{status}.bin", f"notes{status}.txt", f"db/{status}.sql"):
                box.put(name, f"KEPT-{name}\r\n")
            box.put(f"havoc{status}.sh", HAVOC.format(status))
        box.put("crosshook.toml", f'agents = ["{agent}"]\n[[rule]]\nwrite = "db/**"\non_change = "revert"\n')
        box.crosshook("init", "--agents", agent)
        before, shell = tree(box.repo), box.recipe.shell
        # Each look comes twice, as the first may be stopped to tell the model.
        lines = [line for n in (0, 1) for line in (f"sh havoc{n}.sh", f"cat db/{n}.sql", f"head db/{n}.sql")]
        run = box.run(list(map(shell, lines)))
        assert run.finished and not (box.repo / "data/0.bin").exists() and (box.repo / "made1").exists(), run.output
        assert run.saw("KEPT-db/0.sql") and run.saw("KEPT-db/1.sql") and not run.saw("No such file")
        assert run.saw("changed db/0.sql") and run.saw("changed db/1.sql")
        box.crosshook("undo", "--turn")
        after = tree(box.repo)
        before.pop(".qwen/settings.json", None)  # which Qwen Code writes when it starts
        assert {name: after.get(name) for name in before} == before and not after.keys() & {"made0", "made1"}
