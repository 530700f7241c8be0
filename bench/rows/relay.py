"""Stands between one client and the lab's API server, and counts what passes."""

from __future__ import annotations

import contextlib
import json
import os
import re
import select
import socket
import ssl
import subprocess
import threading
import time
from dataclasses import dataclass
from pathlib import Path

from k8slab import api, cluster, sandbox

from .measuring import WORK, Words

REQUEST_LINE = re.compile(rb"(GET|POST|PUT|PATCH|DELETE) (/\S*) HTTP/1\.1\r\n")


@dataclass
class Call:
    at: float
    method: str
    target: str


class Relay:
    """The client speaks plain HTTP/1.1, and each byte is passed on as it is, compressed or not."""

    def __init__(self) -> None:
        self.calls: list[Call] = []
        self.bytes = 0  # From the API server.
        self._counting = threading.Lock()
        pki = sandbox.from_outside(sandbox.DIR / "pki")
        self._tls = ssl.create_default_context(cafile=pki / "ca.crt")
        self._tls.load_cert_chain(pki / "admin.crt", pki / "admin.key")
        self._listener = sandbox.open_socket()
        self._listener.bind(("127.0.0.1", 0))
        self._listener.listen(128)
        port = self._listener.getsockname()[1]
        self._kubeconfig: Path = WORK / f"relay-{port}.json"
        self._kubeconfig.touch(0o600)
        self._kubeconfig.write_text(json.dumps({
            "apiVersion": "v1", "kind": "Config", "current-context": "lab",
            "clusters": [{"name": "lab", "cluster": {"server": f"http://127.0.0.1:{port}"}}],
            "contexts": [{"name": "lab", "context": {"cluster": "lab"}}]}))

    def __enter__(self) -> Relay:
        threading.Thread(target=self._accept, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()
        self._kubeconfig.unlink()

    def start(self, command: Words) -> subprocess.Popen[str]:
        """Its output and its errors come in one pipe."""
        env = {**os.environ, **cluster.environment(), "KUBECONFIG": str(self._kubeconfig)}
        return subprocess.Popen(sandbox.inside(list(map(str, command))), env=env, text=True,
                                stdout=subprocess.PIPE, stderr=subprocess.STDOUT)

    def _accept(self) -> None:
        with contextlib.suppress(OSError):
            while True:
                client, _ = self._listener.accept()
                threading.Thread(target=self._splice, args=(client,), daemon=True).start()

    def _splice(self, client: socket.socket) -> None:
        with (contextlib.suppress(OSError), client,
              api.connect(f"{api.NET}.1", 6443, tls=self._tls).sock as server):
            assert isinstance(server, ssl.SSLSocket)
            client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            server.setblocking(False)  # What is readable may be only TLS's own.
            while True:
                ready = [server] if server.pending() else select.select([client, server], [], [])[0]
                if client in ready:
                    if not (data := client.recv(1 << 16)):
                        return
                    self.calls += [Call(time.monotonic(), method.decode(), target.decode())
                                   for method, target in REQUEST_LINE.findall(data)]
                    server.setblocking(True)
                    server.sendall(data)
                    server.setblocking(False)
                with contextlib.suppress(ssl.SSLWantReadError):
                    if not (data := server.recv(1 << 16)):
                        return
                    with self._counting:
                        self.bytes += len(data)
                    client.sendall(data)
