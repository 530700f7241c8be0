"""What the tests of `truestatus node` share: a handle on an agent, and scripted neighbours."""

import contextlib
import http.client
import http.server
import json
import socket
import socketserver
import struct
import tempfile
import threading
from pathlib import Path

from rig import BINARY, IMAGE, wait_until

from k8slab import node, sandbox  # Only after rig, which chooses the lab's folder.

IDLE = "trap exit TERM; sleep inf & wait"


class Agent:
    def __init__(self, process, path):
        self.process, self.path = process, path

    def get(self, target):
        with contextlib.closing(http.client.HTTPConnection("agent")) as connection:
            connection.sock = self.connect()
            connection.request("GET", target)
            response = connection.getresponse()
            return response.status, response.read().decode()

    def connect(self):
        client = socket.socket(socket.AF_UNIX)
        client.settimeout(60)
        client.connect(str(self.path))
        return client

    def json(self, target):
        status, body = self.get(target)
        assert status == 200, body
        return json.loads(body)

    def pods(self, namespace):
        return by_name(self.json("/pods"), namespace)

    def logged(self, message):
        lines = map(json.loads, self.process.stderr.splitlines())
        return [line for line in lines if line["msg"] == message]


@contextlib.contextmanager
def run_agent(runner, cri, kubelet, *flags, on=None):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "node.sock"
        with runner.spawn(BINARY, "node", "--cri", cri, "--kubelet", kubelet,
                          "--listen", f"unix:{path}", *flags, node=on) as process:
            process.wait_for_output(f"unix:{path}")
            yield Agent(process, path)


def lab_agent(lab, name, *flags, kubelet=None):
    return run_agent(lab, runtime_of(lab, name), kubelet or kubelet_of(name), *flags, on=name)


def runtime_of(lab, name):
    return lab.dir / name / "containerd.sock"


def kubelet_of(name):
    return f"https://{node.address_of(name)}:10250"


def shell(name, script, **more):
    return {"name": name, "image": IMAGE, "command": ["sh", "-c", script], **more}


def findings(agent, space):
    return {(finding["object"]["name"], finding["rule"], finding["verdict"])
            for finding in agent.json("/report")["findings"]
            if finding["object"]["namespace"] == space.name}


def by_name(pod_list, namespace):
    return {pod["metadata"]["name"]: pod for pod in pod_list["items"] or []
            if pod["metadata"]["namespace"] == namespace}


def verification(pod):
    return json.loads(pod["metadata"]["annotations"]["truestatus/verification"])


def conditions(pod):
    return {each["type"]: each["status"] for each in pod["status"].get("conditions", [])}


def summary(pod):
    return pod["status"]["phase"], conditions(pod)


def wait_for_agreement(ours, theirs):
    """Waits until two functions give equal pods. If they never do, the failure shows where."""
    differences = {}

    def agree():
        mine, other = ({name: summary(pod) for name, pod in side().items()}
                       for side in (ours, theirs))
        differences.clear()
        differences.update({name: (mine.get(name), other.get(name)) for name in {*mine, *other}
                            if mine.get(name) != other.get(name)})
        return other and not differences

    try:
        wait_until(agree, "the same phases and conditions", timeout=60, interval=0.5)
    except AssertionError as failure:
        raise AssertionError(f"{failure}: {differences}") from None


def without_status(pod_list):
    """The list as a kubelet before 1.15 gave its static pods (kubernetes#61717)."""
    items = [{**pod, "status": {"phase": "Pending"}} for pod in pod_list["items"]]
    return json.dumps({**pod_list, "items": items}).encode()


@contextlib.contextmanager
def serving(server):
    server.daemon_threads = True
    server.handle_error = lambda *_: None  # The agent hangs up on what it refuses.
    thread = threading.Thread(target=server.serve_forever, args=(0.05,))
    thread.start()
    try:
        yield server
    finally:
        server.shutdown()
        server.server_close()
        thread.join()


class KubeletHandler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        pages = {"/pods": self.server.reply, **self.server.pages}
        status, body = pages.get(self.path, (404, b""))
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


def scripted_kubelet(body, status=200, on=None, counters=None):
    """Gives one reply to /pods, on the loopback of this machine or of a node of the lab."""
    server = socketserver.ThreadingTCPServer(("127.0.0.1", 0), KubeletHandler, False)
    if on:
        server.socket.close()
        server.socket = sandbox.open_socket(on)
    server.server_bind()
    server.server_activate()
    server.reply, server.url = (status, body), f"http://127.0.0.1:{server.server_address[1]}"
    server.pages = {"/metrics/probes": (200, counters.encode())} if counters else {}
    return serving(server)


def frame(kind, flags, payload=b"", stream=1):
    return len(payload).to_bytes(3, "big") + struct.pack(">BBI", kind, flags, stream) + payload


class RuntimeHandler(socketserver.StreamRequestHandler):
    """Just enough HTTP/2 to give every call the same gRPC body."""

    DATA, HEADERS, SETTINGS = 0, 1, 4
    ACK, END_STREAM, END_HEADERS = 1, 1, 4

    def handle(self):
        self.rfile.read(len(b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"))
        for flags in (0, self.ACK):
            self.wfile.write(frame(self.SETTINGS, flags, stream=0))
        while head := self.rfile.read(9):
            self.rfile.read(int.from_bytes(head[:3], "big"))
            if head[3] == self.DATA and head[4] & self.END_STREAM:
                self.reply(self.server.body)

    def reply(self, body):
        self.wfile.write(frame(self.HEADERS, self.END_HEADERS, b"\x88"))  # ":status: 200"
        for at in range(0, len(body), 16384):
            self.wfile.write(frame(self.DATA, 0, body[at:at + 16384]))
        trailer = b"\x00\x0bgrpc-status\x010"
        self.wfile.write(frame(self.HEADERS, self.END_HEADERS | self.END_STREAM, trailer))


def grpc_body(message):
    return struct.pack(">BI", 0, len(message)) + message


# Version reads a runtime's name in it, and the two lists find nothing.
EMPTY_RUNTIME = grpc_body(b"\x12\x04fake")


def scripted_runtime(path, body=EMPTY_RUNTIME):
    server = socketserver.ThreadingUnixStreamServer(str(path), RuntimeHandler)
    server.body = body
    return serving(server)
