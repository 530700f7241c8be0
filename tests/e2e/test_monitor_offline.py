"""`truestatus monitor` with no cluster: what it ships, and input that no real server would give."""

import json
import queue
import re
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from monitoring import SHIPPED, monitor
from rig import BINARY, ROOT, free_port, wait_until


def failed_but_ready(name, version):
    return {"metadata": {"namespace": "shop", "name": name, "uid": name,
                         "resourceVersion": str(version)},
            "spec": {"containers": [{"name": "main"}]},
            "status": {"phase": "Failed", "conditions": [{"type": "Ready", "status": "True"}]}}


class Handler(BaseHTTPRequestHandler):
    """Holds `server.pods` and nothing else. The watch of pods sends what is put on its queue."""

    def do_GET(self):
        path = self.path.partition("?")[0]
        pods = self.server.pods if "/pods" in path else {}
        if "watch=true" in self.path:
            self.send_response(200)
            self.end_headers()
            while "/pods" in path and (piece := self.server.stream.get()):
                self.wfile.write(piece)
            if "/pods" not in path:
                self.server.closing.wait()
            return
        body = pods.get(path.rpartition("/")[2])
        if path == "/version":
            body = {"gitVersion": "v1.34.3"}
        elif re.search(r"/(v\d|namespaces/[^/]+)/[a-z]+$", path):
            body = {"metadata": {"resourceVersion": "1"}, "items": list(pods.values())}
        self.send_response(200 if body else 404)
        self.end_headers()
        self.wfile.write(json.dumps(body or {"kind": "Status", "reason": "NotFound"}).encode())

    def log_message(self, *_):
        pass


class Scripted(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.pods, self.stream, self.closing = {}, queue.Queue(), threading.Event()
        self.flags = ("-n", "shop", "--events=false", "--probe-interval=0",
                      f"--server=http://127.0.0.1:{self.server_port}")

    def add(self, name, version):
        self.pods = {**self.pods, name: failed_but_ready(name, version)}
        return json.dumps({"type": "ADDED", "object": self.pods[name]}).encode() + b"\n"


@pytest.fixture
def scripted():
    with Scripted() as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.closing.set()
        server.stream.put(None)
        server.shutdown()


def peak_megabytes(running):
    status = Path(f"/proc/{running.process.pid}/status").read_text()
    return int(re.search(r"VmHWM:\s*(\d+)", status)[1]) / 1024


def test_bad_events_are_counted_and_what_they_hid_is_found(binary, host, scripted):
    with monitor(host, *scripted.flags, "--compare-interval=1h") as running:
        before = peak_megabytes(running)
        for piece in [b"\xff\x00{[\n" * 1000, *[b"x" * 2**20] * 300, b"\n", scripted.add("a", 2)]:
            scripted.stream.put(piece)
        running.until("findings", verdict="wrong")
        assert running.metric("watch_mishaps_total", reason="bad-event") == 1001
        assert len(running.logged("bad event")) <= 4
        assert peak_megabytes(running) - before < 100

        scripted.stream.put(scripted.add("garbled", 3)[:50] + b"\n")
        running.until("findings", 2, verdict="wrong")
        assert running.process.stop().returncode == 0


def test_an_oversized_request_and_a_slow_client_are_turned_away(binary, host, scripted):
    with monitor(host, *scripted.flags) as running, \
            socket.create_connection(("127.0.0.1", running.port)) as slow, \
            socket.create_connection(("127.0.0.1", running.port)) as large:
        slow.sendall(b"GET /metrics HTTP/1.1\r\n")
        large.sendall(b"GET /metrics HTTP/1.1\r\nCookie: " + b"x" * 40000)
        assert running.status("/readyz") == 200
        for reason in ("oversized", "slow"):
            running.until("http_refused_total", reason=reason)
        assert [running.status(path) for path in ("/", "/nope", "/apiservers/", "/apiservers/fresh",
                                                  "/apiservers/192.0.2.9:1/fresh")] \
            == [200, 404, 404, 404, 200]


def test_with_no_server_it_lives_and_says_that_it_is_blind(binary, host):
    with monitor(host, "-A", f"--server=http://127.0.0.1:{free_port()}", ready=False) as running:
        wait_until(lambda: "refused" in running.get("/readyz")[1].lower())
        assert [running.status(path) for path in ("/healthz", "/readyz", "/report")] \
            == [200, 503, 503]
        assert "truestatus_objects" not in running.get("/metrics")[1]
        assert running.process.stop().returncode == 0


def test_its_report_names_the_cluster(binary, host, scripted):
    with monitor(host, *scripted.flags) as running:
        assert running.report()["cluster"] == {
            "context": "", "server": f"http://127.0.0.1:{scripted.server_port}"}


def test_its_metrics_pass_promtool_and_are_those_that_we_use(binary, host, scripted):
    with monitor(host, *scripted.flags, "--events") as running:
        scripted.stream.put(scripted.add("a", 2))
        running.until("findings", verdict="wrong")
        page = running.get("/metrics")[1]
    assert host.run("promtool", "check", "metrics", stdin=page).returncode == 0
    served = set(re.findall(r"# TYPE (\w+)", page))
    for path in (SHIPPED / "alerts.yaml", SHIPPED / "dashboard.json"):
        assert set(re.findall(r"truestatus_\w+", path.read_text())) <= served, path
    assert set(re.findall(r"truestatus_\w+", (ROOT / "docs" / "monitor.md").read_text())) == served


@pytest.mark.parametrize("flag", ["--listen=nowhere", "--lease=a/b/c", "--max-repairs=0",
                                  "--compare-interval=0", "--apiserver=ftp://x"])
def test_a_bad_flag_is_refused(truestatus, flag):
    result = truestatus("monitor", f"--server=http://127.0.0.1:{free_port()}", flag)
    assert result.returncode == 2 and "next:" in result.stderr


def test_a_port_in_use_is_an_error(binary, host, scripted):
    result = host.run(BINARY, "monitor", *scripted.flags,
                      f"--listen=127.0.0.1:{scripted.server_port}")
    assert result.returncode == 2 and "in use" in result.stderr


@pytest.mark.parametrize("command", [("promtool", "test", "rules", SHIPPED / "alerts_test.yaml"),
                                     ("/usr/sbin/haproxy", "-c", "-f", SHIPPED / "haproxy.cfg")])
def test_the_shipped_configuration_passes_its_own_tool(host, command):
    result = host.run(*command)
    assert result.returncode == 0, result
