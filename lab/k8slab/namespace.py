"""A namespace of the lab, and small workloads to put in it."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from typing import Any

from . import cluster
from .api import Api, ApiError, Json
from .image import IMAGE
from .sandbox import wait_for

SERVE = "echo ok > /tmp/index.html; trap exit TERM; httpd -f -p 8080 -h /tmp & wait"
WORKLOADS = ("Deployment", "ReplicaSet", "ReplicationController", "DaemonSet", "StatefulSet", "Job")


def pod_template(app: str, pod: Json | None = None, container: Json | None = None) -> Json:
    """A small web server that is ready while /tmp/index.html exists."""
    probe = {"httpGet": {"port": 8080}, "periodSeconds": 2, "timeoutSeconds": 5}
    main = {"name": "main", "image": IMAGE, "command": ["sh", "-c", SERVE],
            "readinessProbe": probe, **(container or {})}
    return {"metadata": {"labels": {"app": app}}, "spec": {"containers": [main], **(pod or {})}}


def on_node(name: str) -> Json:
    return {"nodeSelector": {"kubernetes.io/hostname": name}}


@dataclass
class Namespace:
    name: str
    api: Api = field(default_factory=Api, repr=False)

    @classmethod
    def create(cls, name: str, api: Api | None = None) -> Namespace:
        space = cls(name, api or Api())
        space.api.create({"kind": "Namespace", "metadata": {"name": name}})
        space.apply({"kind": "ServiceAccount", "metadata": {"name": "default"}})
        return space

    def delete(self) -> None:
        """Starts the deletion. Emptying the namespace first spares its controller a long wait."""
        for kind in WORKLOADS:
            self.api.delete(kind, "", self.name, propagationPolicy="Background")
        self.api.delete("Namespace", self.name)
        for pod in self.items("Pod"):
            if pod["metadata"].get("finalizers"):
                self._release(pod)
        self.api.delete("Pod", "", self.name, gracePeriodSeconds=0)

    def kubectl(self, *args: str, stdin: str | Json = "") -> str:
        text = stdin if isinstance(stdin, str) else json.dumps(stdin)
        return cluster.kubectl("-n", self.name, *args, stdin=text)

    def apply(self, item: Json) -> Json:
        return self.api.apply({**item, "metadata": {**item["metadata"], "namespace": self.name}})

    def get(self, kind: str, name: str) -> Json:
        return self.api.get(kind, name, self.name)

    def find(self, kind: str, name: str) -> Json | None:
        return self.api.find(kind, name, self.name)

    def items(self, kind: str, selector: str = "") -> list[Json]:
        return self.api.items(kind, self.name, selector)

    def patch(self, kind: str, name: str, change: Json, subresource: str = "") -> Json:
        """Sends a JSON merge patch."""
        item = {"kind": kind, "metadata": {"name": name, "namespace": self.name}}
        return self.api.patch(item, change, subresource)

    def workload(self, kind: str, name: str, pod: Json | None = None, container: Json | None = None,
                 service: bool = True, **spec: Any) -> Json:
        """Creates web servers labelled app=NAME, and a Service in front of them."""
        labels = {"app": name}
        if kind == "Job":
            pod = {"restartPolicy": "Never", **(pod or {})}
        template = pod_template(name, pod, container)
        by_labels: Json = {"selector": {"matchLabels": labels}, "template": template}
        unusual: Json = {"Pod": template["spec"], "Job": {"template": template},
                         "ReplicationController": {"selector": labels, "template": template},
                         "StatefulSet": {**by_labels, "serviceName": name}}
        if service:
            self.apply({"kind": "Service", "metadata": {"name": name},
                        "spec": {"selector": labels, "ports": [{"port": 8080}]}})
        return self.api.create({
            "kind": kind, "metadata": {"name": name, "namespace": self.name, "labels": labels},
            "spec": {**unusual.get(kind, by_labels), **spec}})

    def until(self, kind: str, name: str, **status: object) -> None:
        """Waits for those fields of the object's status. An absent field counts as zero."""
        def reached() -> bool:
            found = self.find(kind, name)
            reported = found.get("status", {}) if found else None
            return reported is not None and all(reported.get(key, 0) == value
                                                for key, value in status.items())

        wait_for(f"{status} on {kind} {self.name}/{name}", reached)

    def _release(self, pod: Json) -> None:
        try:
            self.api.patch(pod, {"metadata": {"finalizers": None}})
        except ApiError as error:
            if error.status != 404:
                raise
