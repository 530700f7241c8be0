"""The agent and `check --nodes`, while a real kubelet is busy, deaf or starting."""

import datetime
import json
import time

import pytest

from node_agent import (IDLE, by_name, conditions, findings, lab_agent, scripted_kubelet, shell,
                        summary, verification)
from rig import wait_until

from k8slab import binaries, faults

NODE = "node-1"
STALE = "container-state-stale"
RECENT = "1.36.2"
needs_recent = pytest.mark.skipif(not binaries.is_cached(RECENT),
                                  reason=f"the lab's cache has no {RECENT}; see docs/lab.md")
# It passes once the container serves, which it does once /tmp/go exists.
SLOW_STARTER = shell(
    "main", "trap exit TERM; until [ -e /tmp/go ]; do sleep 0.2; done; httpd -f -p 8080 & wait",
    startupProbe={"tcpSocket": {"port": 8080}, "periodSeconds": 1, "failureThreshold": 100000})


def run_pod(space, name, *containers):
    space.apply({"kind": "Pod", "metadata": {"name": name},
                 "spec": {"nodeName": NODE, "containers": containers}})


def check_nodes(lab, space, *flags):
    return lab.truestatus("check", "-n", space.name, "--nodes", "--grace", "1s", *flags)


def served(agent, space, name):
    return wait_until(lambda: agent.pods(space.name).get(name), f"the agent to list {name}")


def running_containers(lab, space):
    running = lab.api.request("GET", f"/api/v1/nodes/{NODE}/proxy/runningpods/")
    return {container["name"] for pod in by_name(running, space.name).values()
            for container in pod["spec"]["containers"] or []}


def test_a_pod_is_not_ready_while_its_post_start_hook_runs(lab, namespace):
    hook = {"postStart": {"exec": {"command": [
        "sh", "-c", "until [ -e /tmp/go ]; do sleep 0.2; done"]}}}
    run_pod(namespace, "warming", shell("first", IDLE), shell("hooked", IDLE, lifecycle=hook))
    wait_until(lambda: running_containers(lab, namespace) == {"first", "hooked"})

    with lab_agent(lab, NODE, "--grace", "1s") as agent:
        pod = served(agent, namespace, "warming")
        assert (pod["status"]["phase"], conditions(pod)["Ready"]) == ("Pending", "False")
        assert "status.containerStatuses[hooked].state" in verification(pod)["unverified"]
        assert findings(agent, namespace) == set()
        checked = check_nodes(lab, namespace)
        assert checked.returncode == 0 and "postStart hook" in checked.stdout, checked

        namespace.kubectl("exec", "warming", "-c", "hooked", "--", "touch", "/tmp/go")
        wait_until(lambda: conditions(served(agent, namespace, "warming"))["Ready"] == "True")
    assert check_nodes(lab, namespace, "--strict").returncode == 0


def test_a_starting_kubelet_takes_no_pod_away(lab, namespace, tmp_path):
    """A kubelet that may not list pods stays as every kubelet is just after its start."""
    def cached():
        return set(by_name(json.loads(cache.read_text()), namespace.name))

    for name in ("one", "two"):
        run_pod(namespace, name, shell("main", IDLE))
        namespace.until("Pod", name, phase="Running")
    cache = tmp_path / "specs.json"

    with lab_agent(lab, NODE, "--spec-cache", cache) as agent:
        with lab.deafened(NODE):
            with lab.killed("kubelet-1"):
                down = check_nodes(lab, namespace).stdout
                assert f"kubelet on {NODE} could not be asked" in down and "listing" not in down
            assert by_name(lab.kubelet_pods(NODE), namespace.name) == {}
            assert "answered only in part" in check_nodes(lab, namespace).stdout
            wait_until(lambda: 'source_up{source="kubelet"} 0' in agent.get("/metrics")[1]
                       and "that the kubelet does not list" in agent.get("/report")[1])

            with lab_agent(lab, NODE, "--spec-cache", cache) as restarted:
                for each in (agent, restarted):
                    pods = each.pods(namespace.name)
                    assert {name: conditions(pod)["Ready"] for name, pod in pods.items()} == {
                        "one": "True", "two": "True"}
                    assert "spec" in verification(pods["one"])["unverified"]
                    assert 'source_up{source="kubelet"} 0' in each.get("/metrics")[1]
            assert cached() == {"one", "two"}
            with lab_agent(lab, NODE) as without_specs:
                assert without_specs.get("/pods")[0] == without_specs.get("/healthz")[0] == 503

        wait_until(lambda: not verification(served(agent, namespace, "one"))["unverified"])
        lab.api.delete("Pod", "two", namespace.name, gracePeriodSeconds=0)
        wait_until(lambda: cached() == set(agent.pods(namespace.name)) == {"one"})


