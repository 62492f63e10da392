"""`sync --managed`."""

import argparse

from crosshook import managed
from crosshook.cli.output import print_diff, print_json, print_lines, print_table
from crosshook.editing import Plan
from crosshook.runtime.errors import CrosshookError

_ON_EVERY_AGENT = (
    "On every agent, hooks run as the user, who can stop their process, change the shell that starts them, or run "
    "another build of the agent."
)


def run(args: argparse.Namespace) -> int:
    if not (args.managed and args.out):
        raise CrosshookError("--managed and --out DIR go together, and --os goes with them")
    if args.user or args.bind or args.no_bind or args.unbind or args.require:
        raise CrosshookError("--managed builds from a project alone, so it takes no --user, --bind or --require")
    tree = managed.build(args.repo, args.os)
    written = not (args.dry_run or args.check)
    planned = managed.write(tree, args.out, dry_run=not written)
    changed = [change.path.relative_to(planned.root).as_posix() for change in planned.changes]
    if args.json:
        said = {"os": tree.system, "out": planned.root, "folder": tree.folder, "agents": tree.agents}
        print_json(said | {"written": written, "in_sync": not changed, "changes": changed, "notes": tree.notes})
    elif args.check:
        print_lines([f"differs: {name}" for name in changed] or [f"{args.out} is in sync."])
    else:
        _print(tree, planned, args)
    return 1 if args.check and changed else 0


def _print(tree: managed.Tree, planned: Plan, args: argparse.Namespace) -> None:
    if args.dry_run:
        readable = [change for change in planned.changes if change.path.parent.name != ".crosshook"]
        print_diff(planned._replace(changes=readable).diff())
    rows = ((one.agent, one.file, "ran" if one.basis == "live-run" else "only read") for one in tree.agents)
    print_table(("agent", "file", "format"), rows)
    print_lines(f"Pinned on {one.agent}: {', '.join(one.pins)}" for one in tree.agents if one.pins)
    print("\nHow a user could still get out:")
    print_lines(f"  {one.agent}: {'; '.join(one.ways_out) or 'no way of its own is known'}." for one in tree.agents)
    print_lines([f"  {_ON_EVERY_AGENT}", "", *tree.notes])
    if args.dry_run:
        print("Nothing was written.")
        return
    top = "C:\\, as an administrator" if tree.system == "windows" else "/, owned by root"
    print_lines([f"{args.out} holds the tree for {tree.system}. Copy what is in it to {top}."])
    print_lines(["A copy replaces whole files, so put your own settings in the tree too. A build keeps them."])
