"""A schema registry on loopback, with the part of Confluent's REST API that its clients use."""

import base64
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit


class SchemaRegistry:
    """While `failure` is set, it gives that status and page. A status of None hangs up."""

    def __init__(self, login=None, tls=None):
        self.failure, self.lookups = None, 0
        self._schemas, self._subjects = [], {}
        wanted = login and f"Basic {base64.b64encode(login.encode()).decode()}"
        registry = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                path = map(unquote, urlsplit(self.path).path.strip("/").split("/"))
                if wanted and self.headers["Authorization"] != wanted:
                    status, page = 401, {"error_code": 401, "message": "Unauthorized"}
                else:
                    status, page = registry.failure or registry._answer([*path], body)
                if status:
                    self.send_response(status)
                    self.end_headers()
                    self.wfile.write((page if isinstance(page, str) else json.dumps(page)).encode())

            do_POST = do_GET

            def log_message(self, *arguments):
                pass

        self._server = server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        self.url = f"http{'s' if tls else ''}://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self._server.shutdown()
        self._server.server_close()

    def _answer(self, path, body):
        match path:
            case ["schemas", "ids", id]:
                self.lookups += 1
                if 0 < int(id) <= len(self._schemas):
                    return 200, self._schemas[int(id) - 1]
                return 404, {"error_code": 40403, "message": "Schema not found"}
            case ["subjects", subject, "versions", version]:
                return 200, self._described(subject, self._subjects[subject][int(version) - 1])
            case ["subjects", subject, *_] if body:  # registering, or looking up
                return 200, self._described(subject, json.loads(body))
        return 404, {"error_code": 404, "message": "HTTP 404 Not Found"}

    def _described(self, subject, schema):
        versions = self._subjects.setdefault(subject, [])
        for known in (self._schemas, versions):
            if schema not in known:
                known.append(schema)
        place = {"id": self._schemas.index(schema) + 1, "version": versions.index(schema) + 1}
        return schema | place | {"subject": subject}
