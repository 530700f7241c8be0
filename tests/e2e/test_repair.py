"""`repair` against real controllers and kubelets."""

import base64
import contextlib
import json
import signal
import ssl
import threading
import time

import pytest

from k8slab import pki
from rig import BINARY, ROOT, on_node, pod_template, wait_until
from rig.lab import require_own_lab
from stand_ins import StandIn, lab_tls, relay

NUDGE = "truestatus/nudge"
QUICK = ("--grace", "2s", "--hold", "1s", "--write-interval", "100ms")
READ_ALL = {"apiGroups": ["*"], "resources": ["*"], "verbs": ["get", "list"]}
CASES = ROOT / "tests" / "cases"


def command(space, *args):
    return ["repair", "-n", space.name, "-o", "json", *QUICK, *args]


def entries(result):
    return {"{kind}/{name}".format(**entry["finding"]["object"]): entry
            for entry in result.json()["repairs"]}


def outcomes(result):
    return sorted(entry["outcome"] for entry in result.json()["repairs"])


def events(space):
    ours = [e for e in space.items("Event") if e["source"].get("component") == "truestatus"]
    return sorted("{kind}/{name}".format(**event["involvedObject"]) for event in ours)


def touched(space):
    """Every object that truestatus has written to, or recorded an Event for."""
    kinds = ("Pod", "ReplicaSet", "Deployment", "DaemonSet", "StatefulSet", "PodDisruptionBudget",
             "Service", "Endpoints", "EndpointSlice")
    written = {f"{kind}/{item['metadata']['name']}" for kind in kinds for item in space.items(kind)
               if any(entry["manager"] == "truestatus"
                      for entry in item["metadata"].get("managedFields", []))}
    return written | set(events(space))


def pods(space):
    return {pod["metadata"]["uid"]: [(status["containerID"], status["restartCount"])
                                     for status in pod["status"]["containerStatuses"]]
            for pod in space.items("Pod")}


def ready(pod):
    conditions = pod["status"].get("conditions", [])
    return any(c["type"] == "Ready" and c["status"] == "True" for c in conditions)


def add_pod(space, name, pod=None, container=None):
    template = pod_template(name, pod, container)
    space.apply({"kind": "Pod", "metadata": {"name": name, **template["metadata"]},
                 "spec": template["spec"]})


def await_ready(space, *names):
    wait_until(lambda: all(ready(space.get("Pod", name)) for name in names), f"{names} to be ready")


def assert_repaired(result, *objects):
    assert result.returncode == 0, result
    for name in objects:
        entry = entries(result)[name]
        assert entry["outcome"] == "repaired" and entry["secondsToRight"] <= 10, result


def overlap_budgets(space, count):
    """Leaves `count` budgets wrong: a change to a pod wakes only one of those that select it."""
    add_pod(space, "shared", container={"readinessProbe": None})
    for number in range(count + 1):
        space.apply({"kind": "PodDisruptionBudget", "metadata": {"name": f"budget-{number}"},
                     "spec": {"minAvailable": 0, "selector": {"matchLabels": {"guarded": "yes"}}}})
        space.until("PodDisruptionBudget", f"budget-{number}", observedGeneration=1)
    await_ready(space, "shared")
    space.patch("Pod", "shared", {"metadata": {"labels": {"guarded": "yes"}}})
    wait_until(lambda: len(wrong_budgets(space)) == count, "one budget to count the pod")
    return wrong_budgets(space)


def wrong_budgets(space):
    return [budget["metadata"]["name"] for budget in space.items("PodDisruptionBudget")
            if not budget["status"]["currentHealthy"]]


@contextlib.contextmanager
def tainted(lab, node):
    require_own_lab()
    lab.kubectl("taint", "node", node, "maintenance=true:NoSchedule")
    try:
        yield
    finally:
        lab.kubectl("taint", "node", node, "maintenance-")


