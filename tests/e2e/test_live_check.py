"""`check` against the real cluster: silent when all is true, and exact about each fault."""

import pytest

from rig import BINARY, on_node, wait_until

GRACE = ("--grace", "3s")
STALE_SERVER = "10.77.0.2:6443"
READ_ALL = [{"apiGroups": ["*"], "resources": ["*"], "verbs": ["get", "list"]}]


def check(lab, *args):
    return lab.truestatus("check", "-o", "json", *args)


def wrong(result):
    return [finding for finding in result.json()["findings"] if finding["verdict"] == "wrong"]


def pod_on(space, node):
    [pod] = [pod for pod in space.items("Pod") if pod["spec"]["nodeName"] == node]
    return f"Pod/{space.name}/{pod['metadata']['name']}"


@pytest.fixture
def shop(namespace):
    namespace.workload("Deployment", "web", replicas=2)
    namespace.until("Deployment", "web", availableReplicas=2)
    return namespace


def test_a_healthy_cluster_is_silent_and_not_waited_for(lab, namespace):
    namespace.workload("Deployment", "web", replicas=2)
    namespace.workload("DaemonSet", "agent")
    namespace.workload("StatefulSet", "db", replicas=1)
    namespace.workload("Deployment", "broken", container={"command": ["sleep", "600"]})
    namespace.apply({"kind": "PodDisruptionBudget", "metadata": {"name": "web"},
                     "spec": {"minAvailable": 1, "selector": {"matchLabels": {"app": "web"}}}})
    namespace.until("PodDisruptionBudget", "web", currentHealthy=2)
    namespace.until("DaemonSet", "agent", numberAvailable=2)
    namespace.until("StatefulSet", "db", availableReplicas=1)
    lab.wait_until_quiet()

    # If it waited for a grace this long, the rig would time out.
    result = check(lab, "-A", "--grace", "1h", "--strict")

    report = result.json()
    assert (result.returncode, report["findings"], report["gaps"]) == (0, [], []), result
    assert report["nowSource"] == "server"
    assert report["read"]["Pod"] >= 6 and report["summary"]["ok"] >= 20


def test_a_rollout_under_way_is_no_alarm(lab, shop):
    for replicas in (5, 1, 3):
        shop.patch("Deployment", "web", {"spec": {"replicas": replicas}})
        result = check(lab, "-n", shop.name)
        assert result.returncode == 0, result


def test_limited_users_and_wrong_names(lab, shop):
    as_tenant = ("--kubeconfig", lab.user(READ_ALL, shop.name))
    wait_until(lambda: check(lab, "-n", shop.name, *as_tenant).returncode == 0, "the Role")
    report = check(lab, "-n", shop.name, *as_tenant).json()
    assert report["summary"]["ok"] >= 6 and not report["findings"]
    assert {(gap["kind"], gap["reason"]) for gap in report["gaps"]} == {
        ("Node", "forbidden"), ("Lease", "forbidden")}

    for args, hint in [(("-A", *as_tenant), "-n"),
                       (("-n", "default", *as_tenant), "forbidden"),
                       (("-n", shop.name[:-1]), f"did you mean '{shop.name}'"),
                       (("-n", shop.name, "deploy/wbe"), "did you mean 'web'")]:
        result = check(lab, *args)
        assert (result.returncode, result.stdout) == (2, ""), result
        assert hint in result.stderr, result


def test_a_stopped_controller_manager_is_told_from_a_blind_one(lab, shop):
    with lab.stopped("controller-manager"):
        shop.patch("Deployment", "web", {"spec": {"replicas": 3}})
        result = check(lab, "-n", shop.name, "--grace", "5s")
    assert result.named() == {f"Deployment/{shop.name}/web"}, result
    [incident] = result.json()["incidents"]
    assert incident["blame"]["component"] == "kube-controller-manager"
    assert result.json()["staleCaches"] == []


def test_a_pod_cache_that_froze_is_one_incident(lab, shop):
    """A pod on node-1 turns unready, and no controller hears of it."""
    shop.workload("Deployment", "api", on_node("node-1"), replicas=1)
    shop.until("Deployment", "api", availableReplicas=1)
    with lab.frozen_watch("pods"):
        shop.kubectl("exec", "deployment/api", "--", "rm", "/tmp/index.html")
        shop.kubectl("wait", "--for=condition=Ready=false", "pod", "-lapp=api", "--timeout=100s")
        result = check(lab, "-n", shop.name, *GRACE)

    assert {name.split("/")[0] for name in result.named()} == {
        "ReplicaSet", "Endpoints", "EndpointSlice"}, result
    [incident] = result.json()["incidents"]
    assert incident["blame"] == {"component": "kube-apiserver", "instance": STALE_SERVER}
    assert len(incident["findings"]) == 3


@pytest.mark.fault("stuck-not-ready")
def test_stuck_not_ready(lab, fault):
    result = check(lab, "-A", *GRACE)
    assert (result.returncode, result.named()) == (1, {pod_on(fault, "node-1")}), result
    [finding] = wrong(result)
    assert finding["rule"] == "pod-stuck-not-ready"
    assert finding["blame"] == {"component": "kubelet", "instance": "node-1"}
    assert "server" in {affected["name"] for affected in finding["affects"]}


@pytest.mark.fault("ready-on-dead-node")
def test_ready_on_dead_node(lab, fault):
    result = check(lab, "-A", *GRACE)
    assert (result.returncode, result.named()) == (1, {pod_on(fault, "node-2")}), result
    assert wrong(result)[0]["rule"] == "pod-ready-on-dead-node"


@pytest.mark.fault("lost-availability")
def test_lost_availability_is_found_through_either_server(lab, fault):
    with lab.spawn(BINARY, "check", "-A", "-o", "json", *GRACE) as through_sound:
        results = [check(lab, "-A", *GRACE, "--kubeconfig", lab.kubeconfig_2), through_sound.wait()]
    for result in results:
        assert (result.returncode, result.named()) == (1, {f"DaemonSet/{fault.name}/agent"}), result
        [finding] = wrong(result)
        assert {"path": "status.numberAvailable", "reported": 1, "actual": 2} in finding["fields"]
        assert finding["cause"]["instance"] == STALE_SERVER


@pytest.mark.fault("stale-watch")
def test_stale_watch_blames_the_server_through_either_server(lab, fault):
    with lab.spawn(BINARY, "check", "-A", "-o", "json", *GRACE) as through_sound:
        results = [check(lab, "-n", fault.name, *GRACE, "--kubeconfig", lab.kubeconfig_2),
                   through_sound.wait()]
    for result in results:
        assert result.returncode == 1, result
        assert result.named() == {f"Deployment/{fault.name}/worker"}, result
        [incident] = result.json()["incidents"]
        assert incident["blame"] == {"component": "kube-apiserver", "instance": STALE_SERVER}
        assert all(finding["blame"] == incident["blame"] for finding in wrong(result))
