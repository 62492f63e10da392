"""The house that ARCHITECTURE.md draws. `lint-imports` holds the order of its floors."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

SOURCE = Path(__file__).parents[1] / "src"
MODULES = {
    ".".join(path.relative_to(SOURCE).with_suffix("").parts).removesuffix(".__init__"): ast.parse(path.read_bytes())
    for path in SOURCE.rglob("*.py")
}


def test_no_import_goes_round_in_a_circle_not_even_a_deferred_one():
    graph = {}
    for name, tree in MODULES.items():
        imports = [node for node in ast.walk(tree) if isinstance(node, ast.ImportFrom)]
        named = [(f"{node.module}.{each.name}", node.module) for node in imports for each in node.names]
        graph[name] = {inner if inner in MODULES else outer for inner, outer in named} - {name}
    assert set(TopologicalSorter(graph).static_order()) >= set(MODULES)  # it raises at a circle, and names it


def test_the_modules_directly_under_the_package_hold_no_logic():
    public = [f"crosshook.{path.stem}" for path in SOURCE.glob("crosshook/[a-z]*.py")]
    kinds = {type(node) for name in public for node in MODULES[name].body}
    assert len(public) > 10 and kinds == {ast.Expr, ast.ImportFrom, ast.Assign}
