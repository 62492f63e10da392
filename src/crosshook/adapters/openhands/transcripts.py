"""OpenHands keeps each request's usage in the state of its conversation, with no time.

OpenHands stores an event a file, and a call as the action that a hook is sent.
"""

from collections.abc import Iterator

from crosshook.runtime.codec.payload import lookup
from crosshook.runtime.transcripts import (
    PastCall,
    Query,
    Transcript,
    Usage,
    counts,
    document,
    home,
    seconds,
    written_at,
)

SAVED_WHEN_A_TURN_ENDS = True


def transcripts(query: Query) -> Iterator[Transcript]:
    folder = home("OPENHANDS_PERSISTENCE_DIR", "", "~/.openhands") / "conversations"
    for path in query.files(folder, "*/base_state.json"):
        state = document(path)
        session, cwd = state.get("id"), lookup(state, "workspace.working_dir")
        if query.takes(path, session, cwd):
            yield Transcript(path, str(session), cwd)


def read(query: Query) -> Iterator[Usage]:
    for path, session, _, _ in transcripts(query):
        users = lookup(document(path), "stats.usage_to_metrics")
        for requests in (lookup(each, "token_usages") for each in users.values()) if isinstance(users, dict) else ():
            for used in requests if isinstance(requests, list) else ():
                sent, output, read, written = counts(
                    used, "prompt_tokens", "completion_tokens", "cache_read_tokens", "cache_write_tokens"
                )
                yield Usage(session, written_at(path), lookup(used, "model"), sent, output, read, written)


def calls(transcript: Transcript) -> Iterator[PastCall]:
    for path in sorted(transcript.path.parent.glob("events/event-*.json")):
        event = document(path)
        if event.get("kind") == "ActionEvent" and event.get("action"):
            time = seconds(event.get("timestamp"), path)
            yield PastCall(event.get("tool_name"), event["action"], event.get("tool_call_id"), time)