@contextlib.contextmanager
def webhook_refusing(lab, space, name):
    """An admission webhook that refuses every change to the budget of that name."""
    def review(call, handler):
        request = json.loads(call.body)["request"]
        handler.reply(200, {
            "apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview",
            "response": {"uid": request["uid"], "allowed": request["name"] != name,
                         "status": {"code": 403, "message": "change freeze"}}})

    def in_force():
        lab.run("kubectl", "-n", space.name, "label", "pdb", name, "a=b", "--dry-run=server")
        return server.calls

    pki.issue_certificate(space.name, "/CN=webhook", ["127.0.0.1"])
    authority = base64.b64encode(lab.read(lab.dir / "pki" / "ca.crt")).decode()
    with StandIn(review, in_lab=True, tls=lab_tls(space.name, ssl.Purpose.CLIENT_AUTH)) as server:
        lab.kubectl("create", "-f", "-", stdin={
            "apiVersion": "admissionregistration.k8s.io/v1", "metadata": {"name": space.name},
            "kind": "ValidatingWebhookConfiguration", "webhooks": [{
                "name": "freeze.example.com", "sideEffects": "None",
                "admissionReviewVersions": ["v1"],
                "clientConfig": {"url": server.url, "caBundle": authority},
                "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": space.name}},
                "rules": [{"apiGroups": ["policy"], "apiVersions": ["*"], "operations": ["UPDATE"],
                           "resources": ["poddisruptionbudgets"]}]}]})
        try:
            wait_until(in_force, "the webhook to be called")
            yield
        finally:
            lab.kubectl("delete", "validatingwebhookconfiguration", space.name)


def test_apply_is_refused_for_a_dump(truestatus):
    result = truestatus("repair", "--apply", "--from", CASES / "lost-availability")
    assert result.returncode == 2 and "--apply cannot be used with --from" in result.stderr, result


@pytest.mark.parametrize("case, planned", [
    ("lost-availability", [("write", ["annotate"])]),
    ("stuck-not-ready", [("write", ["annotate", "mark-ready"])]),
    ("ready-on-dead-node", [("write", ["mark-not-ready"])]),
    ("look-alikes", []),
])
def test_plan_for_a_dump_has_steps_but_no_commands(truestatus, case, planned):
    expected = json.loads((CASES / case / "expect.json").read_text())
    [dump] = (CASES / case).glob("cluster.json*")
    flags = ("repair", "--from", dump, "--now", expected["now"], "--write-ready")
    result = truestatus(*flags, "-o", "json")
    assert [(entry["approach"], [step["action"] for step in entry["steps"]])
            for entry in result.json()["repairs"]
            if "{kind}/{namespace}/{name}".format(**entry["finding"]["object"])
            not in expected["may"]] == planned, result
    text = truestatus(*flags).stdout
    assert "Nothing was written" in text and "kubectl -n" not in text + result.stdout


def test_quota_is_named_with_the_order_of_the_steps(truestatus):
    case = CASES / "statefulset-quota"
    quota = {"apiVersion": "v1", "kind": "ResourceQuota",
             "metadata": {"name": "small", "namespace": "queue"},
             "status": {"hard": {"pods": "2"}, "used": {"pods": "2"}}}
    result = truestatus("repair", "--from", case / "cluster.json", "--from", "-", "--now",
                        json.loads((case / "expect.json").read_text())["now"],
                        stdin=json.dumps(quota))
    assert result.returncode == 1 and "step 1" not in result.stdout, result
    assert result.stdout.index("free resourcequota/small") < result.stdout.index("repair again")


def test_what_stock_kubernetes_leaves_wrong_is_repaired(lab, namespace):
    namespace.workload("DaemonSet", "agent", service=False)
    namespace.apply({"kind": "Service", "metadata": {"name": "task"},
                     "spec": {"selector": {"app": "task"}, "ports": [{"port": 8080}]}})
    add_pod(namespace, "task", {"restartPolicy": "Never", **on_node("node-1")},
            {"command": ["sh", "-c", "until [ -e /tmp/end ]; do sleep 0.2; done; exit 3"]})
    [budget] = overlap_budgets(namespace, 1)
    namespace.until("DaemonSet", "agent", numberAvailable=2)
    wait_until(lambda: namespace.get("Endpoints", "task").get("subsets"), "the pod's address")
    lab.run("kubectl", "-n", namespace.name, "exec", "task", "--", "touch", "/tmp/end")
    namespace.until("Pod", "task", phase="Failed")
    wrong = {"DaemonSet/agent", f"PodDisruptionBudget/{budget}", "Endpoints/task"}

    with tainted(lab, "node-2"):
        before = pods(namespace)
        plan = lab.truestatus(*command(namespace))
        assert plan.returncode == 1 and wrong <= set(entries(plan)), plan
        assert not touched(namespace)

        assert_repaired(lab.truestatus(*command(namespace, "--apply")), *wrong)
        agent = namespace.get("DaemonSet", "agent")
        assert agent["status"]["numberMisscheduled"] == 1
    assert agent["metadata"]["generation"] == 1
    assert not wrong_budgets(namespace) and not namespace.get("Endpoints", "task").get("subsets")
    assert events(namespace) == ["DaemonSet/agent", f"PodDisruptionBudget/{budget}", "Service/task"]
    assert pods(namespace) == before


