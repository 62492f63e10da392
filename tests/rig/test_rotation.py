from crosshook.rig import load_recipe, runnable_agents
from tests.support.rotation import TURNS, is_due


def turns_of(test, agent):
    return sum(is_due(f"tests/live/{test}[{agent}]", agent, turn) for turn in range(TURNS))


def test_every_gate_runs_at_every_turn_and_any_other_test_of_a_quick_agent_at_one():
    for agent in runnable_agents():
        assert turns_of("test_every_gate.py::test_it", agent) == TURNS
        assert turns_of("test_cost.py::test_it", agent) == (not load_recipe(agent).slow)
    assert turns_of("test_report.py::test_it", None) == TURNS
