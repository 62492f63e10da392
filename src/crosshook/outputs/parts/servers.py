"""An MCP server, as one agent's entry. A reference to a variable is never replaced by its value."""

import re
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from crosshook.outputs.parts.model import Server, UnsupportedError

REFERENCE = re.compile(r"\$\{([A-Za-z_][A-Za-z0-9_]*)\}")
WORKSPACE = "${workspaceFolder}"
Form = Mapping[str, Any]


def render_server(
    server: Server, form: Form, own_files: Mapping[str, str] | None = None, changes: list[str] | None = None
) -> dict[str, Any]:
    """`form` is `[mcp]` of the agent's parts.toml. `own_files` replaces words of the command line, as they are.

    `changes` is told how the entry falls short. Raises UnsupportedError.
    """
    if not form.get("knows_workspace") and any(WORKSPACE in each for each in (*server.argv, *server.env.values())):
        env = {key: value.replace(WORKSPACE, ".") for key, value in server.env.items()}
        server = replace(server, argv=tuple(word.replace(WORKSPACE, ".") for word in server.argv), env=env)
        if changes is not None:
            changes.append(f"{WORKSPACE} is the folder that the agent was started in")
    if server.transport != "stdio" and server.transport not in form:
        raise UnsupportedError(f"no form is known for a server over {server.transport}")
    entry = _local(server, form, own_files or {}) if server.argv else _remote(server, form)
    return {**form.get(server.transport, {}), **{key: value for key, value in entry.items() if value}}


def _local(server: Server, form: Form, own_files: Mapping[str, str]) -> dict[str, Any]:
    fields = {"command": server.argv[:1], "args": server.argv[1:], "env": list(server.env.values())}
    unread = [
        name for field, values in fields.items() if field not in form.get("expands", ()) for name in _names(values)
    ]
    if not unread:
        argv = [own_files.get(word) or _native(word, form) for word in server.argv]
        env = {key: _native(value, form) for key, value in server.env.items()}
        return _entry(argv, env, form)
    if not form.get("inherits") and "forward_key" not in form:
        raise UnsupportedError(f"no way is known to refer to the variable {unread[0]}")
    # The server inherits the variables, and a shell puts them where they are wanted.
    env = {key: value for key, value in server.env.items() if not _names([value])}
    made = {key: value for key, value in server.env.items() if key not in env and value != f"${{{key}}}"}
    argv = [own_files.get(word, word) for word in server.argv]
    if made or _names(server.argv):
        literal = [word for word in server.argv if not _names([word])]
        words = [_expanding(word) if _names([word]) else f'"${{{literal.index(word) + 1}}}"' for word in server.argv]
        script = "".join(f"{key}={_expanding(value)} " for key, value in made.items())
        export = f"export {script.strip()}; " if made else ""
        argv = ["sh", "-c", f"{export}exec {' '.join(words)}", "sh", *(own_files.get(word, word) for word in literal)]
    forwarded = {form["forward_key"]: sorted(set(unread))} if "forward_key" in form else {}
    return _entry(argv, env, form) | forwarded


def _entry(argv: list[str], env: dict[str, str], form: Form) -> dict[str, Any]:
    start = {"command": argv} if form.get("argv") else {"command": argv[0], "args": argv[1:]}
    return {**start, form.get("env_key", "env"): env}


def _remote(server: Server, form: Form) -> dict[str, Any]:
    expands = form.get("expands", ())
    if _names([server.url]) and "url" not in expands:
        raise UnsupportedError("it reads no variable in a URL")
    headers: dict[str, str] = {}
    entry: dict[str, Any] = {form.get("url_key", {}).get(server.transport, "url"): _native(server.url, form)}
    for key, value in server.headers.items():
        used = _names([value])
        if not used or "headers" in expands:
            headers[key] = _native(value, form)
        elif "bearer_key" in form and (key.lower(), value) == ("authorization", f"Bearer ${{{used[0]}}}"):
            entry[form["bearer_key"]] = used[0]
        elif "header_variables_key" in form and REFERENCE.fullmatch(value):
            entry.setdefault(form["header_variables_key"], {})[key] = used[0]
        else:
            raise UnsupportedError(f"no way is known to put the variable {used[0]} in the header {key}")
    return {**entry, form.get("headers_key", "headers"): headers}


def _names(values: Sequence[str]) -> list[str]:
    return [name for value in values for name in REFERENCE.findall(value)]


def _native(value: str, form: Form) -> str:
    return REFERENCE.sub(
        lambda found: found[0] if found[0] == WORKSPACE else form["reference"].replace("NAME", found[1]), value
    )


def _expanding(value: str) -> str:
    """One shell word, in which only the references are special."""
    pieces = REFERENCE.split(value)
    return "".join(f'"${piece}"' if n % 2 else shlex.quote(piece) for n, piece in enumerate(pieces) if piece)
