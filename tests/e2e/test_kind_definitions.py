"""The shipped definitions: their schema, and each one on constructed dumps."""

import json
import re

import jsonschema
import pytest
import yaml

from rig import ROOT

SHIPPED = [one for file in sorted((ROOT / "deploy/chart/kinds").glob("*.yaml"))
           for one in yaml.safe_load_all(file.read_text())]
DOC = (ROOT / "docs/custom-kinds.md").read_text()
EXAMPLE = yaml.safe_load(re.search(r"```yaml\n(apiVersion.*?)```", DOC, re.S)[1])
SCHEMA = jsonschema.Draft202012Validator(json.loads((ROOT / "docs/kind.schema.json").read_text()))
THEN, NOW = "2026-01-01T10:00:00Z", "2026-01-01T12:00:00Z"
A_DUMP = ROOT / "tests/cases/podset-counts-missing-pod-sound/cluster.yaml"


@pytest.mark.parametrize("definition", [*SHIPPED, EXAMPLE], ids=lambda one: one["kind"])
def test_the_schema_and_the_program_take(truestatus, tmp_path, definition):
    SCHEMA.check_schema(SCHEMA.schema)
    SCHEMA.validate(definition)
    (tmp_path / "kind.json").write_text(json.dumps(definition))
    result = truestatus("check", "--from", A_DUMP, "--kinds", tmp_path)
    assert result.returncode == 0, result


@pytest.mark.parametrize("change", [
    {"plural": None}, {"plural": "*"}, {"scope": "Global"}, {"count": {}},
    {"apiVersion": "v1", "plural": "secrets"},
    {"nudge": "perhaps"}, {"delay": "soon"}, {"observedGeneration": 3}, {"done": {"a": "b"}},
    {"children": {"pods": {"kind": "Secret"}}},
    {"children": {"pods": {"kind": "Secret", "apiVersion": "v1", "plural": "secrets"}}},
    {"children": {"pods": {"kind": "Pod", "selector": "app"}}},
    {"counts": {"status.replicas": {"where": "active"}}},
    {"counts": {"spec.replicas": {"of": "pods"}}},
    {"conditions": [{"says": "status.ready"}]},
], ids=json.dumps)
def test_the_schema_and_the_program_refuse(truestatus, tmp_path, change):
    bad = {key: value for key, value in {**EXAMPLE, **change}.items() if value is not None}
    assert not SCHEMA.is_valid(bad)
    (tmp_path / "kind.yaml").write_text(yaml.safe_dump(bad))
    result = truestatus("check", "--from", A_DUMP, "--kinds", tmp_path)
    assert result.returncode == 2 and re.search(r"kind\.yaml\D+\d", result.stderr), result


def test_the_docs_name_each_shipped_kind():
    assert [one["kind"] for one in SHIPPED if not one.get("passive")
            if not re.search(rf"^\| `[\w-]+` \|[^|]*\b{one['kind']}\b", DOC, re.M)] == []


def conditions(**statuses):
    return [{"type": name, "status": str(status), "lastTransitionTime": THEN}
            for name, status in statuses.items()]


def item(version, kind, name, spec, status, labels=None, children=(), **metadata):
    """The object, and then all below it. Each of `children` is such a list too."""
    scope = {} if kind.startswith("Node") else {"namespace": "shop"}
    uid = f"{kind}-{name}-{version}"
    owner = {"apiVersion": version, "kind": kind, "name": name, "uid": uid, "controller": True}
    own = {"apiVersion": version, "kind": kind, "spec": spec, "status": status,
           "metadata": {"name": name, "uid": uid, "generation": 1, "creationTimestamp": THEN,
                        "labels": labels or {}, **scope, **metadata}}
    below = json.loads(json.dumps(list(children)))
    for child, *_ in below:
        child["metadata"].setdefault("ownerReferences", [owner])
    return [own, *(one for family in below for one in family)]


