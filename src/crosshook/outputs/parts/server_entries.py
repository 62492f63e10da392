"""Reads an MCP server from an agent's own entry, or from a `[[mcp]]` table."""

import re
from collections.abc import Mapping
from typing import Any

from crosshook.outputs.parts.files import refuse_key
from crosshook.outputs.parts.model import Server
from crosshook.outputs.parts.servers import REFERENCE, WORKSPACE
from crosshook.runtime.errors import CrosshookError
from crosshook.runtime.secrets import in_text, labels, likeness

_URL_KEYS = ("url", "httpUrl", "serverUrl")
_SECRET_IN_TEXT = re.compile(r"://[^/\s:@]+:(?!\$\{)[^/\s@]+@|(?:token|secret|password|key)[=:] ?(?!\$\{)[^\s&]", re.I)
_EDITORS = {"workspaceRoot": WORKSPACE, "userHome": "${HOME}", "pathSeparator": "/", "/": "/"}
# Keys that give an agent more freedom or patience. Any other may be a limit, which must not be dropped.
_HARMLESS = re.compile(
    r"(?i).*timeout.*|description|trust|alwaysAllow|autoApprove|source|gallery|dev|version|required|_.*|\$.*"
)
_SAYS_NOTHING = {"enabled": True, "disabled": False, "tools": ["*"], "cwd": "."}


def server_of(table: Mapping[str, Any], common: dict[str, Any], changes: list[str]) -> Server:
    name = table.get("name", "")
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,63}", name):
        raise CrosshookError(f'"{name}" cannot name an MCP server: use up to 64 letters, digits, "-" and "_"')
    local = bool(table.get("command", "").strip())
    if local == bool(table.get("url")):
        raise CrosshookError('an MCP server needs "command" or "url", and not both')
    for key in ("transport", "headers") if local else ("args", "env"):
        if key in table:
            raise CrosshookError(f'"{key}" has no meaning for a server with "{"command" if local else "url"}"')
    if local and " " in table["command"] and "/" not in table["command"].split()[0]:
        raise CrosshookError('"command" is the program alone; its arguments go in "args"')
    if not local and not table["url"].startswith(("http://", "https://", "${")):
        raise CrosshookError('"url" must begin with http:// or https://')

    def checked(given: str) -> str:
        value = _without_editor_variables(given, changes)
        refuse_key(value, f'MCP server "{name}"', "refer to a variable instead, as ${NAME}")
        if "${" in REFERENCE.sub("", value):
            raise CrosshookError("a reference is written ${NAME}; agents share no other form")
        return value

    env, headers = ({key: checked(value) for key, value in table.get(of, {}).items()} for of in ("env", "headers"))
    for key in env:
        if not (key.isascii() and key.isidentifier()):
            raise CrosshookError(f'"{key}" cannot name an environment variable')
    argv = tuple(map(checked, (table["command"], *table.get("args", ())))) if local else ()
    transport, url = "stdio" if local else table.get("transport", "http"), checked(table.get("url", ""))
    return Server(**common, name=name, transport=transport, argv=argv, env=env, url=url, headers=headers)


def _without_editor_variables(text: str, changes: list[str]) -> str:
    def asked_for(found: re.Match[str]) -> str:
        changes.append(f"{found[0]} is read from the variable {_variable(found[1])}")
        return f"${{{_variable(found[1])}}}"

    text = re.sub(r"\$\{input:([^{}]+)\}", asked_for, text)
    text = re.sub(r"\$?\{env:(\w+)\}|\$\{(\w+):-\}", lambda found: f"${{{found[1] or found[2]}}}", text)
    return re.sub(r"\$\{(\w+|/)\}", lambda found: _EDITORS.get(found[1], found[0]), text)


def _variable(name: str) -> str:
    return re.sub(r"\W+|^(?=\d)", "_", name, flags=re.A).upper()


