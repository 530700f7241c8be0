"""Stands in for an API server: serves a generated cluster, and then a stream of pod events."""

from __future__ import annotations

import json
import mmap
import re
import threading
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import islice
from pathlib import Path

from scale.objects import API
from scale.plan import NOW

ROUTE = re.compile(r"/(?:api|apis/[^/]+)/v\w+(?:/namespaces/([^/]+))?/([a-z]+)(?:/([^/]+))?")
HEAD = re.compile(rb'"kind":"(\w+)","metadata":\{"name":"([^"]+)","uid":"[^"]+",'
                  rb'"creationTimestamp":"[^"]+","resourceVersion":"\d+"'
                  rb'(?:,"namespace":"([^"]+)")?')
CUSTOM = API["CloneSet"]
DISCOVERY = {
    "/version": {"gitVersion": "v1.34.3"},
    "/apis": {"groups": [{"name": CUSTOM.split("/")[0], "versions": [{"groupVersion": CUSTOM}],
                          "preferredVersion": {"groupVersion": CUSTOM}}]},
    f"/apis/{CUSTOM}": {"resources": [
        {"name": name, "kind": "CloneSet", "namespaced": True, "verbs": ["get", "list", "watch"]}
        for name in ("clonesets", "clonesets/status")]},
}
PODS_AT_ONCE = 250
STRIDE = 7919  # A prime, so that each event hits another workload and every pod has its turn.


class Replay(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self, lines: Path, events: int) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.events = events
        self.clock_offset = datetime.fromisoformat(NOW).timestamp() - time.time()
        self.go, self.closing = threading.Event(), threading.Event()
        self.places: dict[str, dict[tuple[str, str], slice]] = defaultdict(dict)
        with lines.open("rb") as file:
            self.text = mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ)
        start = 0
        while (end := self.text.find(b"\n", start)) >= 0:
            head = HEAD.search(self.text, start, end)
            assert head, f"{lines} is not what the generator writes"
            kind, name, namespace = (part.decode() for part in head.groups(b""))
            self.places[kind.lower().removesuffix("s") + "s"][namespace, name] = slice(start, end)
            start = end + 1

    def pod_events(self) -> Iterator[bytes]:
        """Each pod in turn fails its probe, gets a stand-in with a new name, and recovers.

        No controller follows, so some hundreds of workloads disagree at any moment.
        """
        pods = list(self.places["pods"].values())
        for first in range(0, self.events // 4, PODS_AT_ONCE):
            numbers = range(first, min(first + PODS_AT_ONCE, self.events // 4))
            sound = [self.text[pods[number * STRIDE % len(pods)]] for number in numbers]
            new = [pod.replace(b'"name":"', b'"name":"n%d-' % number, 1)
                      .replace(b'"uid":"', b'"uid":"n%d-' % number, 1)
                   for number, pod in zip(numbers, sound)]
            failing = [pod.replace(b'Ready","status":"True"', b'Ready","status":"False"')
                          .replace(b'"ready":true', b'"ready":false') for pod in sound]
            for kind, group in ((b"MODIFIED", failing), (b"ADDED", new), (b"MODIFIED", sound),
                                (b"DELETED", new)):
                yield b"".join(b'{"type":"%s","object":%s}\n' % (kind, pod) for pod in group)


class Handler(BaseHTTPRequestHandler):
    server: Replay

    def do_GET(self) -> None:
        path = self.path.partition("?")[0]
        route = ROUTE.fullmatch(path)
        if not route:
            return self._reply([json.dumps(DISCOVERY.get(path, {})).encode()])
        namespace, plural, name = route.groups("")
        places = self.server.places[plural]
        if "watch=true" in self.path:
            self._reply(self._watch(plural))
        elif not name:
            self._reply(self._list(at for key, at in places.items() if namespace in ("", key[0])))
        elif place := places.get((namespace, name)):
            self._reply([self.server.text[place]])
        else:
            self._reply([b'{"kind":"Status","reason":"NotFound","code":404}'], 404)

    def date_time_string(self, timestamp: float | None = None) -> str:
        """By the real clock, every CronJob would be overdue."""
        return super().date_time_string(int(time.time() + self.server.clock_offset))

    def log_message(self, format: str, *args: object) -> None:
        pass

    def _list(self, places: Iterator[slice]) -> Iterator[bytes]:
        yield b'{"metadata":{"resourceVersion":"100000000"},"items":['
        comma = b""
        while page := [self.server.text[place] for place in islice(places, 200)]:
            yield comma + b",".join(page)
            comma = b","
        yield b"]}"

    def _watch(self, plural: str) -> Iterator[bytes]:
        bookmark = b'{"type":"BOOKMARK","object":{"metadata":{"resourceVersion":"100000000"}}}\n'
        if plural == "pods":
            while not self.server.go.wait(10):
                yield bookmark
            yield from self.server.pod_events()
        while not self.server.closing.wait(10):
            yield bookmark

    def _reply(self, pieces: Iterable[bytes], status: int = 200) -> None:
        self.send_response(status)
        self.end_headers()
        try:
            for piece in pieces:
                self.wfile.write(piece)
        except ConnectionError:
            pass  # The monitor has ended.
