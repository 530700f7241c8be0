"""Pods, of 11 KB each as kubectl prints them."""

from __future__ import annotations

import functools
from collections.abc import Iterator

from .objects import owned_by, resource, template, version
from .plan import Object, Workload, rng, stamp, suffix
from .render import Blank, Render


def pod_form(w: Workload, ready: bool) -> Object:
    name, node, token = Blank("name"), Blank("node"), Blank("token")
    spec = template(w, {})["spec"]
    owner = (w.kind, w.name, w.uid)
    tolerated = [
        {"effect": "NoExecute", "key": f"node.kubernetes.io/{taint}", "operator": "Exists"}
        | ({} if w.kind == "DaemonSet" else {"tolerationSeconds": 300})
        for taint in ("not-ready", "unreachable")
    ]
    if w.kind == "Deployment":
        owner, labels = ("ReplicaSet", w.revision, w.revision_uid), {"pod-template-hash": w.hash}
    elif w.kind == "DaemonSet":
        labels = {"controller-revision-hash": w.hash, "pod-template-generation": "1"}
        tolerated += [
            {"effect": "NoSchedule", "key": f"node.kubernetes.io/{taint}", "operator": "Exists"}
            for taint in ("disk-pressure", "memory-pressure", "pid-pressure", "unschedulable")
        ]
        spec["affinity"] = {
            "nodeAffinity": {
                "requiredDuringSchedulingIgnoredDuringExecution": {
                    "nodeSelectorTerms": [
                        {
                            "matchFields": [
                                {"key": "metadata.name", "operator": "In", "values": [node]}
                            ]
                        }
                    ]
                }
            }
        }
    else:
        labels = {
            "apps.kubernetes.io/pod-index": Blank("index"),
            "controller-revision-hash": w.revision,
            "statefulset.kubernetes.io/pod-name": name,
        }
        spec |= {"hostname": name, "subdomain": w.name}
    spec |= {
        "enableServiceLinks": True,
        "nodeName": node,
        "preemptionPolicy": "PreemptLowerPriority",
        "priority": 0,
        "serviceAccount": "default",
        "serviceAccountName": "default",
        "tolerations": tolerated,
    }
    spec["volumes"].append(
        {
            "name": token,
            "projected": {
                "defaultMode": 420,
                "sources": [
                    {"serviceAccountToken": {"expirationSeconds": 3607, "path": "token"}},
                    {
                        "configMap": {
                            "items": [{"key": "ca.crt", "path": "ca.crt"}],
                            "name": "kube-root-ca.crt",
                        }
                    },
                    {
                        "downwardAPI": {
                            "items": [
                                {
                                    "fieldRef": {
                                        "apiVersion": "v1",
                                        "fieldPath": "metadata.namespace",
                                    },
                                    "path": "namespace",
                                }
                            ]
                        }
                    },
                ],
            },
        }
    )
    mount = {
        "mountPath": "/var/run/secrets/kubernetes.io/serviceaccount",
        "name": token,
        "readOnly": True,
    }
    containers = []
    for number, c in enumerate(spec["containers"]):
        mounts = c.get("volumeMounts", [])
        c["volumeMounts"] = [*mounts, mount]
        containers.append(
            {
                "name": c["name"],
                "containerID": Blank(f"id{number}"),
                "image": c["image"],
                "imageID": f"sha256:{(w.uid + w.revision_uid).replace('-', '')[:63]}{number}",
                "ready": ready or number > 0,
                "started": True,
                "restartCount": 0,
                "lastState": {},
                "state": {"running": {"startedAt": stamp(w.started + 2)}},
                "resources": c["resources"],
                "volumeMounts": [*mounts, mount | {"recursiveReadOnly": "Disabled"}],
            }
            | ({"allocatedResources": c["resources"]["requests"]} if c["resources"] else {})
        )
    failing = (
        {}
        if ready
        else {
            "status": "False",
            "lastTransitionTime": stamp(w.started + 3600),
            "reason": "ContainersNotReady",
            "message": "containers with unready status: [main]",
        }
    )
    conditions = [
        {
            "type": kind,
            "status": "True",
            "lastProbeTime": None,
            "observedGeneration": 1,
            "lastTransitionTime": stamp(w.started + delay),
        }
        | (failing if kind.endswith("Ready") else {})
        for kind, delay in [
            ("PodReadyToStartContainers", 2),
            ("Initialized", 0),
            ("Ready", 10),
            ("ContainersReady", 10),
            ("PodScheduled", 0),
        ]
    ]
    if w.stuck:
        conditions[2] |= {"status": "False", "lastTransitionTime": stamp(w.started + 3600)}
    status = {
        "conditions": conditions,
        "containerStatuses": containers,
        "observedGeneration": 1,
        "phase": "Running",
        "hostIP": Blank("host"),
        "hostIPs": [{"ip": Blank("host")}],
        "podIP": Blank("ip"),
        "podIPs": [{"ip": Blank("ip")}],
        "qosClass": "Burstable",
        "startTime": stamp(w.started),
    }
    return resource(
        "Pod",
        name,
        w.namespace,
        Blank("uid"),
        w.started,
        {"spec": spec, "status": status},
        generateName=f"{owner[1]}-",
        generation=1,
        labels=w.labels | labels,
        ownerReferences=owned_by(*owner),
        resourceVersion=Blank("version"),
    )


def rendered_pods(w: Workload, render: Render) -> Iterator[str]:
    """Rendering dominates the run time, so a workload's pods are one form, filled in."""
    form = functools.cache(lambda ready: render(pod_form(w, ready)))
    for pod in w.pods:
        values = {
            "name": pod.name,
            "uid": pod.uid,
            "node": pod.node.name,
            "host": pod.node.ip,
            "ip": pod.ip,
            "index": pod.name.rpartition("-")[2],
            "token": f"kube-api-access-{suffix()}",
            "version": version(),
            **{
                f"id{number}": f"containerd://{rng.getrandbits(256):064x}"
                for number in range(w.containers)
            },
        }
        yield form(pod.ready) % {key: render(value) for key, value in values.items()}
