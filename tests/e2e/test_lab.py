"""The rig itself: what the other tests take for granted."""

import signal

from k8slab import faults, sandbox
from rig import free_port, wait_until


def test_commands_outside_the_lab_see_no_kubeconfig(host, monkeypatch):
    monkeypatch.setenv("KUBERNETES_SERVICE_HOST", "127.0.0.1")
    script = 'test ! -e "$KUBECONFIG" -a ! -e ~/.kube -a -z "$KUBERNETES_SERVICE_HOST"'
    assert host.run("sh", "-c", script).returncode == 0


def test_a_server_on_a_node_is_reached_and_signalled(lab, tmp_path):
    (tmp_path / "index.html").write_text("here")
    port = free_port()
    with lab.spawn("busybox", "httpd", "-f", "-p", port, node="node-1", cwd=tmp_path) as server:
        wait_until(lambda: lab.http_get(port, "/", node="node-1") == (200, "here"))
        assert lab.http_get(port, "/") == (None, "")
        assert server.stop().returncode == -signal.SIGTERM


def test_a_restricted_user_reads_only_what_its_rules_allow(lab, namespace):
    rules = [{"apiGroups": [""], "resources": ["pods"], "verbs": ["list"]}]
    env = {"KUBECONFIG": lab.user(rules, namespace.name)}
    assert lab.run("kubectl", "get", "pods", "-n", namespace.name, env=env).returncode == 0
    assert "Forbidden" in lab.run("kubectl", "get", "pods", "-A", env=env).stderr


def test_the_etcd_proxy_hangs_up_while_etcd_is_down(lab):
    sandbox.kill("etcd")
    try:
        with sandbox.open_socket() as client:
            client.settimeout(10)
            client.connect(("127.0.0.1", 2479))
            assert client.recv(1) == b""
    finally:
        faults.revive("etcd")
        lab.spoiled = True  # The controller manager may have lost its Lease.
