from tests.support import rotation


def pytest_collection_modifyitems(config, items):
    if rotation.is_wanted():
        turn = rotation.turn_of_this_week()
        resting = [item for item in items if not rotation.is_due(item.nodeid, agent_of(item), turn)]
        items[:] = [item for item in items if item not in resting]
        config.hook.pytest_deselected(items=resting)


def agent_of(item):
    return item.callspec.params.get("agent") if hasattr(item, "callspec") else None
