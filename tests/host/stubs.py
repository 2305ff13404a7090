"""Loopback servers for the client: a scripted Messages API, and git over HTTP."""

import json
import os
import subprocess
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Server:
    def __init__(self):
        outer = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                content_type, content = outer.answer(self, body)
                self.send_response(200 if content_type else 404)
                self.send_header("Content-Type", content_type)
                self.send_header("Content-Length", str(len(content)))
                self.end_headers()
                self.wfile.write(content)

            do_GET = do_POST

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()


class Git(Server):
    def __init__(self, folder):
        super().__init__()
        self._folder = folder

    def answer(self, request, body):
        path, _, query = request.path.partition("?")
        cgi = {
            "GIT_PROJECT_ROOT": str(self._folder),
            "GIT_HTTP_EXPORT_ALL": "1",
            "REQUEST_METHOD": request.command,
            "PATH_INFO": path,
            "QUERY_STRING": query,
            "CONTENT_TYPE": request.headers.get("Content-Type", ""),
        }
        done = subprocess.run(
            ["git", "http-backend"], input=body, env=os.environ | cgi, capture_output=True
        )
        head, _, content = done.stdout.partition(b"\r\n\r\n")
        return head.decode().partition("Content-Type: ")[2].partition("\r")[0], content


class Model(Server):
    """Answers from `script`, then with "ok". A reply is words, a `tool(...)`, or a list of both."""

    def __init__(self):
        super().__init__()
        self.requests, self.script = [], []
        self.subagents_script = None  # if set, they leave `script` alone

    def answer(self, request, body):
        if request.path.partition("?")[0] != "/v1/messages":
            return "", b""
        asked, reply = json.loads(body), "ok"
        if asked.get("tools"):  # side requests, such as for a title, carry none
            self.requests.append("\n".join(_words([asked.get("system"), asked["messages"]])))
            is_apart = self.subagents_script is not None and "subagents too" in self.requests[-1]
            script = self.subagents_script if is_apart else self.script
            reply = script.pop(0) if script else reply
        events = _events(reply if isinstance(reply, list) else [reply], asked["model"])
        stream = "".join(f"event: {each['type']}\ndata: {json.dumps(each)}\n\n" for each in events)
        return "text/event-stream", stream.encode()


def tool(name, **arguments):
    return {"name": name, "input": arguments}


def _words(content):
    if isinstance(content, str):
        yield content
    elif isinstance(content, list):
        for part in content:
            yield from _words(part)
    elif isinstance(content, dict):
        yield from _words(content.get("text") or content.get("content"))


def _events(parts, model):
    usage = {"input_tokens": 10, "output_tokens": 1}
    message = {
        "id": f"msg_{uuid.uuid4().hex}",
        "type": "message",
        "role": "assistant",
        "content": [],
    }
    yield {"type": "message_start", "message": message | {"model": model, "usage": usage}}
    for index, part in enumerate(parts):
        if isinstance(part, str):
            block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": part}
        else:
            block = part | {"type": "tool_use", "id": f"toolu_{uuid.uuid4().hex}", "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(part["input"])}
        yield {"type": "content_block_start", "index": index, "content_block": block}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    reason = "end_turn" if isinstance(parts[-1], str) else "tool_use"
    yield {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage}
    yield {"type": "message_stop"}
