"""Custom kinds in the lab. The tests play the operator."""

import contextlib
import json

import pytest

from monitoring import monitor
from rig import free_port, pod_template, wait_until

GROUP = "lab.invalid"
GRACE = "--grace=1s"
FLEET = f"""\
apiVersion: {GROUP}/v1
kind: Fleet
plural: fleets
controller: fleet-operator
children:
  pods: {{kind: Pod}}
counts:
  status.replicas: {{of: pods, where: active}}
  status.readyReplicas: {{of: pods, where: [active, ready]}}
done: status.readyReplicas >= spec.replicas
"""


@contextlib.contextmanager
def served(lab, kind, *short_names):
    """A CRD that stores v1, and also serves v2."""
    plural = f"{kind.lower()}s"
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    lab.kubectl("create", "-f", "-", stdin={
        "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{plural}.{GROUP}"},
        "spec": {"group": GROUP, "scope": "Namespaced",
                 "names": {"plural": plural, "kind": kind, "shortNames": short_names},
                 "versions": [{"name": name, "served": True, "storage": name == "v1",
                               "schema": schema, "subresources": {"status": {}}}
                              for name in ("v1", "v2")]}})
    try:
        wait_until(lambda: lab.run("kubectl", "get", f"{plural}.v1.{GROUP}").returncode == 0, kind)
        yield f"{plural}.{GROUP}"
    finally:
        convert(lab, f"{plural}.{GROUP}", {"strategy": "None", "webhook": None})
        lab.kubectl("delete", "crd", f"{plural}.{GROUP}")


def convert(lab, crd, conversion):
    lab.kubectl("patch", "crd", crd, "--type=merge", "-p",
                json.dumps({"spec": {"conversion": conversion}}))


class Custom:
    def __init__(self, space, kind, name, **spec):
        self._api = space.api
        collection = f"/apis/{GROUP}/v1/namespaces/{space.name}/{kind.lower()}s"
        self._path = f"{collection}/{name}"
        identity = {"apiVersion": f"{GROUP}/v1", "kind": kind}
        made = self._api.request("POST", collection,
                                 {**identity, "metadata": {"name": name}, "spec": spec})
        self.owns = {"ownerReferences": [
            {**identity, "name": name, "uid": made["metadata"]["uid"], "controller": True}]}

    def get(self):
        return self._api.request("GET", self._path)

    def write(self, **change):
        path = self._path + ("/status" if "status" in change else "")
        self._api.request("PATCH", path, change, "application/merge-patch+json")


def define(folder, text):
    (folder / "kind.yaml").write_text(text)
    return "--kinds", folder / "kind.yaml"


def about(report, kind):
    return [one for one in report["findings"] if one["object"]["kind"] == kind] if report else []


def test_a_false_count_is_found_by_check_monitor_and_a_capture(lab, namespace, truestatus,
                                                               tmp_path):
    assert len(FLEET.splitlines()) < 25
    scope = ("-n", namespace.name, GRACE, *define(tmp_path, FLEET))
    with served(lab, "Fleet"):
        fleet = Custom(namespace, "Fleet", "boats", replicas=2, password="not-for-a-capture")
        for name in ("boat-0", "boat-1"):
            namespace.apply({"kind": "Pod", "metadata": {"name": name, **fleet.owns},
                             "spec": pod_template(name)["spec"]})
        namespace.kubectl("wait", "--for=condition=Ready", "pods", "--all")
        fleet.write(status={"replicas": 2, "readyReplicas": 2})
        sound = lab.truestatus("check", "fleet/boats", "--strict", *scope)
        assert sound.returncode == 0, sound

        with monitor(lab, "--events=false", *scope) as watching:
            assert about(watching.report(), "Fleet") == []
            # Only a pod changes, so the monitor must find its way up to the Fleet.
            namespace.kubectl("exec", "boat-1", "--", "rm", "/tmp/index.html")
            wait_until(lambda: [one for one in about(watching.report(), "Fleet")
                                if one["verdict"] == "wrong"], "the monitor to see it", 60)
            checked = lab.truestatus("check", "-o", "json", *scope)
            assert lab.truestatus("capture", tmp_path / "capture", *scope).returncode == 0
            replayed = truestatus("check", "--from", tmp_path / "capture", GRACE, "-o", "json")

            assert checked.returncode == replayed.returncode == 1, (checked, replayed)
            for report in (watching.report(), checked.json(), replayed.json()):
                [finding] = about(report, "Fleet")
                assert (finding["rule"], finding["verdict"]) == ("custom-status-wrong", "wrong")
                assert [(field["path"], field["reported"], field["actual"])
                        for field in finding["fields"]] == [("status.readyReplicas", 2, 1)]
                assert "fleet-operator" in json.dumps(finding["blame"])
            kept = lab.run("zcat", "-f", tmp_path / "capture").stdout
            assert "boats" in kept and "not-for-a-capture" not in kept

            # Its definition does not say that a nudge is safe.
            before = fleet.get()
            lab.truestatus("repair", "--apply", *scope)
            assert fleet.get() == before

            fleet.write(status={"readyReplicas": 1})
            wait_until(lambda: (now := watching.report()) and not about(now, "Fleet"), "recovery")


