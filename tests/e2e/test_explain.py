"""`explain` on a real cluster, and on a dump of it."""

import gzip
import json

import pytest

from rig import ROOT, on_node, wait_until

CASES = ROOT / "tests" / "cases"
GATE = {"readinessGates": [{"conditionType": "example.com/open"}]}
NO_IMAGE = {"image": "lab.invalid/absent:1", "imagePullPolicy": "Never"}
DEAF_PROBE = {"readinessProbe": {"httpGet": {"port": 8081}, "periodSeconds": 1}}

# name: (pod, container, spec, the reason's code, words in its message)
TROUBLES = {
    "too-big": ({}, {"resources": {"requests": {"cpu": "900"}}}, {},
                "unschedulable", "Insufficient cpu"),
    "no-image": ({}, NO_IMAGE, {}, "image-pull", "lab.invalid/absent:1"),
    "crashing": ({}, {"command": ["sh", "-c", "exit 7"]}, {}, "crash-loop", "code 7"),
    "deaf": ({}, DEAF_PROBE, {}, "failing-probe", "connection refused"),
    "gated": (GATE, {}, {}, "closed-gate", "example.com/open"),
    "young": ({}, {}, {"minReadySeconds": 500}, "not-yet-available", "available in "),
    "no-volume": ({"volumes": [{"name": "v", "configMap": {"name": "absent"}}]},
                  {"volumeMounts": [{"name": "v", "mountPath": "/v"}]}, {},
                  "cannot-start", '"absent" not found'),
}


def branches(tree):
    yield tree
    for child in tree["children"]:
        yield from branches(child)


def reasons(result):
    return [branch["reason"] for branch in branches(result.json()["tree"]) if "reason" in branch]


def explain(lab, space, *args):
    return lab.truestatus("explain", "-n", space.name, *args)


def until_reason(lab, space, target, code, words):
    def explained():
        result = explain(lab, space, target, "-o", "json")
        assert result.returncode == 0, result
        return any(it["code"] == code and words in it["message"] for it in reasons(result))

    wait_until(explained, f"{code} with {words!r} under {target}", interval=1)


def explain_case(truestatus, case, name):
    """`name` is Kind/namespace/name."""
    kind, *namespace, name = name.split("/")
    now = json.loads((CASES / case / "expect.json").read_text()).get("now")
    [dump] = (CASES / case).glob("cluster*")
    return truestatus("explain", kind, name, "-o", "json", "--from", dump,
                      *(f"--namespace={it}" for it in namespace), *(["--now", now] if now else []))


@pytest.mark.parametrize("case", ["stuck-not-ready", "lost-availability", "ready-on-dead-node",
                                  "statefulset-quota", "terminal-pod-ready", "report-117008"])
def test_marks_the_wrong_hop_in_a_dump(truestatus, case):
    wrong = json.loads((CASES / case / "expect.json").read_text())["wrong"][0]
    result = explain_case(truestatus, case, wrong)
    assert result.returncode == 1 and result.json()["tree"]["firstWrongHop"], result


def test_explains_every_look_alike_without_alarm(truestatus):
    may = json.loads((CASES / "look-alikes" / "expect.json").read_text())["may"]
    dump = gzip.decompress((CASES / "look-alikes" / "cluster.json.gz").read_bytes())
    for item in json.loads(dump)["items"]:
        meta = item["metadata"]
        name = "/".join(filter(None, (item["kind"], meta.get("namespace"), meta["name"])))
        if item["kind"] in ("Pod", "ReplicaSet", "Lease", "ControllerRevision") or name in may:
            continue
        result = explain_case(truestatus, "look-alikes", name)
        assert result.json()["verdict"] in ("ok", "unknown"), result
        for branch in branches(result.json()["tree"]):
            assert branch.get("actual") in (branch.get("reported"), "cannot tell", None), result
            if branch.get("reported") in ("not ready", "Pending"):
                assert branch["reason"]["message"], result


@pytest.fixture(scope="module")
def space(lab):
    with lab.namespace("explain") as space:
        for name, (pod, container, spec, _, _) in TROUBLES.items():
            space.workload("Deployment", name, pod, container, service=False, **spec)
        space.workload("Deployment", "web", replicas=3)
        for kind in ("DaemonSet", "StatefulSet", "ReplicationController", "Job"):
            space.workload(kind, kind.lower(), on_node("node-2"), NO_IMAGE, service=False)
        space.kubectl("create", "poddisruptionbudget", "web", "--selector=app=web",
                      "--min-available=2")
        space.kubectl("autoscale", "deployment", "web", "--min=3", "--max=3")
        space.until("Deployment", "web", availableReplicas=3)
        yield space


@pytest.mark.parametrize("name", TROUBLES)
def test_gives_the_reason_why_a_pod_is_not_counted(lab, space, name):
    until_reason(lab, space, f"deploy/{name}", *TROUBLES[name][3:])


