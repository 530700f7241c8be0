"""`truestatus node` among neighbours that misbehave as no real one can be made to."""

import contextlib
import json
import socketserver
import stat
import tempfile
from pathlib import Path

import pytest

from node_agent import (EMPTY_RUNTIME, KubeletHandler, grpc_body, run_agent, scripted_kubelet,
                        scripted_runtime, serving, verification)
from rig import wait_until

POD = {"metadata": {"name": "web", "namespace": "shop", "uid": "1"},
       "spec": {"containers": [{"name": "main"}]}, "status": {"phase": "Pending"}}


def pod_list(*items):
    return json.dumps({"kind": "PodList", "apiVersion": "v1", "items": items or None}).encode()


@pytest.fixture
def folder():
    """Shorter than tmp_path, which a socket's name may not be able to hold."""
    with tempfile.TemporaryDirectory() as name:
        yield Path(name)


@pytest.fixture
def runtime(folder):
    with scripted_runtime(folder / "cri") as server:
        yield server


@pytest.fixture
def kubelet():
    with scripted_kubelet(pod_list(POD)) as server:
        yield server


@pytest.fixture
def refusal(truestatus, folder, kubelet):
    """What an agent that must not start says."""
    def start(*flags):
        result = truestatus("node", "--cri", folder / "cri", "--kubelet", kubelet.url,
                            "--listen", f"unix:{folder}/node", *flags)
        assert result.returncode == 2 and "\nnext:" in result.stderr, result
        assert not (folder / "node").exists()
        return result.stderr

    return start


def test_a_wrong_socket(refusal, folder):
    assert f"runtime at {folder}/cri\ncause: No such file" in refusal()
    with serving(socketserver.ThreadingUnixStreamServer(str(folder / "cri"), KubeletHandler)):
        assert "does not answer in gRPC" in refusal()
    assert "Connection refused" in refusal()
    (folder / "cri").unlink()
    (folder / "cri").write_text("")
    assert "not a socket" in refusal()


@pytest.mark.parametrize("make_body, complaint", [
    (lambda: grpc_body(b"\x12\x7fcut"), "malformed"),
    (lambda: EMPTY_RUNTIME[:-1], "not one whole message"),
    (lambda: b"", "not one whole message"),
    (lambda: grpc_body(bytes(17 << 20)), "larger than 16 MiB"),
], ids=["malformed", "cut", "empty", "oversized"])
def test_a_bad_reply_of_the_runtime(refusal, runtime, make_body, complaint):
    runtime.body = make_body()
    assert complaint in refusal()


@pytest.mark.parametrize("status, make_body, complaint", [
    (200, lambda: pod_list(POD)[:-20], "cannot read the pods"),
    (200, lambda: b'{"kind": "Status"}', "not a list"),
    (200, lambda: pod_list({"spec": 7}), "not a pod"),
    (200, lambda: pod_list({**POD, "padding": "x" * (5 << 20)}), "larger than 4 MiB"),
    (200, lambda: pod_list({**POD, "padding": "x" * (33 << 20)}), "over 32 MiB"),
    (500, lambda: b"Authorization error (user=agent)", "cut off from the API server"),
], ids=["cut", "no-list", "no-pod", "large-pod", "large-list", "cut-off"])
def test_a_bad_reply_of_the_kubelet(refusal, runtime, kubelet, status, make_body, complaint):
    kubelet.reply = status, make_body()
    assert complaint in refusal()


def test_tcp_needs_tls(refusal):
    assert "without TLS" in refusal("--listen", "127.0.0.1:0")


def test_the_spec_cache_never_replaces_another_file(refusal, runtime, folder):
    (folder / "notes").write_text("precious")
    assert "holds something else" in refusal("--spec-cache", folder / "notes")
    assert (folder / "notes").read_text() == "precious"


def test_it_outlives_bad_replies_and_starts_again_from_the_cache(host, runtime, kubelet, folder):
    arguments = (host, folder / "cri", kubelet.url, "--spec-cache", folder / "specs")
    with run_agent(*arguments) as agent:
        kubelet.reply = 200, b"<html>"
        wait_until(lambda: "spec" in verification(agent.pods("shop")["web"])["unverified"])
        runtime.body = grpc_body(b"\x0a\x7f")
        wait_until(lambda: agent.get("/pods")[0] == 503)
        runtime.body = EMPTY_RUNTIME
        wait_until(lambda: agent.get("/pods")[0] == 200)
        assert agent.process.stop().returncode == 0
        assert not agent.path.exists()
    assert stat.S_IMODE((folder / "specs").stat().st_mode) == 0o600

    kubelet.reply = 401, b"Unauthorized"
    with run_agent(*arguments) as agent:
        assert "specFrom" in verification(agent.pods("shop")["web"])


def test_bad_requests_are_refused_and_counted(host, runtime, kubelet, folder):
    kubelet.reply = 200, pod_list()
    with run_agent(host, folder / "cri", kubelet.url) as agent, contextlib.ExitStack() as stalled:
        assert stat.S_IMODE(agent.path.stat().st_mode) == 0o600
        for _ in range(100):
            stalled.enter_context(agent.connect())
        for request, status in ((b"GET /" + b"a" * 100_000, b"431"), (b"\xff\r\n\r\n", b"400")):
            with agent.connect() as client:
                client.sendall(request)
                assert client.recv(100).split()[1] == status
        assert agent.json("/pods")["items"] == []
        assert 'truestatus_http_refused_total{reason="oversized"} 1\n' in agent.get("/metrics")[1]
