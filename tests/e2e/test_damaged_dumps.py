"""A sound cluster that is saved in part, edited or mixed with another never gives `wrong`."""

import copy
import gzip
import json
import re
from datetime import datetime, timedelta

import pytest
import yaml

from rig import ROOT

CASES = ROOT / "tests" / "cases"
SOUND = json.loads((CASES / "ondelete-old-revision" / "cluster.json").read_text())["items"]
FAULTY = yaml.safe_load((CASES / "two-clusters" / "cluster" / "prod.yaml").read_text())["items"]
RAW_HEAD = 'kind: {}List\napiVersion: v1\nmetadata:\n  resourceVersion: "9999"\nitems:\n'


def as_yaml(value, **options):
    return yaml.dump(value, Dumper=yaml.CSafeDumper, **options)


def listed(items):
    return {"apiVersion": "v1", "items": items, "kind": "List", "metadata": {"resourceVersion": ""}}


def split(items, kind):
    return ([item for item in items if item["kind"] == kind],
            [item for item in items if item["kind"] != kind])


def in_api_order(pod):
    order = ["phase", "conditions", "hostIP", "podIP", "startTime", "containerStatuses", "qosClass"]
    return pod | {"status": {key: pod["status"][key] for key in order}}


@pytest.fixture
def check(truestatus, tmp_path):
    """Checks a folder of files, each given as text or as the items of a List."""
    def run(files, *args):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            text = content if isinstance(content, str) else json.dumps(listed(content))
            (tmp_path / name).write_text(text)
        return truestatus("check", "--from", tmp_path, "-o", "json", *args)
    return run


def wrong_in(result):
    assert result.returncode in (0, 1, 2, 3), result
    return result.named() if result.stdout else set()


@pytest.mark.parametrize("save", [
    lambda pods: as_yaml(listed(pods)),
    lambda pods: RAW_HEAD.format("Pod") + as_yaml(pods),
    lambda pods: RAW_HEAD.format("Pod") + as_yaml([*map(in_api_order, pods)], sort_keys=False),
    lambda pods: "---\n".join(map(as_yaml, pods)),
], ids=["kubectl", "kind first", "the API's order", "documents"])
def test_a_list_of_pods_cut_at_every_line(check, save):
    pods, rest = split(SOUND, "Pod")
    name = f"{pods[0]['metadata']['namespace']}/pods.yaml"  # Where a raw list proves coverage.
    lines = save(pods).splitlines(keepends=True)
    whole = check({"rest.json": rest, name: "".join(lines)}, "--strict")
    assert (whole.returncode, whole.json()["read"]["Pod"]) == (0, len(pods)), whole
    for end in range(len(lines)):
        assert wrong_in(check({name: "".join(lines[:end])})) == set(), f"cut after line {end}"


@pytest.mark.parametrize("kind", ["StatefulSet", "Endpoints", "EndpointSlice"])
def test_another_kind_cut_within_its_last_item(check, kind):
    some, rest = split(SOUND, kind)
    lines = (RAW_HEAD.format(kind) + as_yaml(some)).splitlines(keepends=True)
    assert check({"rest.json": rest, "cut.yaml": "".join(lines)}, "--strict").returncode == 0
    for end in range(len(lines) - 20, len(lines)):
        result = check({"cut.yaml": "".join(lines[:end])})
        assert wrong_in(result) == set() and "cut.yaml" in result.stdout, f"cut after line {end}"


@pytest.mark.parametrize("intruder", ["--More--", ":", "(END)", "Warning: slow", "user@host:~$ "])
def test_text_within_an_object_never_hides_its_fault(truestatus, intruder):
    lines = as_yaml(split(FAULTY, "Pod")[0][0]).splitlines(keepends=True)
    for at in range(1, len(lines)):
        text = "".join([*lines[:at], intruder + "\n", *lines[at:]])
        result = truestatus("check", "--from", "-", "-o", "json", stdin=text)
        refused = result.returncode == 2 and re.search(r"line \d+", result.stderr)
        assert refused or result.named() == {"Pod/shop/web"}, (at, result)


def test_a_wrapped_line_is_named_wherever_it_breaks(truestatus):
    pod = copy.deepcopy(split(FAULTY, "Pod")[0][0])
    pod["status"]["message"] = ("The node is shutting down, and the kubelet gives this account of "
                                "it, at some length: a pod was still running")
    pod["status"]["containerStatuses"][0]["containerID"] = "containerd://6e6d"
    lines = as_yaml(pod, width=999).splitlines()
    at, longest = max(enumerate(lines), key=lambda numbered: len(numbered[1]))
    for width in range(62, len(longest)):
        if longest[width] == " ":
            continue  # Within quotes, that is how YAML itself folds a line.
        text = "\n".join([*lines[:at], longest[:width], longest[width:], *lines[at + 1:]])
        result = truestatus("check", "--from", "-", stdin=text)
        assert result.returncode == 2 and f"line {at + 2}: " in result.stderr, (width, result)