@pytest.mark.parametrize("kind", ["daemonset", "statefulset", "replicationcontroller", "job"])
def test_explains_every_workload(lab, space, kind):
    until_reason(lab, space, f"{kind}/{kind}", "image-pull", "absent")


def test_quota_and_termination(lab, namespace):
    namespace.kubectl("create", "quota", "one", "--hard=pods=1")
    wait_until(lambda: namespace.get("ResourceQuota", "one")["status"], "the quota's status")
    namespace.workload("Deployment", "web", {"schedulerName": "nobody"}, service=False, replicas=2)
    until_reason(lab, namespace, "deploy/web", "quota", "exceeded quota: one")
    name = namespace.items("Pod")[0]["metadata"]["name"]
    namespace.patch("Pod", name, {"metadata": {"finalizers": ["example.com/hold"]}})
    namespace.api.delete("Pod", name, namespace.name)
    until_reason(lab, namespace, "deploy/web", "terminating", "deleted")


@pytest.mark.parametrize("target", ["deploy/web", "svc/web", "pdb/web", "hpa/web", "endpoints/web",
                                    "rs -l app=web",
                                    "endpointslices -l kubernetes.io/service-name=web"])
def test_healthy_pods_fold_into_one_line(lab, space, target):
    result = explain(lab, space, space.kubectl("get", *target.split(), "-o", "name").strip())
    assert result.returncode == 0, result
    assert result.stdout.count("3 pods") == 1 and "pod/" not in result.stdout, result


def test_sums_up_a_namespace_by_cause(lab, space):
    def causes():
        result = explain(lab, space, "--grace", "1s", "-o", "json")
        return {cause["code"]: cause for cause in result.json()["causes"]}

    wait_until(lambda: {"unschedulable", "crash-loop", "image-pull"} <= set(causes()), interval=1)
    assert {"no-image", "daemonset", "statefulset", "replicationcontroller", "job"} == {
        thing["object"]["name"] for thing in causes()["image-pull"]["holdsUp"]}


def test_goes_down_to_containers_and_nodes(lab, space):
    tree = explain(lab, space, "deploy/web", "--expand", "-o", "json").json()["tree"]
    assert tree["reported"] == tree["actual"] == "3/3 available"
    assert {"path": "status.readyReplicas", "reported": 3, "actual": 3} in tree["fields"]
    pods = tree["children"][0]["children"]
    assert {pod["object"]["name"]: [child["label"] for child in pod["children"]] for pod in pods} \
        == {pod["metadata"]["name"]: ["container main", "node/" + pod["spec"]["nodeName"]]
            for pod in space.items("Pod", "app=web")}
    for target in (pods[0]["label"], "node/node-1"):
        assert explain(lab, space, target, "-o", "json").json()["verdict"] == "ok"


def test_a_dump_gives_the_same_tree(lab, space, truestatus):
    dump = space.kubectl("get", "deploy,rs,pods,nodes", "-o", "json")
    result = truestatus("explain", "deploy/web", "--from", "-", stdin=dump)
    *tree, origin = explain(lab, space, "deploy/web").stdout.splitlines()
    assert result.returncode == 0 and result.stdout.splitlines() == tree
    assert origin.startswith("Checked in context lab (https://")

    alone = space.kubectl("get", "deploy", "-o", "json")
    result = truestatus("explain", "deploy/web", "--from", "-", stdin=alone)
    assert result.returncode == 2 and "cannot tell" in result.stdout, result


@pytest.mark.parametrize("args, words", [("deploy/wbe", "did you mean 'web'?"),
                                         ("deploymnet/web", "did you mean 'deployment'?")])
def test_bad_targets(lab, space, args, words):
    result = explain(lab, space, *args.split())
    assert result.returncode == 2 and words in result.stderr and not result.stdout, result


def first_wrong_hops(lab, fault, target):
    result = explain(lab, fault, target, "--grace", "3s", "-o", "json")
    assert result.returncode == 1, result
    tree = result.json()["tree"]
    return tree, [branch for branch in branches(tree) if branch.get("firstWrongHop")]


@pytest.mark.fault("stuck-not-ready")
def test_marks_a_stuck_pod_and_carries_the_truth_up(lab, fault):
    tree, [hop] = first_wrong_hops(lab, fault, "deploy/server")
    assert (tree["reported"], tree["actual"]) == ("1/2 available", "2/2 available")
    assert hop["object"]["kind"] == "Pod" and hop["children"][-1]["label"] == "node/node-1"


@pytest.mark.fault("lost-availability")
def test_marks_a_wrong_count(lab, fault):
    tree, hops = first_wrong_hops(lab, fault, "ds/agent")
    assert hops == [tree]
    assert {"path": "status.numberAvailable", "reported": 1, "actual": 2} in tree["fields"]