def test_a_pod_that_only_its_kubelet_has(lab, namespace):
    run_pod(namespace, "ghost", shell("main", IDLE))
    namespace.until("Pod", "ghost", phase="Running")
    run_pod(namespace, "other", shell("main", IDLE))
    namespace.until("Pod", "other", phase="Running")
    with lab.deafened(NODE):
        with lab.partitioned(NODE):
            time.sleep(5)  # Its next heartbeat breaks the connection that its watch is on.
        lab.api.delete("Pod", "ghost", namespace.name, gracePeriodSeconds=0)
        checked = check_nodes(lab, namespace, "-o", "json")
        assert checked.named() == {f"Pod/{namespace.name}/ghost"}, checked
        assert checked.json()["findings"][0]["rule"] == "pod-only-on-node"
    assert check_nodes(lab, namespace).returncode == 0


def test_the_agent_runs_a_startup_probe_that_was_skipped(lab, namespace):
    """The kubelet's part is scripted, since one before 1.35 runs the probe again."""
    run_pod(namespace, "slow", SLOW_STARTER)
    namespace.until("Pod", "slow", phase="Running")
    pod = namespace.get("Pod", "slow")
    main = pod["status"]["containerStatuses"][0]
    restart = datetime.datetime.fromisoformat(main["state"]["running"]["startedAt"])
    restart += datetime.timedelta(seconds=1)
    main.update(started=True, ready=True)
    for condition in pod["status"]["conditions"]:
        condition.update(status="True", reason="",
                         lastTransitionTime=(restart + datetime.timedelta(seconds=1)).isoformat())
    listed = json.dumps({"kind": "PodList", "items": [pod]}).encode()
    counters = f"process_start_time_seconds {restart.timestamp()}\n"

    with scripted_kubelet(listed, on=NODE, counters=counters) as kubelet:
        with lab_agent(lab, NODE, "--grace", "1s", kubelet=kubelet.url) as agent:
            expect_unready_until_it_serves(agent, namespace)


def expect_unready_until_it_serves(agent, space):
    wait_until(lambda: findings(agent, space) == {("slow", STALE, "wrong")})
    assert conditions(served(agent, space, "slow"))["Ready"] == "False"
    space.kubectl("exec", "slow", "--", "touch", "/tmp/go")
    wait_until(lambda: conditions(served(agent, space, "slow"))["Ready"] == "True")
    assert findings(agent, space) == set()


@pytest.mark.slow
@needs_recent
@pytest.mark.lab(version=RECENT, nodes=1)
def test_a_restarted_kubelet_skips_a_startup_probe(lab, namespace):
    """kubernetes#142305. The probe of `sound` passed long ago, and would fail today."""
    run_pod(namespace, "slow", SLOW_STARTER)
    run_pod(namespace, "sound", {**shell("main", f"timeout 5 httpd -f -p 8080; {IDLE}"),
                                 "startupProbe": SLOW_STARTER["startupProbe"]})
    wait_until(lambda: conditions(namespace.get("Pod", "sound")).get("Ready") == "True")

    with lab_agent(lab, NODE, "--grace", "1s") as watching:
        time.sleep(15)  # The kubelet spares only containers that are 10 s older than itself.
        faults.revive("kubelet-1")
        wait_until(lambda: conditions(namespace.get("Pod", "slow"))["Ready"] == "True")
        checked = check_nodes(lab, namespace, "-o", "json")
        assert checked.named() == {f"Pod/{namespace.name}/slow"}, checked
        assert "never passed its startup probe" in checked.stdout
        wait_until(lambda: findings(watching, namespace) == {("slow", STALE, "wrong")})
    with lab_agent(lab, NODE, "--grace", "1s") as late:
        expect_unready_until_it_serves(late, namespace)


@pytest.mark.slow
@needs_recent
@pytest.mark.lab(version=RECENT, nodes=1)
def test_restart_all_containers_is_never_served_as_failed(lab, namespace):
    rule = {"action": "RestartAllContainers", "exitCodes": {"operator": "In", "values": [88]}}
    manifest = lab.dir / NODE / "manifests" / "train.json"
    manifest.write_text(json.dumps({
        "apiVersion": "v1", "kind": "Pod",
        "metadata": {"name": "train", "namespace": namespace.name},
        "spec": {"restartPolicy": "Never", "initContainers": [shell("setup", "sleep 4")],
                 "containers": [shell("helper", IDLE),
                                shell("train", "sleep 4; exit 88", restartPolicy="Never",
                                      restartPolicyRules=[rule])]}}))
    phases = []

    def has_started_over_twice():
        phase, said = summary(served(agent, namespace, f"train-{NODE}"))
        if phase not in phases[-1:]:
            phases.append(phase)
        assert phase != "Failed" and ("Running" not in phases or said["Initialized"] == "True")
        return phases.count("Running") == 3

    try:
        with lab_agent(lab, NODE) as agent:
            wait_until(lambda: agent.get("/pods")[0] == 200, "earlier tests' pods to stop")
            wait_until(has_started_over_twice, timeout=120)
    finally:
        manifest.unlink()