@pytest.mark.fault("lost-availability", ends=True)
def test_lost_availability_is_repaired(lab, fault):
    before = pods(fault)
    assert_repaired(lab.truestatus(*command(fault, "--apply")), "DaemonSet/agent")
    agent = fault.get("DaemonSet", "agent")
    assert (agent["status"]["numberAvailable"], agent["metadata"]["generation"]) == (2, 1)
    assert len(fault.items("ControllerRevision")) == 1
    assert pods(fault) == before


@pytest.mark.fault("stale-watch")
def test_stale_cache_is_named_and_nothing_is_written(lab, fault):
    result = lab.truestatus(*command(fault, "--apply", "--write-ready"))
    entry = entries(result)["Deployment/worker"]
    assert (result.returncode, entry["outcome"]) == (1, "not-repaired"), result
    assert "10.77.0.2" in entry["finding"]["cause"]["summary"], result
    assert not touched(fault)


def test_stuck_pod_is_marked_ready_only_on_its_nodes_word(lab, namespace):
    # Its probe fails for a long time before its kubelet would say so.
    tolerant = {"httpGet": {"port": 8080}, "periodSeconds": 1, "failureThreshold": 1000}
    add_pod(namespace, "failing", on_node("node-1"), {"readinessProbe": tolerant})
    add_pod(namespace, "unprobed", on_node("node-1"), {"readinessProbe": None})
    await_ready(namespace, "failing", "unprobed")
    with lab.fault("stuck-not-ready") as stuck:
        [server] = [pod["metadata"]["name"] for pod in stuck.items("Pod") if not ready(pod)]
        namespace.kubectl("exec", "failing", "--", "rm", "/tmp/index.html")
        before = pods(stuck)
        plan = entries(lab.truestatus(*command(stuck)))[f"Pod/{server}"]
        assert plan["needsWriteReady"]
        assert [step["action"] for step in plan["steps"]] == ["annotate"]

        with lab.spawn(BINARY, *command(namespace, "--apply", "--write-ready")) as beside:
            result = lab.truestatus(*command(stuck, "--apply", "--write-ready"))
            mixed = beside.wait()
        assert_repaired(result, f"Pod/{server}")
        assert stuck.get("Deployment", "server")["status"]["readyReplicas"] == 2
        assert pods(stuck) == before

        assert mixed.returncode == 1, mixed
        assert entries(mixed)["Pod/unprobed"]["outcome"] == "repaired", mixed
        assert "readiness probe of container main" in entries(mixed)["Pod/failing"]["reason"], mixed
        assert not ready(namespace.get("Pod", "failing"))


def test_changed_object_is_judged_again_and_not_written_from_the_old_plan(lab, namespace):
    overlap_budgets(namespace, 1)
    changed = []

    def change_it_first(call):
        if call.method == "PATCH" and not changed:
            name = call.path.rpartition("/")[2]
            changed.append(name)
            namespace.patch("PodDisruptionBudget", name, {"metadata": {"labels": {"by": "other"}}})

    with relay(change_it_first) as server:
        result = lab.truestatus(*command(namespace, "--apply", "--server", server.url))
    [entry] = result.json()["repairs"]
    assert entry["writes"][0]["result"] == "conflict", result
    [sent, *_] = [json.loads(call.body) for call in server.calls if call.method == "PATCH"]
    assert sent["metadata"]["uid"] == entry["finding"]["object"]["uid"]
    # The other write woke the controller too, so there was nothing left to do.
    assert (result.returncode, entry["outcome"]) == (0, "resolved"), result
    assert not touched(namespace)


