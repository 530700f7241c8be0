"""Services and their endpoints."""

from __future__ import annotations

from collections.abc import Iterator

from .objects import owned_by, resource
from .plan import BORN, Object, Pod, Workload, new_uid, suffix


HTTP = [{"name": "http", "port": 8080, "protocol": "TCP"}]
MOST_ADDRESSES = 1000


def service(w: Workload, number: int) -> Object:
    ip = "None" if w.kind == "StatefulSet" else f"10.96.{number // 250 + 1}.{number % 250 + 1}"
    spec = {
        "clusterIP": ip,
        "clusterIPs": [ip],
        "internalTrafficPolicy": "Cluster",
        "ipFamilies": ["IPv4"],
        "ipFamilyPolicy": "SingleStack",
        "selector": w.labels,
        "sessionAffinity": "None",
        "type": "ClusterIP",
        "ports": [{"name": "http", "port": 80, "protocol": "TCP", "targetPort": "http"}],
    }
    return resource(
        "Service",
        w.name,
        w.namespace,
        w.service_uid,
        BORN,
        {"spec": spec, "status": {"loadBalancer": {}}},
        labels=w.labels,
    )


def backend(w: Workload, pod: Pod) -> Object:
    target = {"kind": "Pod", "name": pod.name, "namespace": w.namespace, "uid": pod.uid}
    return {"nodeName": pod.node.name, "targetRef": target} | (
        {"hostname": pod.name} if w.kind == "StatefulSet" else {}
    )


def backend_labels(w: Workload) -> Object:
    return w.labels | ({"service.kubernetes.io/headless": ""} if w.kind == "StatefulSet" else {})


def endpoints(w: Workload) -> Object:
    subset: Object = {"ports": HTTP}
    kept = sorted(w.pods, key=lambda pod: not pod.ready)[:MOST_ADDRESSES]
    truncated = {"annotations": {"endpoints.kubernetes.io/over-capacity": "truncated"}}
    for pod in sorted(kept, key=lambda pod: pod.ip):  # As text, like the controller.
        subset.setdefault("addresses" if pod.ready else "notReadyAddresses", []).append(
            backend(w, pod) | {"ip": pod.ip}
        )
    return resource(
        "Endpoints",
        w.name,
        w.namespace,
        new_uid(),
        BORN,
        {"subsets": [subset]},
        labels=backend_labels(w) | {"endpoints.kubernetes.io/managed-by": "endpoint-controller"},
        **(truncated if len(kept) < len(w.pods) else {}),
    )


def endpoint_slices(w: Workload) -> Iterator[Object]:
    labels = backend_labels(w) | {
        "endpointslice.kubernetes.io/managed-by": "endpointslice-controller.k8s.io",
        "kubernetes.io/service-name": w.name,
    }
    for start in range(0, len(w.pods), 100):
        entries = [
            backend(w, pod)
            | {
                "addresses": [pod.ip],
                "zone": pod.node.zone,
                "conditions": {"ready": pod.ready, "serving": pod.ready, "terminating": False},
            }
            for pod in w.pods[start:start + 100]
        ]
        yield resource(
            "EndpointSlice",
            f"{w.name}-{suffix()}",
            w.namespace,
            new_uid(),
            BORN,
            {"addressType": "IPv4", "endpoints": entries, "ports": HTTP},
            generateName=f"{w.name}-",
            generation=2,
            labels=labels,
            ownerReferences=owned_by("Service", w.name, w.service_uid),
        )
