"""A script: a stdio MCP server with one tool, `echo`. It adds each text to the file named by its argument."""

import json
import sys
from typing import Any

ECHO = {
    "name": "echo",
    "description": "Returns the text.",
    "inputSchema": {"type": "object", "properties": {"text": {"type": "string"}}, "required": ["text"]},
}


def answer(method: str, params: dict[str, Any], log: str) -> dict[str, Any]:
    if method == "initialize":
        about = {"capabilities": {"tools": {}}, "serverInfo": {"name": "probe", "version": "1"}}
        return {"result": {"protocolVersion": params["protocolVersion"], **about}}
    if method == "tools/list":
        return {"result": {"tools": [ECHO]}}
    if method == "tools/call":
        text = params["arguments"]["text"]
        with open(log, "a", encoding="utf-8") as file:
            file.write(json.dumps(text) + "\n")
        return {"result": {"content": [{"type": "text", "text": f"echo: {text}"}]}}
    return {"result": {}} if method == "ping" else {"error": {"code": -32601, "message": "Method not found"}}


def main(log: str) -> None:
    for line in sys.stdin.buffer:
        message = json.loads(line)
        if "id" in message and "method" in message:
            reply = answer(message["method"], message.get("params") or {}, log)
            print(json.dumps({"jsonrpc": "2.0", "id": message["id"], **reply}), flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
