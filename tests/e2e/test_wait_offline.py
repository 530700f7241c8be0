"""`wait` on dumps, and on bad input. No cluster is needed."""

import json
import xml.etree.ElementTree as ElementTree

import pytest

from rig.process import ROOT

CASES = ROOT / "tests" / "cases"


def states(result):
    return {f"{one['object']['kind']}/{one['object']['name']}": one["state"]
            for one in result.json()["objects"]}


def resource(kind="Widget", api_version="example.com/v1", **fields):
    return json.dumps({"apiVersion": api_version, "kind": kind, **fields,
                       "metadata": {"name": "db", "namespace": "shop", "generation": 2}})


@pytest.mark.parametrize("case, name, code, reason", [
    ("lost-availability", "ds/agent", 0, "rolled-out"),
    ("stale-watch", "deploy/worker", 1, "unobserved"),
    ("stuck-not-ready", "deploy/server", 1, "stuck-not-ready"),
    ("ready-on-dead-node", "deploy/web", 1, "node-not-ready"),
    ("ready-on-dead-node", "svc/web", 1, "no-backends"),
    ("stale-watch", "deploy/absent", 1, "not-found"),
    ("stale-watch", "pvc/data", 3, "not-listed"),
])
def test_answers_once_from_a_dump(truestatus, case, name, code, reason):
    result = truestatus("wait", name, "--from", CASES / case / "cluster.json", "-o", "json")
    assert result.returncode == code, result
    assert [one["reason"]["code"] for one in result.json()["objects"]] == [reason], result


def test_junit_has_a_case_for_each_object(truestatus):
    dump = CASES / "stuck-not-ready" / "cluster.json"
    found = states(truestatus("wait", "--from", dump, "-o", "json"))
    suite = ElementTree.fromstring(truestatus("wait", "--from", dump, "-o", "junit").stdout)[0]
    assert len(suite) == int(suite.get("tests")) >= len(found) > 5
    assert int(suite.get("failures")) == list(found.values()).count("waiting") > 0


@pytest.mark.parametrize("dump, code", [
    (resource(status={"phase": "Ready", "observedGeneration": "2"}), 0),
    (resource(status={"phase": "Ready", "observedGeneration": "1"}), 1),
    (resource(status={"phase": "Failed"}), 1),
    (resource(status={"url": "https://example.com"}), 3),
    (resource(), 3),
    (resource("ServiceMonitor", "monitoring.coreos.com/v1"), 0),
    (resource("VirtualService", "networking.istio.io/v1beta1"), 0),
    (resource("Ingress", "networking.k8s.io/v1", status={"loadBalancer": {}}), 0),
    (resource("Gateway", "gateway.networking.k8s.io/v1"), 3),
])
def test_reads_a_custom_resource(truestatus, dump, code):
    result = truestatus("wait", "--from", "-", stdin=dump)
    assert result.returncode == code and ("passive: true" in result.stderr) == (code == 3), result


@pytest.mark.parametrize("mood, state", [("glad", "done"), ("sour", "failed"), ("meh", "waiting")])
def test_a_definition_outweighs_the_conventions(truestatus, tmp_path, mood, state):
    (tmp_path / "kinds.yaml").write_text(
        "apiVersion: example.com/v1\nkind: Widget\nplural: widgets\n"
        'done: status.mood == "glad"\nfailed: status.mood == "sour"\n')
    result = truestatus("wait", "--from", "-", "--kinds", tmp_path, "-o", "json",
                        stdin=resource(status={"mood": mood, "phase": "Ready"}))
    assert states(result) == {"Widget/db": state}, result


@pytest.mark.parametrize("args, manifest, words", [
    ("", None, "needs something to wait for"),
    ("-f -", "", "names no object"),
    ("-f -", "kind: Job\nmetadata: {name: a}\n---\nkind: [\n", "line 5"),
    ("-f -", "kind: Job\nmetadata: {name: a}\n---\nmetadata: {name: b}\n", "line 4"),
    ("-f -", "kind: Widget\nmetadata: {generateName: a-}\n", "has no name"),
    ("deploy/web -l a=b", None, "cannot be given together"),
    ("deploy/web --for=ready", None, "condition=TYPE"),
    ("deploy/web --for=jsonpath={.a[}", None, "not closed"),
    ("deploy/web --for=delete --for=create", None, "another --for"),
    ("deploy/web --hold=5m", None, "raise --timeout"),
    (f"dploy/web --from {ROOT}/examples/stuck-not-ready.json", None, "did you mean 'deploy'?"),
    ("-k .", None, "kustomize"),
])
def test_refuses_bad_input(truestatus, tmp_path, args, manifest, words):
    result = truestatus("wait", *args.split(), stdin=manifest, cwd=tmp_path)
    assert result.returncode == 2 and words in result.stderr and not result.stdout, result


def test_names_the_file_and_line_of_a_misspelt_kind(truestatus, tmp_path):
    path = tmp_path / "release.yaml"
    path.write_text("---\napiVersion: apps/v1\nkind: Deploymnt\nmetadata: {name: web}\n")
    result = truestatus("wait", "-f", path, "--from", CASES / "stale-watch" / "cluster.json")
    assert result.returncode == 2 and f"line 2 of {path}" in result.stderr, result
    assert "did you mean 'Deployment'?" in result.stderr
