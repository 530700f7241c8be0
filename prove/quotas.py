"""Random quotas, and the fields of a pod that they count or choose by."""

from __future__ import annotations

from random import Random

from k8slab.api import Json

from .stories import Step, Story, maybe
from .volumes import CLASSES

CPU = ("1m", "0.1", "250m", "333m", "1", "1.5", "2e0", "0.0005")
BYTES = ("64Mi", "0.3Gi", "1.5Gi", "129e6", "123456789", "1G", "1500m", str(2**53 + 1))
AMOUNTS = {"cpu": CPU, "memory": BYTES, "ephemeral-storage": BYTES,
           "hugepages-2Mi": ("2Mi", "100Mi", "1Gi"), "example.com/gpu": ("1", "3", "1k")}
AMPLE = {"cpu": ("3", "4500m"), "memory": ("9Pi", "1e16"), "ephemeral-storage": ("9Pi",)}
PRIORITIES = ("high", "low")
CLUSTER_OBJECTS: tuple[Json, ...] = (
    *({"kind": "PriorityClass", "metadata": {"name": name}, "value": 1} for name in PRIORITIES),
    {"kind": "RuntimeClass", "metadata": {"name": "sandboxed"}, "handler": "sandboxed",
     "overhead": {"podFixed": {"cpu": "35m", "memory": "120Mi"}}})

SCOPED_KEYS = ("pods", "count/pods", "cpu", "memory", "requests.cpu", "requests.memory",
               "limits.cpu", "limits.memory", "requests.example.com/gpu", "count/jobs.batch")
CLAIM_KEYS = ("persistentvolumeclaims", "requests.storage")
KEYS = (*SCOPED_KEYS, *CLAIM_KEYS, "ephemeral-storage", "requests.ephemeral-storage",
        "limits.ephemeral-storage", "hugepages-2Mi", "requests.hugepages-2Mi", "services",
        "services.nodeports", "services.loadbalancers", "replicationcontrollers", "resourcequotas",
        "secrets", "count/configmaps",
        *(f"{name}.storageclass.storage.k8s.io/{key}" for name in CLASSES for key in CLAIM_KEYS),
        *(f"count/{resource}" for resource in (
            "services", "persistentvolumeclaims", "replicationcontrollers", "resourcequotas",
            "deployments.apps", "replicasets.apps", "statefulsets.apps", "daemonsets.apps",
            "cronjobs.batch", "poddisruptionbudgets.policy",
            "horizontalpodautoscalers.autoscaling")))


def add_demands(random: Random, pod: Json, minor: int) -> None:
    """Gives the spec of a pod its resources, and what the scopes of a quota go by."""
    style = random.choices(("none", "some", "all"), (1, 1, 8))[0]
    for container in (*pod["containers"], *pod["initContainers"]):
        if style != "none":
            container["resources"] = _resources(random, complete=style == "all")
    if minor >= 34 and style == "none" and random.random() < 0.5:
        pod["resources"] = {"requests": {"cpu": "750m"}, "limits": {"cpu": "2", "memory": "1Gi"}}
    pod.update(maybe(random, 0.4, priorityClassName=random.choice(PRIORITIES)),
               **maybe(random, 0.2, runtimeClassName="sandboxed"))
    if "restartPolicy" in pod:  # Other workloads may not have a deadline.
        pod.update(maybe(random, 0.4, activeDeadlineSeconds=86400))
    if random.random() < 0.15:
        reach: tuple[Json, ...] = ({}, {"namespaces": ["default"]}, {"namespaceSelector": {}})
        term = {"topologyKey": "rack", "labelSelector": {}, **random.choice(reach)}
        terms = random.choice((
            {"requiredDuringSchedulingIgnoredDuringExecution": [term]},
            {"preferredDuringSchedulingIgnoredDuringExecution": [
                {"weight": 1, "podAffinityTerm": term}]}))
        pod.setdefault("affinity", {})[random.choice(("podAffinity", "podAntiAffinity"))] = terms


def draw_quota(random: Random, name: str, minor: int) -> Story:
    """It comes late, so it may find more in use than it allows, and refuses only later pods."""
    scoping, keys = _scoping(random, minor)
    hard = {key: _ample(random, key)
            for key in random.sample(keys, random.randint(1, min(len(keys), 14)))}
    if "pods" in keys and random.random() < 0.08:
        hard["pods"] = str(random.randint(0, 3))
    quota = {"kind": "ResourceQuota", "metadata": {"name": name}, "spec": {"hard": hard, **scoping}}
    return Story(later=(Step("create", quota),))


def _ample(random: Random, key: str) -> str:
    # The API server takes a key with a slash for a count, and refuses a count above 2^63 / 1000.
    in_bytes = key.endswith(("memory", "storage", "2Mi")) and "/" not in key
    return random.choice(("1Ei", "2e18") if in_bytes else ("9P", "9e15", "7Pi"))


def _resources(random: Random, complete: bool) -> Json:
    requests, limits = {}, {}
    for name, amounts in AMOUNTS.items():
        if name == "cpu" or random.random() < (1 if complete and name == "memory" else 0.3):
            requests[name] = amount = random.choice(amounts)
            if complete or name not in AMPLE or random.random() < 0.5:
                limits[name] = random.choice((amount, *AMPLE.get(name, ())))
    return {"requests": requests, "limits": limits}


def _scoping(random: Random, minor: int) -> tuple[Json, tuple[str, ...]]:
    """The scopes of a quota, and the keys that it may then have."""
    if random.random() < 0.55:
        return {}, KEYS
    if minor >= 34 and random.random() < 0.1:
        return _selector([_requirement(random, "VolumeAttributesClass")]), CLAIM_KEYS
    groups = (("Terminating", "NotTerminating"), ("BestEffort", "NotBestEffort", "NotBestEffort"),
              ("PriorityClass",), ("CrossNamespacePodAffinity",))
    scopes = [random.choice(group) for group in random.sample(groups, random.choice((1, 1, 2)))]
    listed = [scope for scope in scopes if random.random() < 0.4]
    selected = [_requirement(random, scope) for scope in scopes if scope not in listed]
    keys = ("pods", "count/pods") if "BestEffort" in scopes else SCOPED_KEYS
    return {"scopes": listed, **(_selector(selected) if selected else {})}, keys


def _selector(requirements: list[Json]) -> Json:
    return {"scopeSelector": {"matchExpressions": requirements}}


def _requirement(random: Random, scope: str) -> Json:
    operators = ("Exists", "DoesNotExist", "In", "NotIn")
    operator = random.choice(operators) if scope.endswith("Class") else "Exists"
    values = random.sample(PRIORITIES, random.randint(1, 2)) if operator.endswith("In") else []
    return {"scopeName": scope, "operator": operator, "values": values}
