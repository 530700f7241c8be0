"""`truestatus node` and `check --nodes`, on real kubelets and runtimes."""

import contextlib
import json
import re
import ssl

import pytest

from node_agent import (IDLE, by_name, conditions, findings, kubelet_of, lab_agent, runtime_of,
                        scripted_kubelet, shell, summary, verification, wait_for_agreement,
                        without_status)
from rig import on_node, pod_template, wait_until

from k8slab import api, node, sandbox

NODE = "node-1"
AGENT_RULES = [
    {"apiGroups": [""], "resources": ["nodes/pods", "nodes/metrics"], "verbs": ["get"]},
    {"apiGroups": ["authentication.k8s.io", "authorization.k8s.io"], "verbs": ["create"],
     "resources": ["tokenreviews", "subjectaccessreviews"]}]


def probe(**action):
    return {**action, "periodSeconds": 1, "timeoutSeconds": 5, "failureThreshold": 2}


OPEN_PORT = probe(tcpSocket={"port": 8080})
CLOSED_PORT = probe(tcpSocket={"port": 8081})
NEVER = {"restartPolicy": "Never"}
# A cut of the look-alikes: the pod, its main container, and the phase and readiness it settles in.
SHAPES = {
    "ready": ({}, {}, "Running", "True"),
    "by-command": ({}, {"readinessProbe": probe(exec={"command": ["true"]})}, "Running", "True"),
    "by-port": ({}, {"startupProbe": {**OPEN_PORT, "failureThreshold": 100000},
                     "readinessProbe": OPEN_PORT}, "Running", "True"),
    "unready": ({}, {"readinessProbe": CLOSED_PORT}, "Running", "False"),
    "starting": ({}, {"startupProbe": {**CLOSED_PORT, "failureThreshold": 100000}},
                 "Running", "False"),
    "crashing": ({}, shell("main", "exit 1"), "Running", "False"),
    "no-secret": ({}, {"envFrom": [{"secretRef": {"name": "absent"}}]}, "Pending", "False"),
    "succeeded": (NEVER, shell("main", "true"), "Succeeded", "False"),
    "failed": (NEVER, shell("main", "exit 3"), "Failed", "False"),
    "init-running": ({"initContainers": [shell("init", IDLE)]}, {}, "Pending", "False"),
    "sidecar": ({"initContainers": [shell("proxy", IDLE, restartPolicy="Always"),
                                    shell("init", "true")]}, {}, "Running", "True"),
    "gated": ({"readinessGates": [{"conditionType": "example.com/gate"}]}, {}, "Running", "False"),
    "host-network": ({"hostNetwork": True}, shell("main", IDLE, readinessProbe=None),
                     "Running", "True"),
}
STATIC = f"static-{NODE}"
STALE = "container-state-stale"
OPEN_BY_UID = ("--listen", ":0", "--tls-self-signed", "--evidence-by-uid")


@pytest.fixture(scope="module")
def shapes(lab):
    """A namespace with one settled pod of each shape, and a static one."""
    with lab.namespace("shapes") as space:
        for name, (pod, container, *_) in SHAPES.items():
            space.workload("Pod", name, {"nodeName": NODE, **pod}, container, service=False)
        manifest = lab.dir / NODE / "manifests" / f"{space.name}.json"
        manifest.write_text(json.dumps({
            "apiVersion": "v1", "kind": "Pod", "spec": pod_template("static")["spec"],
            "metadata": {"name": "static", "namespace": space.name}}))
        wanted = {STATIC: ("Running", "True"), **{name: s[2:] for name, s in SHAPES.items()}}
        try:
            wait_until(lambda: wanted == {
                name: (pod["status"]["phase"], conditions(pod).get("Ready"))
                for name, pod in kubelet_pods(lab, space).items()}, "the pods to settle")
            yield space
        finally:
            manifest.unlink(missing_ok=True)  # A slow test may have replaced the lab.


def kubelet_pods(lab, space):
    return by_name(lab.kubelet_pods(NODE), space.name)