@pytest.mark.parametrize("edit", [
    lambda text: re.sub(r'"uid": "[^"]*"', '"uid": "REDACTED"', text),
    lambda text: re.sub(r'"uid": "[^"]*"', '"uid": "00000000-0000-0000-0000-000000000000"', text),
    lambda text: re.sub(r'"uid": "[^"]*"', '"was": "uid"', text),
    lambda text: re.sub(r'("resourceVersion": "\d+"), "uid": "[^"]*"', r"\1", text),
    lambda text: re.sub(r'("resourceVersion": "\d+"), "uid": "[^"]*"', r'\1, "uid": "same"', text),
], ids=["redacted", "zeros", "none", "only in references", "one in place of all"])
def test_objects_without_uids_are_in_doubt(check, edit):
    result = check({"all.json": edit(json.dumps(listed(SOUND), sort_keys=True))}, "--strict")
    assert wrong_in(result) == set() and result.returncode != 0, result
    assert "redacted" in {gap["reason"] for gap in result.json()["gaps"]}


@pytest.mark.parametrize("part", ["spec", "status"])
@pytest.mark.parametrize("kind", ["Pod", "StatefulSet"])
def test_a_part_that_was_taken_out_is_named(check, kind, part):
    some, rest = split(SOUND, kind)
    for left in ({}, None):
        result = check({"rest.json": rest, "edited.json": [item | {part: left} for item in some]})
        assert wrong_in(result) == set()
        assert re.search(f"edited.json: line 1: {kind} '.*' has no {part}", result.stdout), result


def test_pods_picked_by_a_field_selector(check):
    case = CASES / "look-alikes"
    now = json.loads((case / "expect.json").read_text())["now"]
    items = json.loads(gzip.decompress((case / "cluster.json.gz").read_bytes()))["items"]
    pods, rest = split(items, "Pod")
    for part, field in [("status", "phase"), ("spec", "nodeName")]:
        for value in {pod[part].get(field) for pod in pods}:
            for equal in (True, False):
                picked = [pod for pod in pods if (pod[part].get(field) == value) == equal]
                result = check({"all.json": rest + picked}, "--now", now)
                assert wrong_in(result) == set(), (field, value, equal)


def later(items, **span):
    """The same cluster, in which only the nodes have spoken since."""
    items = copy.deepcopy(items)
    for node in split(items, "Node")[0]:
        node["metadata"]["resourceVersion"] += "0"
        for condition in node["status"]["conditions"]:
            time = datetime.fromisoformat(condition["lastHeartbeatTime"]) + timedelta(**span)
            condition["lastHeartbeatTime"] = time.isoformat()
    return items


def bundle(name, items):
    return {f"{name}/cluster-resources/nodes.json": split(items, "Node")[0]}


STAGING = json.loads(json.dumps(FAULTY).replace('"uid": "', '"uid": "0'))
MIXED = {
    "two clusters": ({"a.json": FAULTY, "b.json": STAGING}, r"a\.json and .*b\.json.*two UIDs"),
    "only their pods": ({"a.json": FAULTY[1:], "b.json": STAGING[1:]}, "pod/web in shop"),
    "two days": ({"a.json": SOUND, "b.json": later(SOUND, days=1)}, r"a\.json and .*b\.json"),
    "two days, appended": (
        {"a.yaml": as_yaml(listed(SOUND)) + as_yaml(listed(later(SOUND, days=1)))},
        r"a\.yaml as one dump"),
    "two bundles": (bundle("a", SOUND) | bundle("b", later(SOUND, hours=1)), "/a/ and .*/b/"),
}


@pytest.mark.parametrize("mix", MIXED)
def test_files_that_do_not_belong_together_are_named(check, mix):
    files, cause = MIXED[mix]
    result = check(files)
    assert result.returncode == 2 and re.search(cause, result.stderr, re.S), result


def made_anew():
    """A StatefulSet's pod, a moment after it was replaced."""
    pod = copy.deepcopy(split(SOUND, "Pod")[0][0])
    now = max(re.findall(r"\d{4}-[\d-]+T[\d:]+Z", json.dumps(SOUND)))
    pod["metadata"] |= {"uid": "1234", "resourceVersion": "99999", "creationTimestamp": now}
    return [pod]


@pytest.mark.parametrize("second", [
    lambda: later(SOUND, minutes=5),
    lambda: "".join(json.dumps({"type": "MODIFIED", "object": node})
                    for node in split(later(SOUND, hours=3), "Node")[0]),
    made_anew,
], ids=["minutes later", "a watch of hours", "a pod made anew"])
def test_files_of_one_dump_may_overlap(check, second):
    result = check({"a.json": SOUND, "b.json": second()})
    assert result.json()["read"]["Pod"] == len(split(SOUND, "Pod")[0]), result
