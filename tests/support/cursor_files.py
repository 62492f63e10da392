"""Hook files of other people's, and whether Cursor loads each. A live test puts them to its own loader."""

import json


def holding(event="afterFileEdit", version=1, **entry):
    return json.dumps({"version": version, "hooks": {event: [{"command": "true", **entry}]}}, indent=2)


CURSOR_FILES = {
    "plain": (holding(), True),
    "an event that we do not wire": (holding("afterAgentThought"), True),
    "an unknown event": (holding("afterFileEdits"), False),
    "another letter case": (holding("AfterFileEdit"), False),
    "a glob for a matcher": (holding(matcher="*.ts"), False),
    "a star": (holding(matcher="*"), True),
    "JavaScript's own groups and escapes": (holding(matcher=r"(?<name>a)\k<name>\q(?<=a+)[^]"), True),
    "Python's flags": (holding(matcher="(?i)write"), False),
    "a matcher of null": (holding(matcher=None), False),
    "loop_limit 0": (holding("stop", loop_limit=0), False),
    "loop_limit null": (holding("stop", loop_limit=None), True),
    "timeout 0": (holding(timeout=0), False),
    "failClosed as text": (holding(failClosed="true"), False),
    "an unknown type": (holding(type="http"), False),
    "a prompt hook": (holding(type="prompt", prompt="Safe?"), True),
    "an empty prompt": (holding(type="prompt", prompt=" "), False),
    "a version as text": (holding(version="1"), False),
    "an address": (holding(command="curl https://example.com"), False),
    "an escaped address": (holding(command="curl https://example.com").replace("//", r"\/\/"), True),
    "a glob that reads as a comment": (holding(command="lint src/**/*.ts"), True),
    "comments": (holding().replace("{", "{ // ours\n /* all of it */", 1), True),
    "a BOM": ("\ufeff" + holding(), False),
}