def test_refusals_and_the_cap_leave_the_rest_to_go_on(lab, namespace):
    forbidden, refused, first, second, third = overlap_budgets(namespace, 5)
    user = lab.user([READ_ALL, {"apiGroups": [""], "resources": ["events"], "verbs": ["create"]},
                     {"apiGroups": ["policy"], "resources": ["poddisruptionbudgets"],
                      "verbs": ["patch"], "resourceNames": [refused, first, second, third]}],
                    namespace.name)
    with webhook_refusing(lab, namespace, refused):
        result = lab.truestatus(*command(namespace, "--apply", "--kubeconfig", user,
                                         "--max-writes", "2"))
    said = {name.partition("/")[2]: entry for name, entry in entries(result).items()}
    assert result.returncode == 1, result
    assert "cannot patch" in said[forbidden]["reason"] and "(403)" in said[forbidden]["reason"]
    assert "change freeze" in said[refused]["reason"], result
    assert said[first]["outcome"] == said[second]["outcome"] == "repaired", result
    assert "--max-writes" in said[third]["next"], result
    assert wrong_budgets(namespace) == [forbidden, refused, third]

    # The step that the plan prints does the same from a shell, and only once.
    step = entries(lab.truestatus(*command(namespace, f"pdb/{third}")))
    line = step[f"PodDisruptionBudget/{third}"]["steps"][0]["command"]
    assert lab.run("sh", "-c", line).returncode == 0
    namespace.until("PodDisruptionBudget", third, currentHealthy=1)
    assert "Conflict" in lab.run("sh", "-c", line).stderr


def test_second_run_finishes_what_a_killed_one_began(lab, namespace):
    overlap_budgets(namespace, 4)
    for number, left in ((signal.SIGKILL, 3), (signal.SIGINT, 2)):
        with lab.spawn(BINARY, *command(namespace, "--apply", "--write-interval", "1h")) as run:
            run.wait_for_output(": written")
            wait_until(lambda: len(wrong_budgets(namespace)) == left, "the one write to work")
            stopped = run.stop(number)
    assert stopped.returncode == 2 and stopped.json()["summary"]["writes"] == 1, stopped

    sent = []
    with relay(lambda call: call.method == "PATCH" and sent.append(time.monotonic())) as server:
        result = lab.truestatus(*command(namespace, "--apply", "--write-interval", "1s",
                                         "--server", server.url))
    assert (result.returncode, outcomes(result)) == (0, ["repaired"] * 2), result
    assert sent[1] - sent[0] >= 1
    assert not wrong_budgets(namespace) and len(events(namespace)) == 4


def test_status_that_goes_wrong_again_is_not_called_repaired(lab, namespace):
    namespace.workload("Pod", "web")
    wait_until(lambda: any("addresses" in subset for subset in
                           (namespace.find("Endpoints", "web") or {}).get("subsets", [])))

    def empty_the_endpoints():  # Their controller does not wake for that.
        namespace.patch("Endpoints", "web", {"subsets": None})

    seen_right = threading.Event()

    def undo_it_once_seen_right(call):
        if "/endpoints" in call.path and namespace.get("Endpoints", "web").get("subsets"):
            empty_the_endpoints() if seen_right.is_set() else seen_right.set()

    empty_the_endpoints()
    with relay(undo_it_once_seen_right) as server:
        result = lab.truestatus(*command(namespace, "--apply", "--wait", "3s", "--hold", "5s",
                                         "--server", server.url))
    assert (result.returncode, outcomes(result)) == (1, ["not-repaired"]), result

    assert_repaired(lab.truestatus(*command(namespace, "--apply")), "Endpoints/web")
    assert list(namespace.get("Service", "web")["metadata"]["annotations"]) == [NUDGE]


