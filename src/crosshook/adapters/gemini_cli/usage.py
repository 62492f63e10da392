"""Gemini CLI writes a message again each time it changes, and counts thoughts apart from output."""

from __future__ import annotations

from collections.abc import Iterator

from crosshook.runtime.usage import Query, Usage, counts, first_line, home, lines, seconds


def read(query: Query) -> Iterator[Usage]:
    for path in query.files(home("GEMINI_CLI_HOME", ".gemini", "~/.gemini") / "tmp", "*/chats/**/*.jsonl"):
        markers = (folder / ".project_root" for folder in path.parents)
        cwd = next((marker.read_text("utf-8").strip() for marker in markers if marker.is_file()), None)
        session = str(first_line(path, b'"sessionId"').get("sessionId") or path.stem)
        if query.takes(path, session, cwd):
            messages = {str(line.get("id")): line for line in lines(path, b'"tokens"') if line.get("tokens")}
            for line in messages.values():
                sent, tool, output, thoughts, read = counts(
                    line["tokens"], "input", "tool", "output", "thoughts", "cached"
                )
                yield Usage(
                    session,
                    seconds(line.get("timestamp"), path),
                    line.get("model"),
                    sent + tool,
                    output + thoughts,
                    read,
                )
