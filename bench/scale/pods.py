"""Pods, of 11 KB each as kubectl prints them."""

from __future__ import annotations

import functools
from collections.abc import Iterator

from .batch import job_labels
from .objects import owned_by, resource, template, version
from .plan import Object, Workload, rng, stamp, suffix
from .render import Blank, Render


# Each pod's own times, as seconds after it was made.
TIMES = {"made": 0, "started": 2, "ready": 10, "ended": 40, "failed": 3600}


def state_of_main(image: str, trouble: str) -> Object:
    """How its first container's status differs from that of one that runs and is ready."""
    down = {"ready": False, "started": False}
    if trouble == "pull":
        waiting = {"reason": "ImagePullBackOff", "message": f"Back-off pulling image {image}"}
        return down | {"state": {"waiting": waiting}}
    if trouble == "crash":
        waiting = {"reason": "CrashLoopBackOff", "message": "back-off 5m0s restarting container"}
        return down | {"state": {"waiting": waiting}, "restartCount": 9,
                       "lastState": exited(1, "Error", "failed")}
    return {"ready": False} if trouble else {}


def exited(code: int, reason: str, when: str) -> Object:
    return {"terminated": {"exitCode": code, "reason": reason, "startedAt": Blank("started"),
                           "finishedAt": Blank(when)}}


def pod_form(w: Workload, trouble: str) -> Object:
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
    elif w.kind == "CronJob":
        owner, labels = ("Job", w.revision, w.revision_uid), job_labels(w)
    elif w.kind == "CloneSet":
        labels = {"controller-revision-hash": w.revision, "pod-template-hash": w.hash}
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
        claim = {"claimName": Blank("claim")}
        spec["volumes"].append({"name": "data", "persistentVolumeClaim": claim})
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
                "ready": True,
                "started": True,
                "restartCount": 0,
                "lastState": {},
                "state": {"running": {"startedAt": Blank("started")}},
                "resources": c["resources"],
                "volumeMounts": [*mounts, mount | {"recursiveReadOnly": "Disabled"}],
            }
            | {"allocatedResources": c["resources"]["requests"]}
        )
    containers[0] |= state_of_main(containers[0]["image"], trouble)
    phase, unready = "Pending" if trouble == "pull" else "Running", {}
    if trouble:
        unready = {"status": "False", "lastTransitionTime": Blank("failed"),
                   "reason": "ContainersNotReady",
                   "message": "containers with unready status: [main]"}
    if w.kind == "CronJob":
        phase = "Succeeded"
        unready = {"status": "False", "lastTransitionTime": Blank("ended"),
                   "reason": "PodCompleted"}
        for c in containers:
            c |= {"ready": False, "started": False, "state": exited(0, "Completed", "ended")}
    conditions = [
        {
            "type": kind,
            "status": "True",
            "lastProbeTime": None,
            "observedGeneration": 1,
            "lastTransitionTime": Blank(when),
        }
        | (unready if kind.endswith("Ready") else {})
        for kind, when in [
            ("PodReadyToStartContainers", "started"),
            ("Initialized", "made"),
            ("Ready", "ready"),
            ("ContainersReady", "ready"),
            ("PodScheduled", "made"),
        ]
    ]
    if w.stuck:
        conditions[2] |= {"status": "False", "lastTransitionTime": Blank("failed")}
    status = {
        "conditions": conditions,
        "containerStatuses": containers,
        "observedGeneration": 1,
        "phase": phase,
        "hostIP": Blank("host"),
        "hostIPs": [{"ip": Blank("host")}],
        "podIP": Blank("ip"),
        "podIPs": [{"ip": Blank("ip")}],
        "qosClass": "Burstable",
        "startTime": Blank("made"),
    }
    return resource(
        "Pod",
        name,
        w.namespace,
        Blank("uid"),
        w.started,
        {"spec": spec, "status": status},
        creationTimestamp=Blank("made"),
        generateName=f"{owner[1]}-",
        generation=1,
        labels=w.labels | labels,
        ownerReferences=owned_by(*owner),
        resourceVersion=Blank("version"),
    )


def rendered_pods(w: Workload, render: Render) -> Iterator[str]:
    """Rendering dominates the run time, so a workload's pods are one form, filled in."""
    form = functools.cache(lambda trouble: render(pod_form(w, trouble)))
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
            "claim": f"data-{pod.name}",
            **{when: stamp(pod.started + delay) for when, delay in TIMES.items()},
            **{
                f"id{number}": f"containerd://{rng.getrandbits(256):064x}"
                for number in range(w.containers)
            },
        }
        yield form(pod.trouble) % {key: render(value) for key, value in values.items()}
