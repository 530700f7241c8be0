"""A small client for the lab's API servers. A request costs a hundredth of a kubectl run."""

from __future__ import annotations

import http.client
import json
import socket
import ssl
import threading
from typing import Any
from urllib.parse import urlencode

from . import sandbox
from .sandbox import DIR, LabError

NET = "10.77.0"
RBAC = "rbac.authorization.k8s.io"

Json = dict[str, Any]

NAMESPACED: dict[str, tuple[str, ...]] = {
    "v1": ("ConfigMap", "Endpoints", "Event", "PersistentVolumeClaim", "Pod",
           "ReplicationController", "ResourceQuota", "Secret", "Service", "ServiceAccount"),
    "apps/v1": ("ControllerRevision", "DaemonSet", "Deployment", "ReplicaSet", "StatefulSet"),
    "autoscaling/v2": ("HorizontalPodAutoscaler",),
    "batch/v1": ("CronJob", "Job"),
    "coordination.k8s.io/v1": ("Lease",),
    "discovery.k8s.io/v1": ("EndpointSlice",),
    "policy/v1": ("PodDisruptionBudget",),
    f"{RBAC}/v1": ("Role", "RoleBinding"),
}
CLUSTER_WIDE: dict[str, tuple[str, ...]] = {
    "v1": ("Namespace", "Node", "PersistentVolume"),
    "admissionregistration.k8s.io/v1": ("ValidatingWebhookConfiguration",),
    "apiregistration.k8s.io/v1": ("APIService",),
    "node.k8s.io/v1": ("RuntimeClass",),
    "scheduling.k8s.io/v1": ("PriorityClass",),
    "storage.k8s.io/v1": ("CSIDriver", "StorageClass", "VolumeAttachment"),
    f"{RBAC}/v1": ("ClusterRole", "ClusterRoleBinding"),
}
API_VERSIONS = {kind: version for scope in (NAMESPACED, CLUSTER_WIDE)
                for version, kinds in scope.items() for kind in kinds}


class ApiError(LabError):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


def plural(kind: str) -> str:
    return kind.lower() + "es" if kind.endswith("ss") else kind.lower().removesuffix("s") + "s"


def path_of(kind: str, name: str = "", namespace: str = "") -> str:
    version = API_VERSIONS[kind]
    parts = ["api" if version == "v1" else "apis", version,
             namespace and f"namespaces/{namespace}", plural(kind), name]
    return "/" + "/".join(filter(None, parts))


def path_to(item: Json) -> str:
    return path_of(item["kind"], item["metadata"]["name"], item["metadata"].get("namespace", ""))


class Api:
    """Speaks as the administrator, over one connection for each thread."""

    def __init__(self, host: str = f"{NET}.1", port: int = 6443, node: str | None = None) -> None:
        self._host, self._port, self._node = host, port, node
        self._thread = threading.local()

    def exchange(self, method: str, path: str, body: object = None,
                 content_type: str = "application/json") -> bytes:
        payload = None if body is None else json.dumps(body)
        headers = {"Content-Type": content_type, "User-Agent": "lab"}
        for may_be_stale in (hasattr(self._thread, "connection"), False):
            if not may_be_stale:
                self._thread.connection = self._connect()
            try:
                self._thread.connection.request(method, path, payload, headers)
                response = self._thread.connection.getresponse()
                answer: bytes = response.read()
                break
            except (OSError, http.client.HTTPException):
                self._thread.connection.close()
                if not may_be_stale:
                    raise
        if response.status >= 300:
            raise ApiError(response.status, f"{method} {path}: {answer.decode()[:600]}")
        return answer

    def request(self, method: str, path: str, body: object = None,
                content_type: str = "application/json") -> Json:
        answer: Json = json.loads(self.exchange(method, path, body, content_type))
        return answer

    def is_ready(self) -> bool:
        try:
            return bool(self.exchange("GET", "/readyz"))
        except (OSError, ApiError):
            return False

    def get(self, kind: str, name: str, namespace: str = "") -> Json:
        return self.request("GET", path_of(kind, name, namespace))

    def find(self, kind: str, name: str, namespace: str = "") -> Json | None:
        try:
            return self.get(kind, name, namespace)
        except ApiError as error:
            if error.status == 404:
                return None
            raise

    def items(self, kind: str, namespace: str = "", selector: str = "",
              fields: str = "") -> list[Json]:
        """Lists objects, each with its kind and apiVersion as kubectl prints them."""
        query = urlencode({"labelSelector": selector, "fieldSelector": fields})
        path = f"{path_of(kind, '', namespace)}?{query}"
        return [{"apiVersion": API_VERSIONS[kind], "kind": kind, **item}
                for item in self.request("GET", path)["items"]]

    def create(self, item: Json) -> Json:
        path = path_of(item["kind"], "", item["metadata"].get("namespace", ""))
        return self.request("POST", path, {"apiVersion": API_VERSIONS[item["kind"]], **item})

    def apply(self, item: Json) -> Json:
        return self.request("PATCH", f"{path_to(item)}?fieldManager=lab&force=true",
                            {"apiVersion": API_VERSIONS[item["kind"]], **item},
                            "application/apply-patch+yaml")

    def patch(self, item: Json, change: Json, subresource: str = "") -> Json:
        """Sends a JSON merge patch."""
        return self.request("PATCH", f"{path_to(item)}/{subresource}".rstrip("/"), change,
                            "application/merge-patch+json")

    def delete(self, kind: str, name: str = "", namespace: str = "", **options: object) -> None:
        """Deletes one object, or with no name all of the kind. What is already gone is no error."""
        try:
            self.exchange("DELETE", path_of(kind, name, namespace), options or None)
        except ApiError as error:
            if error.status != 404:
                raise

    def _connect(self) -> http.client.HTTPConnection:
        pki = sandbox.from_outside(DIR / "pki")
        tls = ssl.create_default_context(cafile=pki / "ca.crt")
        tls.load_cert_chain(pki / "admin.crt", pki / "admin.key")
        return connect(self._host, self._port, self._node, tls)


def connect(host: str, port: int, node: str | None = None, tls: ssl.SSLContext | None = None,
            timeout: float = 60) -> http.client.HTTPConnection:
    """An HTTP connection to an address as the lab, or one of its nodes, sees it."""
    with sandbox.open_socket(node) as plain:
        plain.settimeout(timeout)
        plain.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        plain.connect((host, port))
        connection = http.client.HTTPConnection(host, port)
        connection.sock = tls.wrap_socket(plain, server_hostname=host) if tls else plain.dup()
    connection.auto_open = 0  # A reconnection would be made outside the lab.
    return connection
