"""A model hub on loopback, which serves the files of a folder for any repository and revision."""

import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Hub:
    """Set `is_down` for a 404, or `page` to answer with that in place of every file."""

    def __init__(self, folder):
        self.headers, self.is_down, self.page = [], False, None
        hub = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                hub.headers.append(str(self.headers))
                revision, _, name = self.path.partition("/resolve/")[2].partition("/")
                is_there = not hub.is_down and (folder / name).is_file()
                content = hub.page or (folder / name).read_bytes() if is_there else b""
                self.send_response(200 if is_there else 404)
                self.send_header("X-Repo-Commit", revision)
                self.send_header("ETag", f'"{hashlib.sha256(content).hexdigest()}"')
                self.send_header("Content-Length", str(len(content)))
                self.end_headers()
                self.wfile.write(content if self.command == "GET" else b"")

            do_HEAD = do_GET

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
