"""A cluster's objects at one moment, and their file."""

from __future__ import annotations

import gzip
import json
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

from k8slab.api import API_VERSIONS, Api, Json, plural

from .pods import timestamp

JUDGED = ("Node", "Pod", "ReplicaSet", "ReplicationController", "Deployment", "DaemonSet",
          "StatefulSet", "Job", "PodDisruptionBudget", "HorizontalPodAutoscaler", "Endpoints",
          "EndpointSlice")
KINDS = (*JUDGED, "Service", "ControllerRevision", "Lease")
CLUSTER_FACTS = ("Node", "Lease")


def namespace_of(item: Json) -> str:
    return str(item["metadata"].get("namespace", ""))


def key_of(kind: str, metadata: Json) -> str:
    return "/".join(filter(None, (kind, metadata.get("namespace"), metadata["name"])))


@dataclass(frozen=True)
class Dump:
    now: str
    items: list[Json]

    @staticmethod
    def take(api: Api) -> Dump:
        with ThreadPoolExecutor(3) as pool:
            items = [item for listed in pool.map(api.items, KINDS) for item in listed]
        for item in items:
            item["metadata"].pop("managedFields", None)
        return Dump(timestamp(), items)

    @staticmethod
    def load(path: Path) -> Dump:
        saved = json.loads(gzip.decompress(path.read_bytes()))
        return Dump(saved["now"], saved["items"])

    def save(self, path: Path) -> None:
        path.write_bytes(gzip.compress(json.dumps(vars(self)).encode(), compresslevel=1))

    def as_list(self, indent: int | None = None) -> str:
        """As `kubectl get -o json` prints it."""
        return json.dumps({"apiVersion": "v1", "items": self.items, "kind": "List"}, indent=indent)

    def write_bundle(self, folder: Path) -> None:
        """As a support bundle, whose files vouch that each list is whole, even an empty one."""
        lists: dict[tuple[str, str], list[Json]] = {
            (kind, namespace): [] for namespace in self.namespaces()
            for kind in KINDS if kind not in CLUSTER_FACTS}
        for item in self.items:
            lists.setdefault((item["kind"], namespace_of(item)), []).append(item)
        for (kind, namespace), items in lists.items():
            path = (folder / "cluster-resources" / plural(kind) / namespace).with_suffix(".json")
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(json.dumps(
                {"kind": f"{kind}List", "apiVersion": API_VERSIONS[kind], "items": items}))

    def judged(self) -> list[Json]:
        """The objects that hold a status which a controller derives."""
        services = {(namespace_of(item), item["metadata"]["name"]): item["spec"]
                    for item in self.items if item["kind"] == "Service"}

        def is_derived(item: Json) -> bool:
            if item["kind"] not in ("Endpoints", "EndpointSlice"):
                return item["kind"] in JUDGED
            metadata = item["metadata"]
            name = metadata.get("labels", {}).get("kubernetes.io/service-name", metadata["name"])
            service = services[namespace_of(item), name]
            by_hand = item["kind"] == "Endpoints" and "selector" not in service
            return service["type"] != "ExternalName" and not by_hand

        return list(filter(is_derived, self.items))

    def namespaces(self) -> set[str]:
        return {namespace_of(item) for item in self.items if item["kind"] not in CLUSTER_FACTS}

    def only(self, namespaces: Collection[str]) -> Dump:
        """Those namespaces, with the nodes and the Leases."""
        return replace(self, items=[
            item for item in self.items
            if item["kind"] in CLUSTER_FACTS or namespace_of(item) in namespaces])

    def changed_since(self, earlier: Dump) -> set[str]:
        """The namespaces in which anything was written in between."""
        def versions(dump: Dump) -> set[tuple[str, str]]:
            return {(namespace_of(item), item["metadata"]["resourceVersion"])
                    for item in dump.items}

        return {namespace for namespace, _ in versions(self) ^ versions(earlier)}
