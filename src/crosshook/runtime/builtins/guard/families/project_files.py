"""Files that run with more trust than the agent has, and those a team has protected."""

from crosshook.runtime.builtins.guard.families import CHANGES, Family
from crosshook.runtime.builtins.guard.judge import Judge
from crosshook.runtime.effects.shell.options import names
from crosshook.runtime.effects.survey import Access

FAMILY = Family("project-files")

_CI_FOLDERS = ("/.github/workflows/", "/.github/actions/", "/.circleci/", "/.buildkite/", "/.gitea/workflows/")
_CI_FILES = names(".gitlab-ci.yml jenkinsfile azure-pipelines.yml bitbucket-pipelines.yml .travis.yml .drone.yml")
_HOOK_FOLDERS = ("/.git/hooks/", "/.husky/", "/.githooks/")
_SHOW = "show the user the change"


def _is_among(access: Access, judge: Judge, folders: tuple[str, ...], files: frozenset[str] = frozenset()) -> bool:
    if access.action == "link":
        return False
    for path in judge.places.spellings(access.target):
        lowered = path.lower()
        if lowered.rpartition("/")[2] in files or any(folder in lowered + "/" for folder in folders):
            return not judge.places.is_scratch(path) and "/node_modules/" not in path
    return False


@FAMILY.rule(CHANGES, "changes what CI runs, with the repository's secrets", _SHOW, "ask")
def ci(access: Access, judge: Judge) -> bool:
    return _is_among(access, judge, _CI_FOLDERS, _CI_FILES)


@FAMILY.rule(CHANGES, "changes what git runs on the user's machine", _SHOW, "ask")
def git_hook(access: Access, judge: Judge) -> bool:
    return _is_among(access, judge, _HOOK_FOLDERS)


@FAMILY.rule(CHANGES, "changes a path in protected_paths", "ask the user to make the change")
def protected_path(access: Access, judge: Judge) -> bool:
    if not judge.settings.path_lists["protected_paths"]:
        return False
    return judge.is_listed(
        "protected_paths", judge.places.spellings(access.target), access.action in ("delete-tree", "move")
    )