def test_a_kind_with_no_definition(lab, namespace):
    scope = ("-n", namespace.name, GRACE)
    with served(lab, "Herd", "hd"):
        herd = Custom(namespace, "Herd", "goats", size=1)
        herd.write(status={"observedGeneration": 1, "replicas": 7, "conditions": [
            {"type": "Grazing", "status": "False", "reason": "NoGrass"}]})
        namespace.workload("ReplicaSet", "kids", pod={"schedulerName": "none"}, service=False)
        namespace.patch("ReplicaSet", "kids", {"metadata": herd.owns})
        [kid] = wait_until(lambda: namespace.items("Pod"))

        explained = lab.truestatus("explain", "hd/goats", *scope)
        for word in ("goats", "Grazing", "NoGrass", "replicaset/kids", kid["metadata"]["name"]):
            assert word in explained.stdout, explained
        unchecked = lab.truestatus("check", "hd/goats", "--strict", "-o", "json", *scope)
        assert unchecked.returncode != 0 and unchecked.json()["summary"]["unknown"] == 1, unchecked
        assert unchecked.named() == unchecked.named("suspect") == set()

        herd.write(spec={"size": 2})
        [behind] = about(lab.truestatus("check", "-o", "json", *scope).json(), "Herd")
        assert (behind["rule"], behind["verdict"]) == ("spec-not-observed", "suspect")

        # No kubelet has this pod, so nothing corrects it.
        namespace.patch("Pod", kid["metadata"]["name"], {"status": {
            "phase": "Failed", "conditions": [{"type": "Ready", "status": "True"}]}}, "status")
        [false] = about(lab.truestatus("check", "-o", "json", *scope).json(), "Pod")
        assert ("Herd", "goats") in [(one["kind"], one["name"]) for one in false["affects"]]


def test_a_broken_conversion_webhook_is_a_gap(lab, namespace, tmp_path):
    text = FLEET.replace("Fleet", "Flock").replace("fleets", "flocks").replace("/v1", "/v2")
    scope = ("-n", namespace.name, GRACE, *define(tmp_path, text))
    namespace.workload("ReplicaSet", "bystander", service=False, replicas=0)
    with served(lab, "Flock") as crd:
        Custom(namespace, "Flock", "geese", replicas=0).write(status={"replicas": 0})
        convert(lab, crd, {"strategy": "Webhook", "webhook": {
            "conversionReviewVersions": ["v1"],
            "clientConfig": {"url": f"https://127.0.0.1:{free_port()}/convert"}}})
        listing = ("kubectl", "-n", namespace.name, "get", f"flocks.v2.{GROUP}")
        wait_until(lambda: lab.run(*listing).returncode != 0, "the conversion to fail")

        checked = lab.truestatus("check", "-o", "json", *scope)
        assert checked.returncode == 0, checked
        assert "conversion webhook" in checked.json()["gaps"][0]["detail"]
        assert lab.truestatus("check", "--strict", *scope).returncode == 3
        with monitor(lab, "--events=false", *scope) as watching:
            for report in (checked.json(), watching.report()):
                [gap] = report["gaps"]
                assert gap["kind"] == f"Flock.{GROUP}" and report["summary"]["ok"] >= 1
            assert "conversion webhook" in watching.logged("kind not checked")[0]["cause"]


@pytest.mark.parametrize("verb", ["check", "explain", "capture", "repair", "monitor"])
def test_a_mistake_has_its_file_and_line(truestatus, tmp_path, verb):
    _, path = kinds = define(tmp_path, FLEET.replace("[active, ready]", "[active, raedy]"))
    operand = {"explain": ["fleet/boats"], "capture": [tmp_path / "capture"]}.get(verb, [])
    result = truestatus(verb, *operand, *kinds)
    assert result.returncode == 2 and f"{path}:9" in result.stderr, result
    assert "raedy" in result.stderr


@pytest.mark.parametrize("text", [
    "apiVersion: v1\nkind: Secret\nplural: secrets\n",
    "apiVersion: /v1\nkind: Fleet\nplural: secrets\n",
    FLEET.replace("plural: fleets", "plural: ../../../api/v1/secrets"),
    FLEET.replace("kind: Pod", "kind: Secret"),
    FLEET.replace("kind: Pod", "kind: ConfigMap"),
    FLEET.replace("kind: Pod", "kind: Boat, apiVersion: v1, plural: secrets"),
], ids=["as the kind", "by no group", "by a path", "as a child", "ConfigMaps", "by a plural"])
def test_a_definition_cannot_name_secrets(truestatus, tmp_path, text):
    _, path = kinds = define(tmp_path, text)
    result = truestatus("check", *kinds)
    assert result.returncode == 2 and f"{path}:" in result.stderr, result
