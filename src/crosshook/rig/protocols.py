"""A scripted reply in each of the four wire protocols that coding agents speak. A list is a stream of events."""

import json
from collections.abc import Callable
from typing import Any

from crosshook.rig.script import OUTPUT_TOKENS, Reply, ScriptedCall

Json = dict[str, Any]
Wire = Json | list[Json | str]
Protocol = Callable[[Reply, int, str, bool], Wire]


def anthropic_messages(reply: Reply, number: int, model: str, stream: bool) -> Wire:
    block: Json
    if isinstance(reply, ScriptedCall):
        block = {"type": "tool_use", "id": f"toolu_{number:04}", "name": reply.name, "input": reply.args}
        opening, delta = {**block, "input": {}}, {"type": "input_json_delta", "partial_json": json.dumps(reply.args)}
    else:
        block = {"type": "text", "text": reply.text}
        opening, delta = {**block, "text": ""}, {"type": "text_delta", "text": reply.text}
    stop = "tool_use" if isinstance(reply, ScriptedCall) else "end_turn"
    usage = {
        "input_tokens": reply.input_tokens - reply.cached_tokens,
        "cache_read_input_tokens": reply.cached_tokens,
        "output_tokens": OUTPUT_TOKENS,
    }
    message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": model, "usage": usage}
    if not stream:
        return {**message, "content": [block], "stop_reason": stop}
    return [
        {"type": "message_start", "message": {**message, "content": [], "stop_reason": None}},
        {"type": "content_block_start", "index": 0, "content_block": opening},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage},
        {"type": "message_stop"},
    ]


def chat_completions(reply: Reply, number: int, model: str, stream: bool) -> Wire:
    message: Json
    if isinstance(reply, ScriptedCall):
        function = {"name": reply.name, "arguments": json.dumps(reply.args)}
        call = {"index": 0, "id": f"call_{number}", "type": "function", "function": function}
        message, stop = {"role": "assistant", "content": None, "tool_calls": [call]}, "tool_calls"
    else:
        message, stop = {"role": "assistant", "content": reply.text}, "stop"
    total = reply.input_tokens + OUTPUT_TOKENS
    usage = {
        "prompt_tokens": reply.input_tokens,
        "prompt_tokens_details": {"cached_tokens": reply.cached_tokens},
        "completion_tokens": OUTPUT_TOKENS,
        "total_tokens": total,
    }
    head = {"id": f"chat_{number}", "created": 1, "model": model}
    if not stream:
        choice = {"index": 0, "message": message, "finish_reason": stop}
        return {**head, "object": "chat.completion", "choices": [choice], "usage": usage}
    head["object"] = "chat.completion.chunk"
    return [
        {**head, "choices": [{"index": 0, "delta": message, "finish_reason": None}]},
        {**head, "choices": [{"index": 0, "delta": {}, "finish_reason": stop}], "usage": usage},
        "[DONE]",
    ]


def openai_responses(reply: Reply, number: int, model: str, stream: bool) -> Wire:
    item = {"id": f"item_{number}", "status": "completed", **_response_item(reply, number)}
    total = reply.input_tokens + OUTPUT_TOKENS
    response = {
        "id": f"resp_{number}",
        "object": "response",
        "created_at": 1,
        "model": model,
        "status": "completed",
        "output": [item],
        "usage": {
            "input_tokens": reply.input_tokens,
            "input_tokens_details": {"cached_tokens": reply.cached_tokens},
            "output_tokens": OUTPUT_TOKENS,
            "total_tokens": total,
        },
    }
    if not stream:
        return response
    return [
        {"type": "response.created", "response": {**response, "status": "in_progress", "output": []}},
        {"type": "response.output_item.added", "output_index": 0, "item": item},
        {"type": "response.output_item.done", "output_index": 0, "item": item},
        {"type": "response.completed", "response": response},
    ]


def _response_item(reply: Reply, number: int) -> Json:
    if not isinstance(reply, ScriptedCall):
        text = {"type": "output_text", "text": reply.text, "annotations": []}
        return {"type": "message", "role": "assistant", "content": [text]}
    if reply.name == "tool_search":  # The protocol has an item of its own for this.
        return {"type": "tool_search_call", "call_id": f"call_{number}", "execution": "client", "arguments": reply.args}
    call = {"call_id": f"call_{number}", "name": reply.name}
    if reply.namespace:
        call["namespace"] = reply.namespace
    if isinstance(reply.args, str):
        return {**call, "type": "custom_tool_call", "input": reply.args}
    return {**call, "type": "function_call", "arguments": json.dumps(reply.args)}


def gemini_content(reply: Reply, number: int, model: str, stream: bool) -> Wire:
    part: Json = (
        {"functionCall": {"name": reply.name, "args": reply.args}}
        if isinstance(reply, ScriptedCall)
        else {"text": reply.text}
    )
    answer = {
        "candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP", "index": 0}],
        "usageMetadata": {
            "promptTokenCount": reply.input_tokens,
            "cachedContentTokenCount": reply.cached_tokens,
            "candidatesTokenCount": OUTPUT_TOKENS,
            "totalTokenCount": reply.input_tokens + OUTPUT_TOKENS,
        },
    }
    return [answer] if stream else answer


BY_PATH_ENDING: dict[str, Protocol] = {
    "/messages": anthropic_messages,
    "/chat/completions": chat_completions,
    "/responses": openai_responses,
    "generatecontent": gemini_content,
}


def server_sent(events: list[Json | str]) -> str:
    frames = []
    for event in events:
        name = f"event: {event['type']}\n" if isinstance(event, dict) and "type" in event else ""
        frames.append(f"{name}data: {event if isinstance(event, str) else json.dumps(event)}\n\n")
    return "".join(frames)