def test_settled_pods_pass_through_unchanged(lab, shapes):
    def same_as_the_kubelets():
        ours, theirs = agent.pods(shapes.name), kubelet_pods(lab, shapes)
        notes = {name: verification(pod) for name, pod in ours.items()}
        for pod in ours.values():
            del pod["metadata"]["annotations"]["truestatus/verification"]
        return ours == theirs and not notes["by-command"]["unverified"] and notes

    with lab_agent(lab, NODE, "--grace", "20s") as agent:
        notes = wait_until(same_as_the_kubelets, "the same pods, but for the annotation")
        assert notes["ready"] == notes[STATIC] == {"corrected": [], "unverified": []}
        assert notes["gated"]["unverified"] == ["status.conditions[example.com/gate]"]
        assert not [found for found in findings(agent, shapes) if found[2] == "wrong"]
        metrics = agent.get("/metrics")[1]
        assert lab.run("promtool", "check", "metrics", stdin=metrics).returncode == 0

    checked = lab.truestatus("check", "-n", shapes.name, "--nodes", "-o", "json")
    assert (checked.returncode, checked.json()["gaps"]) == (0, []), checked


def test_a_list_that_says_pending_is_served_in_full(lab, shapes, namespace):
    """With no status to pass on and no counters, all comes from the runtime and our own probes."""
    def verifiable(pods):
        return {name: pod for name, pod in pods.items() if name != "by-command"}

    with scripted_kubelet(without_status(lab.kubelet_pods(NODE)), on=NODE) as old:
        with lab_agent(lab, NODE, *OPEN_BY_UID, "--grace", "1s", kubelet=old.url) as agent:
            wait_for_agreement(lambda: verifiable(agent.pods(shapes.name)),
                               lambda: verifiable(kubelet_pods(lab, shapes)))
            pods = agent.pods(shapes.name)
            wait_until(lambda: (STATIC, STALE, "wrong") in findings(agent, shapes))
            stand_in_for(agent, namespace)
            checked = lab.truestatus("check", "-n", shapes.name, f"pod/{STATIC}", "--nodes",
                                     "--grace", "1s", "-o", "json")
    assert [finding["rule"] for finding in checked.json()["findings"]] == ["static-pod-mismatch"]

    ours, real = pods[STATIC]["status"], kubelet_pods(lab, shapes)[STATIC]["status"]
    assert "status.phase" in verification(pods[STATIC])["corrected"]
    assert ours["phase"] == "Running" and ours["startTime"]
    assert (ours["podIP"], ours["qosClass"]) == (real["podIP"], real["qosClass"])
    assert ours["containerStatuses"][0].items() <= real["containerStatuses"][0].items()
    assert conditions(pods["by-command"])["Ready"] == "False"
    assert "status.containerStatuses[main].ready" in verification(pods["by-command"])["unverified"]


