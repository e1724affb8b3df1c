"""A web server on loopback that plays a link's destination."""

import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

FETCHING = {"fetch_pages": True, "fetch_networks": "127.0.0.1"}
"""The settings under which a site may fetch from a Destination."""


class Destination(ThreadingHTTPServer):
    """`requests` has the path and headers of each request, and `connections` counts them all.

    `posts` has the path, headers and body of each POST.
    """

    daemon_threads = False

    def __init__(self, host="127.0.0.1", tls=None, port=0):
        super().__init__((host, port), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://{host}:{self.server_port}"
        self.routes, self.requests, self.connections = {}, [], 0
        self.posts = []
        self.released = threading.Event()
        threading.Thread(target=self.serve_forever, args=[0.01]).start()

    def page(self, path, body=b"", status=200, headers=(), held=False):
        """Serve a page, and return its URL. A `held` one is answered once `released` is set."""
        fields = {"content-type": "text/html", "content-length": len(body), **dict(headers)}
        head = "".join(f"{name}: {value}\r\n" for name, value in fields.items())

        def answer(send):
            if held:
                self.released.wait()
            send(f"HTTP/1.1 {status} X\r\n{head}\r\n".encode() + body)

        return self.raw(path, answer)

    def redirect(self, path, location):
        return self.page(path, status=302, headers={"location": location, "set-cookie": "a=b"})

    def raw(self, path, answer):
        """`answer` is given a function that sends bytes."""
        self.routes[path] = answer
        return self.url + path

    def verify_request(self, request, address):
        self.connections += 1
        return True

    def server_close(self):
        self.released.set()
        self.shutdown()
        super().server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        if self.command == "POST":
            self.server.posts.append((self.path, dict(self.headers), body))
        self.server.requests.append((self.path, self.headers))
        with suppress(OSError):
            self.server.routes.get(self.path, lambda send: None)(self.wfile.write)

    def do_POST(self):
        self.do_GET()