def table_of(name: str, entry: Any, form: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """An agent's entry as a `[[mcp]]` table, and the keys that are left over."""
    if not isinstance(entry, dict):
        raise CrosshookError("it is no table of keys")
    rest = {key: value for key, value in entry.items() if key not in _SAYS_NOTHING or value != _SAYS_NOTHING[key]}
    said = str(rest.pop("type", rest.pop("transport", ""))).lower()
    url_key = next((key for key in _URL_KEYS if key in rest), None)
    table: dict[str, Any] = {"name": name}
    if url_key:
        only_sse = url_key == "url" and not said and form.get("url_key", {}).get("http", "url") != "url"
        headers = _texts(rest.pop(form.get("headers_key", "headers"), None))
        headers |= {
            key: f"${{{of}}}" for key, of in _texts(rest.pop(form.get("header_variables_key", ""), None)).items()
        }
        if bearer := rest.pop(form.get("bearer_key", ""), None):
            headers["Authorization"] = f"Bearer ${{{bearer}}}"
        transport = "sse" if said == "sse" or only_sse else "http"
        table |= {"url": str(rest.pop(url_key)), "transport": transport, "headers": headers}
    else:
        start, arguments, forwarded = (
            rest.pop(key, None) or [] for key in ("command", "args", form.get("forward_key"))
        )
        if not all(isinstance(each, list) for each in (arguments, forwarded)):
            raise CrosshookError("its arguments are no list")
        argv = [*map(str, start if isinstance(start, list) else [start]), *map(str, arguments)] if start else [""]
        env = {str(each): f"${{{each}}}" for each in forwarded} | _texts(rest.pop(form.get("env_key", "env"), None))
        env = {key: re.sub(r"^\$([A-Z_][A-Z0-9_]*)$", r"${\1}", value) for key, value in env.items()}
        table |= {"command": argv[0], "args": argv[1:], "env": env}
    return table, {key: value for key, value in rest.items() if value not in ({}, None)}


def _texts(value: Any) -> dict[str, str]:
    if not isinstance(value or {}, dict):
        raise CrosshookError("its variables or headers are no table")
    return {str(key): str(text).lower() if isinstance(text, bool) else str(text) for key, text in (value or {}).items()}


def travelling(name: str, entry: Any, form: Mapping[str, Any], common: dict[str, Any], changes: list[str]) -> Server:
    """An agent's own server, for the others: with no secret, and no limit dropped."""
    table, rest = table_of(re.sub(r"[^\w-]+", "-", name, flags=re.A).strip("-_"), entry, form)
    if limit := next((key for key in rest if not _HARMLESS.fullmatch(str(key))), None):
        raise CrosshookError(f'"{limit}" has no translation')
    changes.extend(f'"{key}" stays behind' for key in rest)
    for of in ("env", "headers"):
        for key, value in table.get(of, {}).items():
            if _is_secret(value, key):
                variable = _variable(key if of == "env" else f"{name}_{key}")
                table[of][key] = f"${{{variable}}}"
                changes.append(f"{key} may be a secret, so it is read from the variable {variable}")
    words = [table.get("url", ""), table.get("command", ""), *table.get("args", ())]
    flags = ["", *(word if re.fullmatch(r"--?[\w-]+", word) else "" for word in words)]
    if any(_is_secret(word, "" if word.startswith("-") else flag) for flag, word in zip(flags, words, strict=False)):
        raise CrosshookError("its address or arguments may hold a secret; refer to a variable there, as ${NAME}")
    return server_of(table, common, changes)


def _is_secret(value: str, name: str) -> bool:
    literal = not re.search(r"\$\{|\{env:", value) and value.lower() not in ("", "true", "false")
    is_in_an_address = likeness.is_a_secret_address(value)
    return bool(
        in_text.find(value) or _SECRET_IN_TEXT.search(value) or is_in_an_address or (literal and labels.marks(name))
    )


def is_alike(server: Server, entry: Any, form: Mapping[str, Any]) -> bool:
    """Whether an entry starts the same server, whatever else it says."""
    try:
        held = server_of(table_of(server.name, entry, form)[0], {"kind": server.kind, "agents": ()}, [])
    except CrosshookError:
        return False
    same_start = (held.transport, held.argv, held.url) == (server.transport, server.argv, server.url)
    return same_start and server.env.items() <= held.env.items() and server.headers.items() <= held.headers.items()