def test_an_exit_that_the_kubelet_does_not_report(lab, namespace):
    """kubernetes#128820: it says nothing while another container sits in its preStop hook."""
    hook = {"preStop": {"exec": {"command": ["sleep", "600"]}}}
    namespace.apply({"kind": "Pod", "metadata": {"name": "gateway"}, "spec": {
        "nodeName": NODE, "terminationGracePeriodSeconds": 600,
        "containers": [shell("app", IDLE), shell("proxy", IDLE, lifecycle=hook)]}})
    wait_until(lambda: conditions(namespace.get("Pod", "gateway")).get("Ready") == "True")

    def app_exit():
        app = agent.pods(namespace.name)["gateway"]["status"]["containerStatuses"][0]
        return app["state"].get("terminated")

    with lab_agent(lab, NODE, "--grace", "1s") as agent:
        lab.api.delete("Pod", "gateway", namespace.name)
        exited = wait_until(app_exit, "the exit to show", interval=0.05)
        assert exited["containerID"].startswith("containerd://")
        assert conditions(agent.pods(namespace.name)["gateway"])["Ready"] == "False"
        wait_until(lambda: ("gateway", STALE, "wrong") in findings(agent, namespace))
        assert (f'truestatus_findings{{rule="container-state-stale",verdict="wrong",kind="Pod",'
                f'namespace="{namespace.name}"}} 1') in agent.get("/metrics")[1]

    check = ("check", "-n", namespace.name, "--grace", "2s", "-o", "json")
    assert lab.truestatus(*check).returncode == 0
    # The kubelet answers /runningpods from a cache that is a few seconds old.
    wait_until(lambda: lab.truestatus(*check, "--nodes").named(), "the kubelet to see the exit")
    through_kubelet = lab.truestatus(*check, "--nodes")
    assert through_kubelet.named() == {f"Pod/{namespace.name}/gateway"}
    assert f"the kubelet on {NODE}" in through_kubelet.stdout

    with lab_agent(lab, NODE, *OPEN_BY_UID) as agent:
        stand_in_for(agent, namespace)
        through_agent = lab.truestatus(*check, "--nodes")
        assert https_get(agent, "/evidence")[0] == 401
        assert https_get(agent, "/evidence?uid=guess") == (
            200, '{"apiVersion":"truestatus/v1","kind":"NodeEvidence","pods":[]}\n')
    assert through_agent.named() == {f"Pod/{namespace.name}/gateway"}
    assert f"the container runtime on {NODE}" in through_agent.stdout

    reader = lab.user([{"apiGroups": ["*"], "resources": ["*"], "verbs": ["list"]}])
    gaps = lab.truestatus(*check, "--nodes", "--kubeconfig", reader).json()["gaps"]
    assert [gap for gap in gaps if gap["reason"] == "forbidden" and NODE in gap.get("detail", "")]


def port_of(agent):
    return int(agent.logged("listening")[0]["address"].rpartition(":")[2])


def stand_in_for(agent, space):
    """A pod that looks like the DaemonSet's. It shares the node's network with the agent."""
    labels = {"app.kubernetes.io/name": "truestatus", "app.kubernetes.io/component": "node"}
    ports = [{"name": "https", "containerPort": port_of(agent)}]
    space.apply({"kind": "Pod", "metadata": {"name": "agent", "labels": labels}, "spec": {
        "nodeName": NODE, "hostNetwork": True, "containers": [shell("main", IDLE, ports=ports)],
        "volumes": [{"name": "sockets", "hostPath": {"path": str(agent.path.parent)}}]}})
    space.until("Pod", "agent", phase="Running", podIP=node.address_of(NODE))


def https_get(agent, path, token=None, certificate=None):
    tls = ssl.create_default_context()
    tls.check_hostname, tls.verify_mode = False, ssl.CERT_NONE
    if certificate:
        tls.load_cert_chain(f"{certificate}.crt", f"{certificate}.key")
    with contextlib.closing(api.connect("127.0.0.1", port_of(agent), NODE, tls)) as connection:
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        connection.request("GET", path, headers=headers)
        response = connection.getresponse()
        return response.status, response.read().decode()


def test_tcp_callers_are_checked_as_the_kubelet_checks_them(lab, namespace, tmp_path):
    def certificate_for(resource):
        user = lab.user([{"apiGroups": [""], "resources": [resource], "verbs": ["get"]}]).stem
        return {"certificate": sandbox.from_outside(pki / user)}

    def token_for(account):
        namespace.apply({"kind": "ServiceAccount", "metadata": {"name": account}})
        return {"token": namespace.kubectl("create", "token", account).strip()}

    pki = lab.dir / "pki"
    lab.run("openssl", "req", "-x509", "-newkey", "ed25519", "-nodes",
            "-subj", "/O=system:masters/CN=admin",
            "-keyout", tmp_path / "own.key", "-out", tmp_path / "own.crt")
    reads_pods = lab.user([{"apiGroups": [""], "resources": ["nodes/pods"], "verbs": ["get"],
                            "resourceNames": [NODE]}]).stem
    namespace.kubectl("create", "clusterrolebinding", namespace.name, f"--clusterrole={reads_pods}",
                      f"--serviceaccount={namespace.name}:reader")
    callers = [  # And what each gets for /pods, /report, /evidence, /metrics and /healthz.
        ({}, [401, 401, 401, 401, 200]),
        ({"token": "made-up"}, [401, 401, 401, 401, 200]),
        ({"certificate": tmp_path / "own"}, [401, 401, 401, 401, 200]),
        (token_for("stranger"), [403, 403, 403, 403, 200]),
        (token_for("reader"), [200, 200, 200, 403, 200]),
        (certificate_for("pods"), [403, 403, 403, 403, 200]),
        (certificate_for("nodes/proxy"), [200, 200, 200, 403, 200]),
        (certificate_for("nodes/metrics"), [403, 403, 403, 200, 200]),
    ]
    with lab_agent(lab, NODE, "--kubeconfig", lab.user(AGENT_RULES), "--listen", "127.0.0.1:0",
                   "--tls-cert-file", pki / f"{NODE}.crt",
                   "--tls-private-key-file", pki / f"{NODE}.key",
                   "--client-ca-file", pki / "ca.crt") as agent:
        paths = ("/pods", "/report", "/evidence", "/metrics", "/healthz")
        got = [[https_get(agent, path, **caller)[0] for path in paths] for caller, _ in callers]
        assert got == [statuses for _, statuses in callers]
        assert callers[4][0]["token"] not in agent.process.stderr


