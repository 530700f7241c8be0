"""Nodes and workloads, as the API serves them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from .plan import BORN, DAY, Node, Object, Workload, new_uid, rng, stamp, suffix


API = {
    "Node": "v1",
    "Pod": "v1",
    "Service": "v1",
    "Endpoints": "v1",
    "EndpointSlice": "discovery.k8s.io/v1",
    "PodDisruptionBudget": "policy/v1",
    "Namespace": "v1",
    "ResourceQuota": "v1",
    "PersistentVolume": "v1",
    "PersistentVolumeClaim": "v1",
    "VolumeAttachment": "storage.k8s.io/v1",
    "CronJob": "batch/v1",
    "Job": "batch/v1",
    "CloneSet": "apps.kruise.io/v1beta1",
}
DRIVER = "disk.csi.invalid"


def resource(
    kind: str, name: str, namespace: str, uid: str, created: int, body: Object, **metadata: Any
) -> Object:
    identity = {
        "name": name,
        "uid": uid,
        "creationTimestamp": stamp(created),
        "resourceVersion": version(),
    }
    scope = {"namespace": namespace} if namespace else {}
    return {
        "apiVersion": API.get(kind, "apps/v1"),
        "kind": kind,
        "metadata": identity | scope | metadata,
        **body,
    }


def version() -> str:
    return str(rng.randrange(10**7, 10**8))


def owned_by(kind: str, name: str, uid: str) -> list[Object]:
    return [
        {
            "apiVersion": API.get(kind, "apps/v1"),
            "kind": kind,
            "name": name,
            "uid": uid,
            "controller": True,
            "blockOwnerDeletion": True,
        }
    ]


def nonzero(**counts: int) -> Object:
    return {name: count for name, count in counts.items() if count}


def node_object(node: Node) -> Object:
    room = {"cpu": "32", "ephemeral-storage": "264212084Ki", "memory": "131900160Ki", "pods": "110"}
    conditions = [
        {
            "type": kind,
            "status": str(kind == "Ready"),
            "reason": f"Kubelet{reason}",
            "message": f"kubelet {text}",
            "lastHeartbeatTime": stamp(BORN + 21 * DAY),
            "lastTransitionTime": stamp(BORN),
        }
        for kind, reason, text in [
            ("MemoryPressure", "HasSufficientMemory", "has sufficient memory available"),
            ("DiskPressure", "HasNoDiskPressure", "has no disk pressure"),
            ("PIDPressure", "HasSufficientPID", "has sufficient PID available"),
            ("Ready", "Ready", "is posting ready status"),
        ]
    ]
    info = {
        "architecture": "amd64",
        "bootID": new_uid(),
        "containerRuntimeVersion": "containerd://1.7.27",
        "kernelVersion": "6.1.0-37-amd64",
        "kubeProxyVersion": "",
        "kubeletVersion": "v1.34.3",
        "machineID": f"{rng.getrandbits(128):032x}",
        "operatingSystem": "linux",
        "osImage": "Debian GNU/Linux 12 (bookworm)",
        "systemUUID": new_uid(),
    }
    status = {
        "addresses": [
            {"address": node.ip, "type": "InternalIP"},
            {"address": node.name, "type": "Hostname"},
        ],
        "allocatable": room,
        "capacity": room,
        "conditions": conditions,
        "nodeInfo": info,
        "daemonEndpoints": {"kubeletEndpoint": {"Port": 10250}},
    }
    if volumes := [f"kubernetes.io/csi/{DRIVER}^{volume}" for volume in node.volumes]:
        status |= {"volumesAttached": [{"devicePath": "", "name": name} for name in volumes],
                   "volumesInUse": volumes}
    spec = {"podCIDR": f"{node.subnet}.0/24", "podCIDRs": [f"{node.subnet}.0/24"]}
    return resource(
        "Node",
        node.name,
        "",
        new_uid(),
        BORN,
        {"spec": spec, "status": status},
        annotations={"volumes.kubernetes.io/controller-managed-attach-detach": "true"},
        labels={
            "kubernetes.io/arch": "amd64",
            "kubernetes.io/hostname": node.name,
            "kubernetes.io/os": "linux",
            "topology.kubernetes.io/zone": node.zone,
        },
    )


def template(w: Workload, labels: Object, release: int = 2) -> Object:
    probe = {
        "httpGet": {"path": "/ready", "port": 8080, "scheme": "HTTP"},
        "failureThreshold": 3,
        "periodSeconds": 10,
        "successThreshold": 1,
        "timeoutSeconds": 1,
    }
    containers: list[Object] = [
        {
            "name": name,
            "image": f"registry.invalid/{w.name}/{name}:v{release}",
            "imagePullPolicy": "IfNotPresent",
            "resources": {"requests": {"cpu": "50m", "memory": "64Mi"}},
            "terminationMessagePath": "/dev/termination-log",
            "terminationMessagePolicy": "File",
        }
        for name in ("main", "proxy", "shipper")[: w.containers]
    ]
    containers[0] |= {
        "env": [{"name": "LOG_LEVEL", "value": "info"}, {"name": "WORKERS", "value": "4"}],
        "ports": [{"containerPort": 8080, "name": "http", "protocol": "TCP"}],
        "readinessProbe": probe,
        "resources": {"requests": {"cpu": "250m", "memory": "512Mi"}},
        "volumeMounts": [{"mountPath": "/etc/app", "name": "config"}],
    }
    return {
        "metadata": {"labels": w.labels | labels},
        "spec": {
            "containers": containers,
            "dnsPolicy": "ClusterFirst",
            "restartPolicy": "Never" if w.kind == "CronJob" else "Always",
            "schedulerName": "default-scheduler",
            "securityContext": {},
            "terminationGracePeriodSeconds": 30,
            "volumes": [{"configMap": {"defaultMode": 420, "name": w.name}, "name": "config"}],
        },
    }


def workload_object(w: Workload) -> Object:
    size, generation, annotations = len(w.pods), 1, {}
    spec = {
        "revisionHistoryLimit": 10,
        "selector": {"matchLabels": w.labels},
        "template": template(w, {}),
    }
    if w.kind == "Deployment":
        generation, annotations = 2, {"annotations": {"deployment.kubernetes.io/revision": "2"}}
        spec |= {
            "replicas": size,
            "progressDeadlineSeconds": 600,
            "strategy": {
                "type": "RollingUpdate",
                "rollingUpdate": {"maxSurge": "25%", "maxUnavailable": "25%"},
            },
        }
        enough = w.ready >= size - size // 4
        verb = "has" if enough else "does not have"
        since = stamp(BORN + 60 if enough else w.started + 3600)
        status = nonzero(
            replicas=size,
            updatedReplicas=size,
            readyReplicas=w.ready,
            availableReplicas=w.ready,
            unavailableReplicas=size - w.ready,
        )
        status["conditions"] = [
            {
                "type": "Available",
                "status": str(enough),
                "lastTransitionTime": since,
                "lastUpdateTime": since,
                "reason": "MinimumReplicasAvailable" if enough else "MinimumReplicasUnavailable",
                "message": f"Deployment {verb} minimum availability.",
            },
            {
                "type": "Progressing",
                "status": "True",
                "lastTransitionTime": stamp(BORN),
                "lastUpdateTime": stamp(w.started + 10),
                "reason": "NewReplicaSetAvailable",
                "message": f'ReplicaSet "{w.revision}" has successfully progressed.',
            },
        ]
    elif w.kind == "CloneSet":
        spec |= {"replicas": size, "updateStrategy": {"type": "RollingUpdate"}}
        status = {
            "replicas": size,
            "updatedReplicas": size,
            "expectedUpdatedReplicas": size,
            "readyReplicas": w.ready,
            "availableReplicas": w.ready,
            "currentRevision": w.revision,
            "updateRevision": w.revision,
        }
    elif w.kind == "DaemonSet":
        annotations = {"annotations": {"deprecated.daemonset.template.generation": "1"}}
        spec |= {
            "updateStrategy": {
                "type": "RollingUpdate",
                "rollingUpdate": {"maxSurge": 0, "maxUnavailable": 1},
            }
        }
        status = {
            "currentNumberScheduled": size,
            "desiredNumberScheduled": size,
            "updatedNumberScheduled": size,
            "numberMisscheduled": 0,
            "numberReady": w.ready,
            **nonzero(numberAvailable=w.ready, numberUnavailable=size - w.ready),
        }
    else:
        spec |= {
            "replicas": size,
            "serviceName": w.name,
            "podManagementPolicy": "OrderedReady",
            "persistentVolumeClaimRetentionPolicy": {
                "whenDeleted": "Retain",
                "whenScaled": "Retain",
            },
            "updateStrategy": {"type": "RollingUpdate", "rollingUpdate": {"partition": 0}},
        }
        status = {
            "replicas": size,
            "currentReplicas": size,
            "updatedReplicas": size,
            "availableReplicas": w.ready,
            "collisionCount": 0,
            "currentRevision": w.revision,
            "updateRevision": w.revision,
            **nonzero(readyReplicas=w.ready),
        }
    return resource(
        w.kind,
        w.name,
        w.namespace,
        w.uid,
        BORN if w.kind == "Deployment" else w.started,
        {"spec": spec, "status": status | {"observedGeneration": generation}},
        generation=generation,
        labels=w.labels,
        **annotations,
    )


def replica_sets(w: Workload) -> Iterator[Object]:
    wanted = len(w.pods)
    for release, digest, uid, created, size, ready in [
        (1, suffix(10, "456789bcdf"), new_uid(), BORN, 0, 0),
        (2, w.hash, w.revision_uid, w.started, wanted, w.ready),
    ]:
        labels = w.labels | {"pod-template-hash": digest}
        notes = {
            "desired-replicas": wanted,
            "max-replicas": wanted + (wanted + 3) // 4,
            "revision": release,
        }
        spec = {
            "replicas": size,
            "selector": {"matchLabels": labels},
            "template": template(w, labels, release),
        }
        status = {
            "observedGeneration": 2,
            "replicas": size,
            **nonzero(fullyLabeledReplicas=size, readyReplicas=ready, availableReplicas=ready),
        }
        yield resource(
            "ReplicaSet",
            f"{w.name}-{digest}",
            w.namespace,
            uid,
            created,
            {"spec": spec, "status": status},
            annotations={
                f"deployment.kubernetes.io/{key}": str(value) for key, value in notes.items()
            },
            generation=2,
            labels=labels,
            ownerReferences=owned_by(w.kind, w.name, w.uid),
        )


def controller_revision(w: Workload) -> Object:
    label = "controller-revision-hash" if w.kind == "DaemonSet" else "controller.kubernetes.io/hash"
    notes = (
        {"annotations": {"deprecated.daemonset.template.generation": "1"}}
        if w.kind == "DaemonSet"
        else {}
    )
    body = {"data": {"spec": {"template": {"$patch": "replace", **template(w, {})}}}, "revision": 1}
    return resource(
        "ControllerRevision",
        w.revision,
        w.namespace,
        w.revision_uid,
        w.started,
        body,
        labels=w.labels | {label: w.hash},
        ownerReferences=owned_by(w.kind, w.name, w.uid),
        **notes,
    )


def budget(w: Workload) -> Object:
    healthy, needed = sum(pod.ready for pod in w.pods), len(w.pods) // 2
    allowed = {
        "type": "DisruptionAllowed",
        "status": "True",
        "reason": "SufficientPods",
        "observedGeneration": 1,
        "lastTransitionTime": stamp(w.started + 10),
    }
    status = {
        "conditions": [allowed],
        "currentHealthy": healthy,
        "desiredHealthy": needed,
        "disruptionsAllowed": healthy - needed,
        "expectedPods": len(w.pods),
        "observedGeneration": 1,
    }
    spec = {"minAvailable": needed, "selector": {"matchLabels": w.labels}}
    return resource(
        "PodDisruptionBudget",
        w.name,
        w.namespace,
        new_uid(),
        BORN,
        {"spec": spec, "status": status},
        generation=1,
    )