def pod(name, ready=True, labels=None, gates=None, **metadata):
    gates = gates or {}
    return item("v1", "Pod", name,
                {"containers": [{"name": "main"}], "nodeName": f"node-of-{name}",
                 "readinessGates": [{"conditionType": gate} for gate in gates]},
                {"phase": "Running",
                 "conditions": conditions(Ready=ready, ContainersReady=ready, **gates),
                 "containerStatuses": [{"name": "main", "ready": ready, "started": True,
                                        "state": {"running": {"startedAt": THEN}}}]},
                labels, **metadata)


def workload(kind, name, ready, labels=None, below=()):
    """A built-in workload with a true status. `ready` says which of its pods are."""
    labels = {"app": name, **(labels or {})}
    revision = {"controller-revision-hash": "new"}
    old = kind == "ReplicationController"
    status = {"replicas": len(ready), "readyReplicas": sum(ready), "availableReplicas": sum(ready),
              "observedGeneration": 1, "fullyLabeledReplicas": len(ready),
              "currentReplicas": len(ready), "updatedReplicas": len(ready),
              "currentRevision": "new", "updateRevision": "new"}
    spec = {"replicas": len(ready), "selector": {"app": name} if old else {
        "matchLabels": {"app": name}}, "template": {"metadata": {"labels": labels}}}
    pods = [pod(f"{name}-{index}", is_ready, {**labels, **revision}, children=below)
            for index, is_ready in enumerate(ready)]
    return item("v1" if old else "apps/v1", kind, name, spec, status, labels, pods)


def custom(kind, spec, status, children, **metadata):
    version = next(one["apiVersion"] for one in SHIPPED if one["kind"] == kind)
    return item(version, kind, "it", spec, status, children=children, **metadata)


def rollout(spec=(), old=(True,), **status):
    sets = [workload("ReplicaSet", name, ready, {"rollouts-pod-template-hash": name})
            for name, ready in (("old", old), ("new", [True, True]))]
    total = len(old) + 2
    return custom("Rollout", {"replicas": 2, **dict(spec)}, {
        "observedGeneration": "1", "currentPodHash": "new", "stableRS": "old", "replicas": total,
        "updatedReplicas": 2, "readyReplicas": total, "availableReplicas": total,
        "HPAReplicas": total, **status}, sets)


def kruise(kind, spec=(), last=(), **status):
    """Two pods, ready and up to date unless `last` says otherwise of the second."""
    labels = {"controller-revision-hash": "it-new", "pod-template-hash": "new"}
    last = {**dict(last), "labels": {**labels, **dict(last).get("labels", {})}}
    counts = (("currentNumberScheduled", "numberReady", "numberAvailable") if kind == "DaemonSet"
              else ("replicas", "readyReplicas", "availableReplicas", "updatedReplicas"))
    return custom(kind, {"replicas": 2, **dict(spec)}, {
        "observedGeneration": 1, "updateRevision": "it-new", **dict.fromkeys(counts, 2), **status},
        [pod("it-0", labels=labels), pod("it-1", **last)])


def postgres(ready, annotation=(), **status):
    return custom("Cluster", {"instances": len(ready)}, {
        "phase": "Cluster in healthy state", "readyInstances": sum(ready), **status},
        [pod(f"it-{index}", is_ready) for index, is_ready in enumerate(ready)],
        annotations=dict(annotation))


def podset(third=(), owned=True, **status):
    labels = {"strimzi.io/controller-name": "it"}
    wanted = [{"metadata": {"name": name, "labels": labels}} for name in ("it-0", "it-1")]
    owners = {} if owned else {"ownerReferences": []}
    return custom("StrimziPodSet", {"pods": wanted}, {
        "observedGeneration": 1, "pods": 2, "readyPods": 2, **status},
        [pod(name, labels=labels, **owners) for name in ("it-0", "it-1", *third)])


def monitoring(kind, sets=1, spec=(), **status):
    shards = [workload("StatefulSet", f"shard-{shard}", [True, False],
                       {"operator.prometheus.io/shard": str(shard)}) for shard in range(sets)]
    return custom(kind, {"replicas": 2, **dict(spec)}, {
        "replicas": 2, "updatedReplicas": 2, "availableReplicas": 1, "unavailableReplicas": 1,
        **status}, shards)