def test_it_sends_the_api_server_nothing(lab, shapes):
    """A FlowSchema of its own makes the server's metrics count all that one user asks."""
    kubeconfig = lab.user(AGENT_RULES)
    user, schemas = kubeconfig.stem, "/apis/flowcontrol.apiserver.k8s.io/v1/flowschemas"
    lab.api.request("POST", schemas, {"metadata": {"name": user}, "spec": {
        "matchingPrecedence": 5, "priorityLevelConfiguration": {"name": "workload-low"},
        "rules": [{"subjects": [{"kind": "User", "user": {"name": user}}],
                   "nonResourceRules": [{"verbs": ["*"], "nonResourceURLs": ["*"]}],
                   "resourceRules": [{"verbs": ["*"], "apiGroups": ["*"], "resources": ["*"],
                                      "namespaces": ["*"], "clusterScope": True}]}]}})

    def requests():
        pattern = rf'apiserver_flowcontrol_dispatched_requests_total{{flow_schema="{user}".* (\d+)'
        return sum(map(int, re.findall(pattern, lab.api.exchange("GET", "/metrics").decode())))

    def a_request_is_counted():
        lab.run("kubectl", "--kubeconfig", kubeconfig, "get", "--raw", "/api/v1/pods")
        return requests()

    before = wait_until(a_request_is_counted)
    with lab_agent(lab, NODE, "--kubeconfig", kubeconfig) as agent:
        lab.api.delete("Pod", "succeeded", shapes.name)
        wait_until(lambda: "succeeded" not in agent.pods(shapes.name), "it to follow a change")
        assert agent.get("/report")[0] == agent.get("/metrics")[0] == 200
    assert requests() == before
    lab.api.request("DELETE", f"{schemas}/{user}")


def test_real_neighbours_that_refuse(lab, shapes, tmp_path):
    def refusal(cri, *flags):
        result = lab.truestatus("node", "--cri", cri, "--kubelet", kubelet_of(NODE),
                                "--listen", f"unix:{tmp_path}/node", *flags, node=NODE)
        assert result.returncode == 2, result
        return result.stderr

    nobody = lab.user([{"apiGroups": [""], "resources": ["pods"], "verbs": ["get"]}])
    assert "'get' on nodes/pods" in refusal(runtime_of(lab, NODE), "--kubeconfig", nobody)
    assert "the kubelet uses another" in refusal(runtime_of(lab, "node-2"))

    (tmp_path / "config.toml").write_text(
        f'version = 2\nroot = "{tmp_path}/root"\nstate = "{tmp_path}/state"\n'
        f'grpc.address = "{tmp_path}/cri"\n'
        'disabled_plugins = ["io.containerd.grpc.v1.cri", "io.containerd.internal.v1.opt"]\n')
    with lab.spawn("containerd", "--config", tmp_path / "config.toml", node=NODE) as containerd:
        containerd.wait_for_output("successfully booted")
        assert "does not serve CRI v1" in refusal(tmp_path / "cri")