@pytest.mark.slow
def test_every_kind_of_workload_is_nudged_without_a_rollout(lab, namespace):
    counters = {"Deployment": "readyReplicas", "ReplicaSet": "readyReplicas", "Job": "ready",
                "ReplicationController": "readyReplicas", "StatefulSet": "readyReplicas"}
    resources = ("deployments", "replicasets", "jobs", "controllers", "statefulsets")
    for kind in counters:
        namespace.workload(kind, kind.lower(), service=False)
    for kind, counter in counters.items():
        namespace.until(kind, kind.lower(), **{counter: 1})
    time.sleep(2)  # For the controllers' last syncs.
    with contextlib.ExitStack() as stack:
        for resource in resources:
            stack.enter_context(lab.lost_watch(resource))
        for kind, counter in counters.items():
            status = {counter: 0} if kind == "Job" else {counter: 0, "availableReplicas": 0}
            namespace.patch(kind, kind.lower(), {"status": status}, "status")
        time.sleep(2)  # For the events to be lost.
    before = pods(namespace)
    assert_repaired(lab.truestatus(*command(namespace, "--apply")),
                    *(f"{kind}/{kind.lower()}" for kind in counters))
    assert {namespace.get(kind, kind.lower())["metadata"]["generation"] for kind in counters} == {1}
    assert pods(namespace) == before


@pytest.mark.slow
def test_nothing_is_written_for_a_stopped_controller_manager(lab, namespace):
    overlap_budgets(namespace, 1)
    with lab.stopped("controller-manager"):
        result = lab.truestatus(*command(namespace, "--apply"))
    assert result.returncode == 1 and "controller manager" in result.stdout, result
    assert not touched(namespace)


@pytest.mark.slow
def test_pod_on_a_dead_node_is_marked_unready_only_if_it_does_not_serve(lab, namespace):
    pages = lab.dir / namespace.name
    pages.mkdir()
    add_pod(namespace, "failing",
            {**on_node("node-2"), "volumes": [{"name": "pages", "hostPath": {"path": str(pages)}}]},
            {"volumeMounts": [{"name": "pages", "mountPath": "/tmp"}]})
    await_ready(namespace, "failing")
    with lab.fault("ready-on-dead-node") as serving:
        (pages / "index.html").unlink()
        [name] = [pod["metadata"]["name"] for pod in serving.items("Pod")]
        with lab.spawn(BINARY, *command(namespace, "--apply", "--write-ready")) as beside:
            result = lab.truestatus(*command(serving, "--apply", "--write-ready"))
            assert_repaired(beside.wait(), "Pod/failing")
        assert not ready(namespace.get("Pod", "failing"))
        assert result.returncode == 1, result
        assert "still serve" in entries(result)[f"Pod/{name}"]["reason"], result
        assert ready(serving.get("Pod", name)) and not touched(serving)


@pytest.mark.slow
@pytest.mark.lab(version="1.23.5")
def test_quota_goes_first_and_then_the_nudge(lab, namespace):
    namespace.apply({"kind": "ResourceQuota", "metadata": {"name": "small"},
                     "spec": {"hard": {"pods": "2"}}})
    namespace.until("ResourceQuota", "small", hard={"pods": "2"})
    namespace.workload("StatefulSet", "broker", replicas=3)
    wait_until(lambda: sum(map(ready, namespace.items("Pod"))) == 2, "two ready pods")
    blocked = lab.truestatus(*command(namespace, "--apply"))
    assert entries(blocked)["StatefulSet/broker"]["finding"]["cause"]["instance"] == "small"
    assert blocked.returncode == 1 and not touched(namespace)

    lab.api.delete("ResourceQuota", "small", namespace.name)
    result = lab.truestatus(*command(namespace, "--apply"))
    assert result.returncode == 0, result
    namespace.until("StatefulSet", "broker", readyReplicas=3)


@pytest.mark.slow
@pytest.mark.lab(nodes=3)
@pytest.mark.fault("look-alikes")
def test_nothing_is_written_to_the_settled_look_alikes(lab, fault):
    result = lab.truestatus("repair", "-A", "--apply", "--write-ready", "-o", "json", timeout=300)
    assert result.json()["summary"]["writes"] == 0, result
    assert not [event for event in lab.api.items("Event")
                if event["source"].get("component") == "truestatus"]