def group(leader=True, workers=(True,), **status):
    labels = {"leaderworkerset.sigs.k8s.io/name": "it",
              "leaderworkerset.sigs.k8s.io/template-revision-hash": "new"}
    below = [workload("StatefulSet", "it-0", workers, labels)] if workers else []
    return custom("LeaderWorkerSet", {"replicas": 1, "leaderWorkerTemplate": {"size": 2}},
                  {"replicas": 1, "readyReplicas": 1, "updatedReplicas": len(below), **status},
                  [workload("StatefulSet", "it", [leader], labels, below)])


def pool(second=(), **status):
    """Two NodeClaims. The first has its node."""
    labels = {"karpenter.sh/nodepool": "it"}
    claims = [item("karpenter.sh/v1", "NodeClaim", name, {},
                   {"conditions": conditions(**{"Launched": True, **dict(more)})}, labels)
              for name, more in (("a", ()), ("b", second))]
    node = item("v1", "Node", "a", {}, {"conditions": conditions(Ready=True)}, labels)
    return custom("NodePool", {}, status, claims) + node


def config(**status):
    return custom("DeploymentConfig", {"replicas": 2}, {
        "observedGeneration": 1, "latestVersion": 2, "replicas": 3, "readyReplicas": 2,
        "availableReplicas": 2, **status},
        [workload("ReplicationController", "it-1", [True, True]),
         workload("ReplicationController", "it-2", [False])], generation=2)


TIMED_OUT = [{**conditions(Progressing=False)[0], "reason": "ProgressDeadlineExceeded"}]
ACTIVE_OLD = {"blueGreen": {"activeSelector": "old"}}
FROM_ONE = {"readyReplicas": 1, "availableReplicas": 1, "HPAReplicas": 1}
GOING = {"deletionTimestamp": THEN, "finalizers": ["example.com/hold"]}
HOOKED = {"labels": {"lifecycle.apps.kruise.io/state": "PreparingUpdate"}}
OUTDATED = {"labels": {"controller-revision-hash": "it-old", "pod-template-hash": "old"}}
SURGE = {"updateStrategy": {"rollingUpdate": {"maxSurge": 1}}}
AVAILABLE = [{**conditions(Available=True)[0], "observedGeneration": 1}]

