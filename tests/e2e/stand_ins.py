"""Servers that a test puts on loopback, between truestatus and the lab or in a cluster's place."""

import contextlib
import json
import select
import socket
import ssl
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from k8slab import api, sandbox


@dataclass
class Call:
    method: str
    target: str
    headers: object
    body: bytes
    client_port: int

    @property
    def path(self):
        return urlsplit(self.target).path

    @property
    def query(self):
        return dict(parse_qsl(urlsplit(self.target).query))


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def answer(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        call = Call(self.command, self.path, self.headers, body, self.client_address[1])
        self.server.calls.append(call)
        with contextlib.suppress(ConnectionError):
            self.server.script(call, self)

    do_GET = do_POST = do_PATCH = do_PUT = do_DELETE = do_CONNECT = answer

    def reply(self, status, body, headers=None):
        payload = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(payload), **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(payload)

    def log_message(self, *_):
        pass


class StandIn(ThreadingHTTPServer):
    """Hands each request to script(call, handler), and keeps them all in `calls`."""

    request_queue_size = 64

    def __init__(self, script, in_lab=False, tls=None):
        super().__init__(("127.0.0.1", 0), Handler, bind_and_activate=False)
        if in_lab:
            self.socket.close()
            self.socket = sandbox.open_socket()
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.server_bind()
        self.server_activate()
        self.script, self.calls, self.closing = script, [], threading.Event()
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_address[1]}"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()


def lab_tls(name, purpose):
    """A TLS context that trusts the lab's authority and presents that certificate of the lab's."""
    pki = sandbox.from_outside(sandbox.DIR / "pki")
    tls = ssl.create_default_context(purpose, cafile=pki / "ca.crt")
    tls.load_cert_chain(pki / f"{name}.crt", pki / f"{name}.key")
    return tls


def relay(before=lambda call: None):
    """The lab's API as its administrator, in plain HTTP. It runs before(call) ahead of each."""
    tls = lab_tls("admin", ssl.Purpose.SERVER_AUTH)

    def forward(call, handler):
        before(call)
        headers = {name: call.headers[name] for name in ("Accept", "Content-Type")
                   if name in call.headers}
        with contextlib.closing(api.connect(f"{api.NET}.1", 6443, tls=tls)) as upstream:
            upstream.request(call.method, call.target, call.body or None, headers)
            response = upstream.getresponse()
            handler.reply(response.status, response.read())

    return StandIn(forward, in_lab=True)


def tunnel():
    """An HTTP proxy that takes every CONNECT to the lab's first API server."""
    def connect(_, handler):
        with sandbox.open_socket() as upstream:
            upstream.connect((f"{api.NET}.1", 6443))
            handler.send_response(200)
            handler.end_headers()
            handler.close_connection = True
            peers = {handler.connection: upstream, upstream: handler.connection}
            while True:
                for end in select.select(list(peers), [], [])[0]:
                    if not (data := end.recv(65536)):
                        return
                    peers[end].sendall(data)

    return StandIn(connect, in_lab=True)


def hang_up(handler):
    handler.close_connection = True
    handler.connection.shutdown(socket.SHUT_RDWR)
