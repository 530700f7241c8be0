"""The claim of a StatefulSet's pod, its volume, and the volume's attachment."""

from __future__ import annotations

import hashlib

from .objects import DRIVER, resource
from .plan import Object, Pod, Workload, new_uid, stamp

SIZE = {"storage": "20Gi"}
MODES = {"accessModes": ["ReadWriteOnce"], "storageClassName": "disk", "volumeMode": "Filesystem"}


def claim_uid(pod: Pod) -> str:
    return pod.uid[:-12] + pod.uid[:-13:-1]


def claim(w: Workload, pod: Pod) -> Object:
    spec = MODES | {"resources": {"requests": SIZE}, "volumeName": pod.volume}
    status = {"accessModes": MODES["accessModes"], "capacity": SIZE, "phase": "Bound"}
    return resource("PersistentVolumeClaim", f"data-{pod.name}", w.namespace, claim_uid(pod),
                    w.started, {"spec": spec, "status": status}, labels=w.labels,
                    annotations={"pv.kubernetes.io/bind-completed": "yes"},
                    finalizers=["kubernetes.io/pvc-protection"])


def volume(w: Workload, pod: Pod) -> Object:
    spec = MODES | {
        "capacity": SIZE,
        "claimRef": {"apiVersion": "v1", "kind": "PersistentVolumeClaim",
                     "name": f"data-{pod.name}", "namespace": w.namespace, "uid": claim_uid(pod)},
        "csi": {"driver": DRIVER, "fsType": "ext4", "volumeHandle": pod.volume},
        "persistentVolumeReclaimPolicy": "Delete",
    }
    status = {"lastPhaseTransitionTime": stamp(w.started), "phase": "Bound"}
    return resource("PersistentVolume", pod.volume, "", new_uid(), w.started,
                    {"spec": spec, "status": status}, finalizers=["kubernetes.io/pv-protection"])


def attachment(w: Workload, pod: Pod) -> Object:
    digest = hashlib.sha256(f"{pod.volume}{DRIVER}{pod.node.name}".encode()).hexdigest()
    spec = {"attacher": DRIVER, "nodeName": pod.node.name,
            "source": {"persistentVolumeName": pod.volume}}
    return resource("VolumeAttachment", f"csi-{digest}", "", new_uid(), w.started,
                    {"spec": spec, "status": {"attached": True}})
