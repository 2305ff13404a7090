"""A scripted stand-in for the model that Codex talks to."""

from __future__ import annotations

import json
import threading
import uuid
from collections.abc import Iterator, Sequence
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

Json = dict[str, Any]
Reply = str | Json  # text, or {"tool": name, "input": {...} or text}, with an optional "namespace"


def _strings(content: Any) -> Iterator[str]:
    if isinstance(content, str):
        yield content
    elif isinstance(content, list):
        for part in content:
            yield from _strings(part)
    elif isinstance(content, dict):
        yield from _strings(content.get("text") or content.get("content") or content.get("output"))


def request_text(request: Json) -> str:
    """All prose that the model would read in one request, less the tools' descriptions."""
    return "\n".join(_strings([request.get("instructions"), request.get("input")]))


def call(tool: str, given: Json | str) -> Reply:
    """A call to `exec_command`, `apply_patch` or the like, in the script that models write."""
    return {"tool": "exec", "input": f"text(await tools.{tool}({json.dumps(given)}))"}


def _item(reply: Reply) -> Json:
    key = uuid.uuid4().hex[:24]
    if isinstance(reply, str):
        content = [{"type": "output_text", "text": reply}]
        return {"type": "message", "id": f"msg_{key}", "role": "assistant", "content": content}
    base = {"call_id": f"call_{key}", "name": reply["tool"]}
    if "namespace" in reply:
        base["namespace"] = reply["namespace"]
    if isinstance(reply["input"], str):
        return {"type": "custom_tool_call", **base, "input": reply["input"]}
    return {"type": "function_call", **base, "arguments": json.dumps(reply["input"])}


def _sse(reply: Reply) -> bytes:
    response = {"id": f"resp_{uuid.uuid4().hex[:24]}"}
    usage = {"input_tokens": 10, "output_tokens": 1, "total_tokens": 11}
    events: list[Json] = [
        {"type": "response.created", "response": response},
        {"type": "response.output_item.done", "output_index": 0, "item": _item(reply)},
        {"type": "response.completed", "response": {**response, "usage": usage}},
    ]
    return "".join(f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in events).encode()


class Stub:
    """A Responses API on 127.0.0.1 that records request bodies and plays scripted replies."""

    def __init__(self) -> None:
        self.requests: list[Json] = []
        self._scripts: dict[str, list[Reply]] = {}
        stub = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self) -> None:
                raw = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                if self.path != "/v1/responses":
                    self.send_error(404)
                    return
                body = _sse(stub.answer(json.loads(raw)))
                self.send_response(200)
                self.send_header("Content-Type", "text/event-stream")
                self.send_header("Content-Length", str(len(body)))
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, *_: Any) -> None:
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def script(self, replies: Sequence[Reply], agent: str = "/root") -> None:
        """Play `replies`, one per request. A subagent is `/root/` and its task's name."""
        self._scripts[agent] = list(replies)

    def answer(self, request: Json) -> Reply:
        about = json.loads(request["client_metadata"]["x-codex-turn-metadata"])
        if about.get("thread_source") == "thread_title":  # asked on the side, and not recorded
            return "ok"
        self.requests.append(request)
        replies = self._scripts.get(about.get("agent_name", "/root"))
        return replies.pop(0) if replies else "ok"

    def __enter__(self) -> Stub:
        threading.Thread(target=self._server.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._server.shutdown()
        self._server.server_close()