# The dump, and a part of the name of each false field.
ROWS = {
    "a canary": (rollout(), []),
    "a canary that misses a pod": (rollout(availableReplicas=2), ["availableReplicas"]),
    "a canary that calls an old pod new": (rollout(updatedReplicas=3), ["updatedReplicas"]),
    "blue-green counts the active set": (rollout(**ACTIVE_OLD, **FROM_ONE), []),
    "blue-green counts too few": (rollout(**ACTIVE_OLD, **{**FROM_ONE, "HPAReplicas": 0}), ["HPA"]),
    "blue-green with its active set gone": (rollout(blueGreen={"activeSelector": "gone"}), []),
    "an invalid Rollout is not counted":
        (rollout(**FROM_ONE, conditions=conditions(InvalidSpec=True)), []),
    "a Rollout that timed out": (rollout(conditions=TIMED_OUT), []),
    "a timeout that outlasts the rollout":
        (rollout(old=[], stableRS="new", conditions=TIMED_OUT), ["Progressing"]),

    "a CloneSet leaves out a terminating pod":
        (kruise("CloneSet", last=GOING, replicas=1, readyReplicas=1, availableReplicas=1,
                updatedReplicas=1), []),
    "a CloneSet counts an unready pod":
        (kruise("CloneSet", last={"ready": False}), ["availableReplicas", "readyReplicas"]),
    "a CloneSet's pod is updated in place":
        (kruise("CloneSet", last={"gates": {"InPlaceUpdateReady": False}}, readyReplicas=1,
                availableReplicas=1), []),
    "a CloneSet's pod is in a hook": (kruise("CloneSet", last=HOOKED, availableReplicas=1), []),
    "a CloneSet with short hashes":
        (kruise("CloneSet", last={"labels": {"controller-revision-hash": "new"}}), []),
    "a CloneSet calls an old pod new": (kruise("CloneSet", last=OUTDATED), ["updatedReplicas"]),
    "a CloneSet trails minReadySeconds":
        (kruise("CloneSet", {"minReadySeconds": 7000}, availableReplicas=1), []),
    "a CloneSet is ahead of minReadySeconds":
        (kruise("CloneSet", {"minReadySeconds": 9000}), ["availableReplicas"]),
    "a StatefulSet counts a terminating pod":
        (kruise("StatefulSet", last=GOING, updatedReplicas=1), []),
    "an old StatefulSet ignores a hook": (kruise("StatefulSet", last=HOOKED), []),
    "a new StatefulSet minds a hook": (kruise("StatefulSet", last=HOOKED, availableReplicas=1), []),
    "a StatefulSet misses a pod": (kruise("StatefulSet", readyReplicas=1), ["readyReplicas"]),
    "a DaemonSet": (kruise("DaemonSet"), []),
    "a DaemonSet misses a pod": (kruise("DaemonSet", numberAvailable=1), ["numberAvailable"]),
    "a DaemonSet surges": (kruise("DaemonSet", SURGE, currentNumberScheduled=1, numberReady=1), []),
    "a surge explains no excess": (kruise("DaemonSet", SURGE, numberReady=3), ["numberReady"]),
    "a DaemonSet's pod is misscheduled":
        (kruise("DaemonSet", numberMisscheduled=1, numberReady=1), []),

    "postgres with a replica away": (postgres([True, False]), []),
    "postgres counts that replica": (postgres([True, False], readyInstances=2), ["readyInstances"]),
    "postgres is healthy with none ready": (postgres([False]), ["phase"]),
    "postgres hibernates": (postgres([], {"cnpg.io/hibernation": "on"}), []),
    "postgres is fenced": (postgres([False], {"cnpg.io/fencedInstances": '["*"]'}), []),
    "postgres is not reconciled":
        (postgres([False], {"cnpg.io/reconciliationLoop": "disabled"}, readyInstances=1), []),
    "postgres stops before it counts":
        (postgres([False], readyInstances=1,
                  phase="Cluster has incomplete or invalid image catalog"), []),

    "a pod set deletes a stray": (podset(["it-2"], pods=3), []),
    "a pod set calls the stray ready": (podset(["it-2"], pods=3, readyPods=3), ["readyPods"]),
    "a pod set misses a pod": (podset(readyPods=1), ["readyPods"]),
    "a pod set of an old release": (podset(owned=False), []),
    "a pod set whose sync threw":
        (podset(pods=0, readyPods=0, conditions=conditions(Error="true")), []),

    "Prometheus adds up its shards":
        (monitoring("Prometheus", 2, {"shards": 2}, replicas=4, updatedReplicas=4,
                    availableReplicas=2, unavailableReplicas=2), []),
    "Prometheus retains a shard": (monitoring("Prometheus", 2), []),
    "Prometheus misses an update": (monitoring("Prometheus", updatedReplicas=1), ["updated"]),
    "Prometheus is Available too soon":
        (monitoring("Prometheus", conditions=AVAILABLE), ["Available"]),
    "an Alertmanager": (monitoring("Alertmanager"), []),
    "an Alertmanager counts an unready pod":
        (monitoring("Alertmanager", availableReplicas=2), ["availableReplicas"]),

    "a group is ready": (group(conditions=AVAILABLE), []),
    "a ready group is missed": (group(readyReplicas=0), ["readyReplicas"]),
    "an old release ignores an unready worker": (group(workers=[False]), []),
    "a new release minds it": (group(workers=[False], readyReplicas=0), []),
    "a group with no workers": (group(workers=[]), ["readyReplicas"]),
    "a group with an unready leader": (group(leader=False), ["readyReplicas"]),

    "a NodePool counts a claim with no node yet": (pool(nodes=2, resources={"nodes": "2"}), []),
    "a NodePool leaves out a disrupted claim": (pool({"DisruptionReason": True}, nodes=1), []),
    "a NodePool counts a node that is gone": (pool(resources={"nodes": "3"}), ["resources.nodes"]),
    "a NodePool of a release that has no count": (pool(resources={"cpu": "4"}), []),
    "a NodePool's count is a quantity": (pool(resources={"nodes": "1k"}), []),

    "a DeploymentConfig in mid-rollout": (config(), []),
    "a DeploymentConfig counts an unready pod": (config(readyReplicas=3), ["readyReplicas"]),
    "a RayCluster's generation lags":
        (custom("RayCluster", {}, {"observedGeneration": 1}, [pod("head")], generation=2), []),
}


