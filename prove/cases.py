"""Draws random cases. A case is what one namespace is to hold, and what becomes of its pods."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from random import Random
from typing import TypeVar

from k8slab.api import Json
from k8slab.image import IMAGE

from .nodes import draw_placement, draw_spare_node
from .pods import Fate
from .quotas import add_demands, draw_quota
from .schedules import draw_timing
from .stories import CASE, Step, Story, maybe
from .volumes import draw_claim, draw_volume

T = TypeVar("T")

KINDS = ("Deployment", "Deployment", "Deployment", "StatefulSet", "StatefulSet", "DaemonSet",
         "DaemonSet", "Job", "Job", "Job", "ReplicaSet", "ReplicationController", "Pod")
SCALABLE = ("Deployment", "StatefulSet", "ReplicaSet", "ReplicationController")
NEW_TEMPLATE: Json = {"template": {"metadata": {"annotations": {"release": "2"}}}}
PORTS: tuple[Json, ...] = (
    {"name": "plain", "port": 80, "targetPort": 8080},
    {"name": "named", "port": 81, "targetPort": "http"},
    {"name": "sidecar", "port": 82, "targetPort": "proxy"},
    {"name": "udp", "port": 83, "targetPort": "http", "protocol": "UDP"},
    {"name": "unresolved", "port": 84, "targetPort": "nowhere"})


@dataclass(frozen=True)
class Workload:
    manifest: Json
    fates: tuple[Fate, ...]  # Of its pods, in order of creation. Later ones turn ready.
    change: Json | None = None  # A patch of its spec, once the first pods have settled.
    autoscaled: bool = False
    status: Json | None = None  # To begin with.


@dataclass(frozen=True)
class Case:
    workloads: tuple[Workload, ...]
    others: tuple[Json, ...]  # Services, Endpoints and PodDisruptionBudgets.
    stories: tuple[Story, ...]  # Of volumes, a spare node, an APIService and quotas.


def draw_case(random: Random, minor: int) -> Case:
    names = ["a", "b"][:random.choice((1, 1, 1, 2))]
    workloads = [_workload(random, random.choice(KINDS), name, minor) for name in names]
    if random.random() < 0.5:
        workloads.append(_workload(random, "CronJob", "timed", minor))
    others = [item for number in range(random.randint(1, 3))
              for item in _service(random, f"service-{number}", names)]
    others += [_budget(random, f"budget-{n}", names) for n in range(random.choice((0, 1, 1, 2)))]
    stories = [draw_volume(random, f"data-{n}", minor) for n in range(random.choice((0, 1, 1, 2)))]
    if random.random() < 0.2:
        stories.append(draw_spare_node(random))
    if random.random() < 0.1:
        stories.append(_api_service(random, others))
    stories += [draw_quota(random, f"quota-{n}", minor) for n in range(random.choice((0, 1, 2, 2)))]
    return Case(tuple(workloads), tuple(others), tuple(stories))


def simpler(case: Case) -> Iterator[Case]:
    """Every case that is one step simpler, the longest steps first."""
    for workloads in _less_one(case.workloads):
        yield replace(case, workloads=workloads)
    if len(case.others) > 1:
        yield replace(case, others=())
        yield from (replace(case, others=(other,)) for other in case.others)
    for others in _less_one(case.others):
        yield replace(case, others=others)
    if len(case.stories) > 1:
        yield from (replace(case, stories=(story,)) for story in case.stories)
    for stories in _less_one(case.stories):
        yield replace(case, stories=stories)
    for index, workload in enumerate(case.workloads):
        for simple in _simpler_workloads(workload):
            before, after = case.workloads[:index], case.workloads[index + 1:]
            yield replace(case, workloads=(*before, simple, *after))


def _simpler_workloads(workload: Workload) -> Iterator[Workload]:
    if workload.change or workload.autoscaled:
        yield replace(workload, change=None, autoscaled=False)
    odd = sorted(set(workload.fates) - {Fate.READY}, key=lambda fate: fate.value)
    spec = workload.manifest["spec"]
    for size in {1, spec.get("replicas", 0) - 1}:
        if 0 < size < spec.get("replicas", 0):
            smaller = {**workload.manifest, "spec": {**spec, "replicas": size}}
            yield from (replace(workload, manifest=smaller, fates=(fate,)) for fate in odd)
            yield replace(workload, manifest=smaller)
    for fate in odd:
        yield replace(workload, fates=tuple(other for other in workload.fates if other != fate))


def _less_one(items: tuple[T, ...]) -> Iterator[tuple[T, ...]]:
    return (items[:index] + items[index + 1:] for index in range(len(items)))


def _template(random: Random, kind: str, name: str, minor: int) -> Json:
    port = {"name": "http", "containerPort": random.choice((8080, 9090))}
    init: list[Json] = [{"name": "setup", "image": IMAGE}] * (random.random() < 0.2)
    if minor >= 29 and random.random() < 0.2:
        init.append({"name": "sidecar", "image": IMAGE, "restartPolicy": "Always",
                     "ports": [{"name": "proxy", "containerPort": 15000}]})
    if init and random.random() < 0.4:  # After a sidecar, it runs beside it.
        init.append({"name": "migrate", "image": IMAGE})
    mounted = {"name": "data", "persistentVolumeClaim": {"claimName": "data-0"}}
    spec = {
        "containers": [{"name": "main", "image": IMAGE, "ports": [port],
                        "readinessProbe": {"tcpSocket": {"port": "http"}}}],
        "initContainers": init, "automountServiceAccountToken": False,
        # No kubelet ends a deleted pod here: it goes at once, or stays terminating.
        "terminationGracePeriodSeconds": random.choice((0, 3600)),
        **maybe(random, 0.15, readinessGates=[{"conditionType": "example.com/registered"}]),
        **maybe(random, 0.4, volumes=[mounted]),
        **(draw_placement(random) if kind == "DaemonSet" else {})}
    if kind in ("CronJob", "Job", "Pod"):
        spec["restartPolicy"] = random.choice(("Never", "Never", "OnFailure"))
    add_demands(random, spec, minor)
    return {"metadata": {"labels": {"app": name, "tier": "front", "part-of": "case"}}, "spec": spec}


def _workload(random: Random, kind: str, name: str, minor: int) -> Workload:
    template = _template(random, kind, name, minor)
    metadata, status = {"name": name}, None
    if kind == "Pod":
        spec, changes = template["spec"], list[Json]()
        metadata.update(template["metadata"])
    elif kind == "Job":
        spec, changes = _job(random, template)
    elif kind == "CronJob":
        spec, changes, status = draw_timing(random, minor)
        spec["jobTemplate"] = {"spec": {"template": template, "backoffLimit": 0}}
    else:
        spec, changes = _controller(random, kind, name, template)
        changes = [change for change in changes if not _panics(spec, change, minor)]
    healthy = random.choice((0.2, 0.6, 0.6 if kind.endswith("Job") else 1))
    odd = [*Fate, *[Fate.SUCCEEDED] * (10 if kind.endswith("Job") else 0)]
    fates = tuple(Fate.READY if random.random() < healthy else random.choice(odd) for _ in range(7))
    return Workload({"kind": kind, "metadata": metadata, "spec": spec}, fates,
                    random.choice(changes) if changes and random.random() < 0.6 else None,
                    autoscaled=kind in SCALABLE and random.random() < 0.25, status=status)


def _panics(spec: Json, change: Json, minor: int) -> bool:
    """An old controller manager crashes when an ordered scale-down waits for minReadySeconds."""
    ordered = spec.get("podManagementPolicy") == "OrderedReady"
    return bool(minor < 27 and ordered and spec["minReadySeconds"]
                and change.get("replicas", spec["replicas"]) < spec["replicas"])


def _controller(random: Random, kind: str, name: str, template: Json) -> tuple[Json, list[Json]]:
    labels = {"app": name}
    expression = {"key": "app", "operator": "In", "values": [name, "other"]}
    selector = random.choice(({"matchLabels": labels}, {"matchExpressions": [expression]}))
    spec: Json = {"selector": labels if kind == "ReplicationController" else selector,
                  "template": template, "minReadySeconds": random.choice((0, 0, 1, 3600))}
    changes: list[Json] = [NEW_TEMPLATE, NEW_TEMPLATE, {"minReadySeconds": 1}]
    if kind != "DaemonSet":
        spec["replicas"] = random.choice((0, 1, 2, 2, 3, 3, 4, 6))
        if kind == "ReplicaSet" and random.random() < 0.06:
            spec["replicas"] = 110  # More than one EndpointSlice holds.
        changes += [{"replicas": random.randint(0, 5)},
                    {**NEW_TEMPLATE, "replicas": random.randint(1, 5)}]
    surge, unavailable = random.choice(((1, 0), (0, 1), ("30%", 0), (0, "40%"), (0, "10%")))
    rolling = {"maxSurge": surge, "maxUnavailable": unavailable}
    if kind == "Deployment":
        spec["strategy"] = random.choice(({}, {"type": "Recreate"}, {"rollingUpdate": rolling}))
        hasty = not spec["minReadySeconds"] and random.random() < 0.5
        spec["progressDeadlineSeconds"] = 2 if hasty else 7200
        changes += [{**NEW_TEMPLATE, "paused": True}, {"paused": True, "replicas": 3}]
    elif kind == "DaemonSet":
        spec["updateStrategy"] = random.choice(({"type": "OnDelete"}, {"rollingUpdate": rolling}))
    elif kind == "StatefulSet":
        partitioned = {"rollingUpdate": {"partition": random.randint(1, 3)}}
        spec.update(serviceName="service-0",
                    podManagementPolicy=random.choice(("OrderedReady", "Parallel", "Parallel")),
                    updateStrategy=random.choice(({}, {}, {"type": "OnDelete"}, partitioned)))
        claim = draw_claim(random, "own")
        del claim["spec"]["selector"]
        claim["spec"]["storageClassName"] = "unprovided"
        spec.update(maybe(random, 0.2, volumeClaimTemplates=[claim]))
    return spec, changes


def _job(random: Random, template: Json) -> tuple[Json, list[Json]]:
    spec = {"template": template, "parallelism": random.randint(0, 4),
            "backoffLimit": random.choice((0, 6)), **maybe(random, 0.1, suspend=True)}
    if random.random() < 0.7:
        spec.update(completions=random.randint(1, 5),
                    **maybe(random, 0.4, completionMode="Indexed"))
    return spec, [{"suspend": not spec.get("suspend")}, {"parallelism": random.randint(0, 4)},
                  {"activeDeadlineSeconds": 1}]


def _labels(random: Random, names: list[str]) -> Json:
    app = {"app": random.choice(names)}
    return random.choice((app, app, app, {**app, "tier": "front"}, {"part-of": "case"},
                          {"app": "absent"}))


def _service(random: Random, name: str, names: list[str]) -> list[Json]:
    metadata = {"name": name}
    spec: Json = {"selector": _labels(random, names),
                  "ports": random.sample(PORTS, random.randint(1, 3)),
                  **maybe(random, 0.6, clusterIP="None"),
                  **maybe(random, 0.2, publishNotReadyAddresses=True)}
    service = {"kind": "Service", "metadata": metadata, "spec": spec}
    shape = random.random()
    if shape < 0.03:
        spec.update(type="ExternalName", externalName="example.invalid", clusterIP=None)
    elif shape < 0.1:
        spec.update(clusterIP="None", ports=[])
    elif shape > 0.9:
        spec.update(type=random.choice(("NodePort", "LoadBalancer")), clusterIP=None)
        if spec["type"] == "LoadBalancer":
            spec["allocateLoadBalancerNodePorts"] = random.random() < 0.5
            spec["ports"] = PORTS[:len(spec["ports"])]  # Before 1.24 they share one protocol.
    elif shape < 0.2:
        spec.update(selector=None, ports=[PORTS[0]])
        subset = {"addresses": [{"ip": f"192.0.2.{n + 1}"} for n in range(random.randint(1, 3))],
                  **maybe(random, 0.5, notReadyAddresses=[{"ip": "192.0.2.99"}]),
                  "ports": [{"name": "plain", "port": 8080}]}
        return [service, {"kind": "Endpoints", "metadata": metadata, "subsets": [subset]}]
    return [service]


def _api_service(random: Random, others: list[Json]) -> Story:
    """No server answers for it, so it is unavailable for one reason or another."""
    names = [item["metadata"]["name"] for item in others
             if item["kind"] == "Service" and "externalName" not in item["spec"]]
    service = {"namespace": CASE, "name": random.choice([*names, *names, "absent"]),
               "port": random.choice((80, 80, 81, 84))}
    spec = {"group": f"{CASE}.example.com", "version": "v1", "service": service,
            "groupPriorityMinimum": 100, "versionPriority": 1, "insecureSkipTLSVerify": True}
    return Story((Step("create", {"kind": "APIService", "spec": spec,
                                  "metadata": {"name": f"v1.{CASE}.example.com"}}),))


def _budget(random: Random, name: str, names: list[str]) -> Json:
    excluding = {"matchExpressions": [{"key": "tier", "operator": "NotIn", "values": ["back"]}]}
    selectors: list[Json | None] = [{}, None, excluding]
    selectors += [{"matchLabels": _labels(random, names)}] * 12
    bound = random.choice(("minAvailable", "maxUnavailable"))
    amount = random.choice((0, 1, 1, 2, 5, "0%", "34%", "50%", "100%"))
    spec = {"selector": random.choice(selectors), **maybe(random, 0.95, **{bound: amount})}
    return {"kind": "PodDisruptionBudget", "metadata": {"name": name}, "spec": spec}