def test_with_the_kubelet_killed_and_then_the_runtime_frozen(lab, namespace):
    namespace.workload("Pod", "task", {**on_node(NODE), **NEVER},
                       shell("main", IDLE, readinessProbe=None), service=False)
    namespace.until("Pod", "task", phase="Running")
    status = namespace.get("Pod", "task")["status"]["containerStatuses"][0]
    end_it = ("ctr", "--address", runtime_of(lab, NODE), "--namespace", "k8s.io", "tasks", "kill",
              "--signal", "KILL", status["containerID"].removeprefix("containerd://"))

    def task():
        return agent.pods(namespace.name)["task"]

    with lab_agent(lab, NODE, "--grace", "1s") as agent:
        with lab.killed("kubelet-1"):
            wait_until(lambda: "spec" in verification(task())["unverified"])
            assert conditions(task())["Ready"] == "True"
            assert lab.run(*end_it, node=NODE).returncode == 0
            wait_until(lambda: summary(task())[0] == "Failed")
            wait_until(lambda: findings(agent, namespace) == {("task", STALE, "suspect")})

            sandbox.send("containerd-1", "STOP")
            try:
                wait_until(lambda: agent.get("/pods")[0] == 503)
                assert "container runtime" in json.loads(agent.get("/pods")[1])["message"]
                assert agent.get("/healthz")[0] == agent.get("/report")[0] == 503
                assert 'source_up{source="runtime"} 0' in agent.get("/metrics")[1]
            finally:
                sandbox.send("containerd-1", "CONT")
        wait_until(lambda: agent.get("/healthz") == (200, "ok\n"), "both to be back")


@pytest.mark.slow
@pytest.mark.fault("stale-node-view")
def test_a_cut_off_node(lab, fault):
    with lab_agent(lab, NODE, "--grace", "1s") as agent:
        (name, theirs), = kubelet_pods(lab, fault).items()
        assert conditions(theirs)["Ready"] == "True"
        wait_until(lambda: conditions(agent.pods(fault.name)[name])["Ready"] == "False")
        assert "status.conditions[Ready]" in verification(agent.pods(fault.name)[name])["corrected"]
        wait_until(lambda: findings(agent, fault) == {(name, STALE, "wrong")})

    checked = lab.truestatus("check", "-n", fault.name, "--nodes", "--grace", "1s", "-o", "json")
    # The kubelet answers only while it remembers the API server's rights from an earlier call.
    report = checked.json()
    refused = any(NODE in gap.get("detail", "") for gap in report["gaps"])
    found = (name, STALE) in {(one["object"]["name"], one["rule"]) for one in report["findings"]}
    assert refused or found, checked


@pytest.mark.slow
@pytest.mark.lab(nodes=3)
@pytest.mark.fault("look-alikes")
@pytest.mark.parametrize("name", ["node-1", "node-2"])
def test_the_look_alikes(lab, fault, name):
    def keyed(pod_list):
        return {pod["metadata"]["uid"]: pod for pod in pod_list["items"]}

    def derivable(pod_list):
        # An eviction, a deadline, a refusal and an open gate leave no trace in the runtime.
        return {uid: pod for uid, pod in keyed(pod_list).items() if uid in plain}

    with lab_agent(lab, name) as agent:
        wait_for_agreement(lambda: keyed(agent.json("/pods")),
                           lambda: keyed(lab.kubelet_pods(name)))
        assert agent.json("/report")["summary"]["wrong"] == 0

    real = lab.kubelet_pods(name)
    plain = {uid for uid, pod in keyed(real).items()
             if "reason" not in pod["status"] and "readinessGates" not in pod["spec"]
             and "DisruptionTarget" not in conditions(pod)
             and "deletionTimestamp" not in pod["metadata"]}
    with scripted_kubelet(without_status(real), on=name) as old:
        with lab_agent(lab, name, kubelet=old.url) as agent:
            wait_for_agreement(lambda: derivable(agent.json("/pods")),
                               lambda: derivable(lab.kubelet_pods(name)))