@pytest.mark.parametrize("row", ROWS)
def test_a_shipped_definition(truestatus, row):
    items, false_fields = ROWS[row]
    dump = json.dumps({"apiVersion": "v1", "kind": "List", "items": items})

    result = truestatus("check", "--from", "-", "--now", NOW, "-o", "json", stdin=dump)

    subject = (items[0]["apiVersion"], items[0]["kind"])
    findings = [one for one in result.json()["findings"]
                if (one["object"]["apiVersion"], one["object"]["kind"]) == subject
                and one["verdict"] != "unknown"]
    assert [one["rule"] for one in findings] == ["custom-status-wrong"] * bool(false_fields), result
    assert {one["verdict"] for one in findings} <= {"wrong", "suspect"}, result
    named = sorted(field["path"] for one in findings for field in one["fields"])
    assert len(named) == len(false_fields), result
    assert all(part in path for part, path in zip(false_fields, named)), result


@pytest.mark.parametrize("items, state", [
    (rollout(old=[], phase="Healthy"), "done"),
    (rollout(phase="Paused"), "waiting"),
    (rollout(phase="Degraded", conditions=conditions(InvalidSpec=True)), "failed"),
    (kruise("CloneSet"), "done"),
    (kruise("CloneSet", last=OUTDATED), "waiting"),
    (kruise("CloneSet", {"updateStrategy": {"partition": 1}}, OUTDATED, updatedReplicas=1,
            expectedUpdatedReplicas=1), "done"),
    (kruise("CloneSet", conditions=TIMED_OUT), "failed"),
    (kruise("StatefulSet"), "done"),
    (kruise("StatefulSet", last={"ready": False}), "waiting"),
    (kruise("DaemonSet", desiredNumberScheduled=2, updatedNumberScheduled=2), "done"),
    (kruise("DaemonSet", desiredNumberScheduled=2, updatedNumberScheduled=1), "waiting"),
    (postgres([True, True]), "done"),
    (postgres([True, False], readyInstances=2), "waiting"),
    (postgres([], phase="Cluster is unrecoverable and needs manual intervention"), "failed"),
    (podset(currentPods=2), "done"),
    (podset(currentPods=1), "waiting"),
    (monitoring("Prometheus", conditions=conditions(Available=True, Reconciled=True)), "waiting"),
    (monitoring("Alertmanager", conditions=conditions(Reconciled=False)), "failed"),
    (group(conditions=AVAILABLE), "done"),
    (group(workers=[False], conditions=AVAILABLE), "waiting"),
    (pool(conditions=conditions(Ready=True)), "done"),
    (pool(conditions=conditions(Ready=False, ValidationSucceeded=False)), "failed"),
    (config(conditions=TIMED_OUT), "waiting"),
    (config(conditions=TIMED_OUT, observedGeneration=2), "failed"),
], ids=lambda value: value if isinstance(value, str) else value[0]["kind"])
def test_whether_it_is_done(truestatus, items, state):
    subject = f"{items[0]['kind']}.{items[0]['apiVersion'].split('/')[0]}/it"
    result = truestatus("wait", subject, "-n", "shop", "--from", "-", "-o", "json",
                        stdin=json.dumps({"apiVersion": "v1", "kind": "List", "items": items}))
    assert [one["state"] for one in result.json()["objects"]] == [state], result


@pytest.mark.parametrize("change", [{"done": "len(boats) == 0"}, {"failed": "len(pods) == 0"}])
def test_only_done_takes_the_length_of_a_group(truestatus, tmp_path, change):
    (tmp_path / "kind.yaml").write_text(yaml.safe_dump({**EXAMPLE, **change}))
    result = truestatus("check", "--from", A_DUMP, "--kinds", tmp_path)
    assert result.returncode == 2 and "group" in result.stderr, result
