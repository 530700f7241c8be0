"""One cluster, saved in every layout and in every way, must get one answer."""

import bz2
import gzip
import io
import json
import lzma
import re
import subprocess
import tarfile
import zipfile
from datetime import datetime, timedelta, timezone
from pathlib import Path

import pytest
import yaml

CASE = Path(__file__).resolve().parents[1] / "cases" / "stuck-not-ready"
GROUPS = {"Pod": "core", "Service": "core", "Endpoints": "core", "ReplicaSet": "apps",
          "Deployment": "apps", "DaemonSet": "apps", "EndpointSlice": "discovery.k8s.io"}


def as_yaml(value, **options):
    return yaml.dump(value, Dumper=yaml.CSafeDumper, allow_unicode=True, **options)


def kubectl_list(items):
    return {"apiVersion": "v1", "items": items, "kind": "List", "metadata": {"resourceVersion": ""}}


def bare(item):
    return {key: value for key, value in item.items() if key not in ("kind", "apiVersion")}


def plural(kind):
    return kind.lower().removesuffix("s") + "s"


class Cluster:
    """A real capture, in which one pod is wrongly not Ready."""

    def __init__(self):
        expect = json.loads((CASE / "expect.json").read_text())
        self.now, self.wrong = expect["now"], set(expect["wrong"])
        self.items = json.loads((CASE / "cluster.json").read_text())["items"]
        self.namespace = next(iter(self.wrong)).split("/")[1]
        self.items = [item for item in self.items
                      if item["metadata"].get("namespace", self.namespace) == self.namespace]
        self.items[0]["metadata"].setdefault("annotations", {})["note"] = "café } \" \\"
        self.time = datetime.fromisoformat(self.now)
        self.json = json.dumps(kubectl_list(self.items), indent=4, ensure_ascii=False) + "\n"
        self.yaml = as_yaml(kubectl_list(self.items))

    def of(self, kind):
        return [item for item in self.items if item["kind"] == kind]

    def raw(self, kind, strip=True):
        items = [bare(item) if strip else item for item in self.of(kind)]
        return {"kind": f"{kind}List", "metadata": {"resourceVersion": "99999"}, "items": items}


CLUSTER = Cluster()
NS = CLUSTER.namespace
INFO_KINDS = ("Event", "Service", "DaemonSet", "Deployment", "ReplicaSet", "Pod")
LOGS = ('==== START logs for container c of pod a/b ====\n{"kind": "Pod", "cut\n'
        "kind: [==== END logs for container c of pod a/b ====\n")


def cluster_info_folder():
    files = {f"{NS}/{plural(kind)}.json": json.dumps(CLUSTER.raw(kind)) for kind in INFO_KINDS}
    return files | {"nodes.json": json.dumps(CLUSTER.raw("Node")), f"{NS}/web/logs.txt": "{"}


def lists_without_kind():
    return {f"{number}.json": json.dumps(bare(CLUSTER.raw(kind)))
            for number, kind in enumerate(("Node", *GROUPS))}


def must_gather():
    start = CLUSTER.time.astimezone(timezone(timedelta(hours=2)))
    files = {"timestamp": start.strftime("%F %T.915 %z CEST m=+1.65\n")}
    for kind, group in GROUPS.items():
        text = "---\n" + as_yaml(CLUSTER.raw(kind, strip=False))
        files[f"image/namespaces/{NS}/{group}/{plural(kind)}.yaml"] = text
    for pod in CLUSTER.of("Pod"):
        name = pod["metadata"]["name"]
        files[f"image/namespaces/{NS}/pods/{name}/{name}.yaml"] = as_yaml(pod)
    for node in CLUSTER.of("Node"):
        name = node["metadata"]["name"]
        files[f"image/cluster-scoped-resources/core/nodes/{name}.yaml"] = as_yaml(node)
    return files


def support_bundle():
    files = {f"b/cluster-resources/{plural(kind)}/{NS}.json": json.dumps(CLUSTER.raw(kind, False))
             for kind in GROUPS}
    files["b/cluster-resources/nodes.json"] = json.dumps(CLUSTER.raw("Node", False))
    files["b/version.yaml"] = "apiVersion: troubleshoot.sh/v1beta2\nkind: SupportBundle\n"
    return {path: re.sub(r"\d+\.\d+\.\d+\.\d+", "***HIDDEN***", text)
            for path, text in files.items()}


def sosreport():
    command = "sos_commands/kubernetes/kubectl_get_-o_json"
    files = {f"{command}_--namespace_{NS}_{plural(kind)}":
             json.dumps(kubectl_list(CLUSTER.of(kind))) for kind in GROUPS}
    return files | {f"{command}_nodes": json.dumps(kubectl_list(CLUSTER.of("Node"))),
                    f"{command}_--namespace_{NS}_policies": "error: no such resource type",
                    "sos_commands/kubernetes/kubectl_get_nodes": "NAME   STATUS\n",
                    "sos_commands/date/date_--utc": CLUSTER.time.strftime("%a %b %e %T UTC %Y\n"),
                    "etc/kubernetes/manifests/a.yaml": "kind: Pod\nmetadata: {name: a}\n"}


def write(folder, files):
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)
    return folder


def tar_of(files, links=None):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for path, text in files.items():
            member = tarfile.TarInfo(path)
            member.size, member.mtime = len(text.encode()), int(CLUSTER.time.timestamp())
            archive.addfile(member, io.BytesIO(text.encode()))
        for path, target in (links or {}).items():
            member = tarfile.TarInfo(path)
            member.type, member.linkname = tarfile.SYMTYPE, str(target)
            archive.addfile(member)
    return packed.getvalue()


def zip_of(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for path, text in files.items():
            archive.writestr(path, text)
    return packed.getvalue()


def zstd(data):
    return subprocess.run(["zstd"], input=data, capture_output=True, check=True).stdout


def lines(values):
    return "".join(json.dumps(value) + "\n" for value in values)


def reversed_keys(text):
    return json.dumps(json.loads(text, object_pairs_hook=lambda pairs: dict(reversed(pairs))))


def in_another_zone(match):
    time = datetime.fromisoformat(match[0]) + timedelta(microseconds=250)
    return time.astimezone(timezone(timedelta(hours=5, minutes=30))).isoformat()


def watch_stream():
    ghost = json.loads(json.dumps(CLUSTER.of("Pod")[0]))
    ghost["metadata"] |= {"name": "ghost", "uid": "ghost"}
    events = [("ADDED", item) for item in [ghost, *CLUSTER.items]] + [("DELETED", ghost)]
    return lines({"type": kind, "object": item} for kind, item in events)


PROMPT = "[root@host ~]# kubectl get all\nWarning: v1 Endpoints is deprecated in v1.33+\n"
SAVED = {
    "yaml": lambda: CLUSTER.yaml,
    "crlf json": lambda: CLUSTER.json.replace("\n", "\r\n"),
    "crlf yaml": lambda: CLUSTER.yaml.replace("\n", "\r\n"),
    "byte-order mark": lambda: CLUSTER.json.encode("utf-8-sig"),
    "utf-16 json": lambda: CLUSTER.json.encode("utf-16"),
    "utf-16 yaml": lambda: ("\ufeff" + CLUSTER.yaml).encode("utf-16-be"),
    "utf-32": lambda: CLUSTER.json.encode("utf-32"),
    "coloured json": lambda: subprocess.check_output(["jq", "-C"], input=CLUSTER.json.encode()),
    "coloured yaml": lambda: re.sub(r"(\w+):", "\x1b[33m\\1\x1b[0m:", CLUSTER.yaml),
    "ansible": lambda: "ok: [localhost] => " + json.dumps({"found": {"resources": CLUSTER.items}}),
    "ansible yaml": lambda: as_yaml({"changed": False, "resources": CLUSTER.items}),
    "windows-1252 json": lambda: CLUSTER.json.encode("cp1252"),
    "windows-1252 yaml": lambda: CLUSTER.yaml.encode("cp1252"),
    "json lines": lambda: lines(CLUSTER.items),
    "bare array": lambda: json.dumps(CLUSTER.items),
    "array of lists": lambda: json.dumps([kubectl_list([item]) for item in CLUSTER.items]),
    "back to back, twice": lambda: CLUSTER.json.strip() * 2,
    "yaml documents": lambda: "---\n".join(map(as_yaml, CLUSTER.items)),
    "yaml appended": lambda: "".join(as_yaml(kubectl_list([item])) for item in CLUSTER.items),
    "objects appended": lambda: "".join(map(as_yaml, CLUSTER.items)),
    "objects appended, keys reversed": lambda: "".join(
        as_yaml(dict(sorted(item.items(), reverse=True)), sort_keys=False)
        for item in CLUSTER.items),
    "files joined, each with a mark": lambda: b"".join(
        as_yaml(item).encode("utf-8-sig") for item in CLUSTER.items),
    "yaml sequence": lambda: as_yaml(CLUSTER.items),
    "flow yaml": lambda: as_yaml(kubectl_list(CLUSTER.items), default_flow_style=True),
    "json among prompts": lambda: PROMPT + CLUSTER.json + "user@host:~$ ",
    "yaml among prompts": lambda: PROMPT + CLUSTER.yaml + "$ exit\n",
    "yaml in a mail": lambda: f"Hello,\n\n{CLUSTER.yaml}\nNote: it is urgent.\nThanks\n",
    "markdown": lambda: f"Here it is:\n\n```yaml\n{CLUSTER.yaml}```\n",
    "keys reversed": lambda: reversed_keys(CLUSTER.json),
    "zones and fractions": lambda: re.sub(r"\d{4}-[\d-]+T[\d:]+Z", in_another_zone, CLUSTER.json),
    "watch stream": watch_stream,
    "gzip": lambda: gzip.compress(CLUSTER.json.encode()),
    "gzip in two members": lambda: b"".join(
        gzip.compress(part.encode()) for part in (CLUSTER.json[:999], CLUSTER.json[999:])),
    "bzip2": lambda: bz2.compress(CLUSTER.yaml.encode()),
}
PACKED = {
    "tar": tar_of,
    "tar.gz": lambda files: gzip.compress(tar_of(files)),
    "tar.xz": lambda files: lzma.compress(tar_of(files), preset=1),
    "tar.zst": lambda files: zstd(tar_of(files)),
    "zip": zip_of,
    "tar.gz in zip": lambda files: zip_of({"inner.tgz": gzip.compress(tar_of(files))}),
}


@pytest.fixture
def check(truestatus, tmp_path):
    """Checks a path, or bytes or text in a file whose name gives nothing away."""
    def run(source, *args):
        if not isinstance(source, Path):
            content = source.encode() if isinstance(source, str) else source
            source = tmp_path / "saved.txt"
            source.write_bytes(content)
        return truestatus("check", "--from", source, "-o", "json", *args)
    return run


@pytest.fixture(scope="module")
def clean(truestatus):
    result = truestatus("check", "--from", "-", "-o", "json", stdin=CLUSTER.json)
    assert result.json()["read"]["Pod"] == len(CLUSTER.of("Pod"))
    return result.json()


@pytest.mark.parametrize("way", SAVED)
def test_any_way_of_saving_gives_the_clean_answer(check, clean, way):
    assert check(SAVED[way]()).json() == clean


@pytest.mark.parametrize("layout, records_time", [
    (cluster_info_folder, False), (lists_without_kind, False), (must_gather, True),
    (support_bundle, False), (sosreport, True)])
def test_layout(check, tmp_path, layout, records_time):
    folder = write(tmp_path / "dump", layout())
    result = check(folder) if records_time else check(folder, "--now", CLUSTER.now)
    assert result.named() == CLUSTER.wrong and not result.named("suspect"), result
    assert result.json()["now"] == CLUSTER.now
    assert result.json()["read"]["Pod"] == len(CLUSTER.of("Pod"))
    assert "unreadable" not in result.stdout


@pytest.mark.parametrize("render", [lambda value: json.dumps(value, indent=4) + "\n",
                                    lambda value: "---\n" + as_yaml(value)], ids=["json", "yaml"])
def test_cluster_info_on_standard_output(check, render):
    text = "".join(render(CLUSTER.raw(kind)) for kind in ("Node", *INFO_KINDS))
    result = check(text + LOGS + render(CLUSTER.raw("Event")), "--now", CLUSTER.now)
    assert result.named() == CLUSTER.wrong, result


def test_an_empty_list_counts_only_where_it_is_proven(check, tmp_path):
    def doubted(pods):
        files = cluster_info_folder() | {f"{NS}/pods.json": json.dumps(pods)}
        result = check(write(tmp_path, files))
        return {name.split("/")[0] for name in result.named() | result.named("suspect")}

    assert doubted(CLUSTER.raw("Pod") | {"items": []}) == {"ReplicaSet"}
    assert doubted(kubectl_list([])) == set()


@pytest.mark.parametrize("packing", PACKED)
def test_archive(check, packing):
    result = check(PACKED[packing](must_gather()))
    assert result.named() == CLUSTER.wrong and result.json()["now"] == CLUSTER.now, result


def test_a_support_bundle_is_dated_by_its_members(check):
    assert check(PACKED["tar.gz"](support_bundle())).json()["now"] == CLUSTER.now


@pytest.mark.parametrize("packing", PACKED)
def test_a_cut_off_archive_is_an_error(check, packing):
    whole = PACKED[packing](support_bundle())
    ends = [len(whole) // 2, len(whole) - 3]
    if packing == "tar":
        ends = [len(whole) // 2, whole.index(b"b/version.yaml")]
    for end in ends:
        result = check(whole[:end])
        assert result.returncode == 2, result
        assert re.search(r"saved.txt.*cut off or damaged \w+ byte \d", result.stderr, re.S), result


def test_an_unreadable_file_in_a_bundle_is_a_named_gap(check, tmp_path):
    files = support_bundle()
    path = f"b/cluster-resources/pods/{NS}.json"
    files[path] = files[path][:-50]
    result = check(write(tmp_path / "dump", files))
    gap, = (gap for gap in result.json()["gaps"] if gap["reason"] == "unreadable")
    assert (gap["kind"], gap["namespace"]) == ("Pod", NS) and path in gap["detail"]
    assert result.named() | result.named("suspect") <= CLUSTER.wrong


def test_links_do_not_lead_outside(check, tmp_path):
    files = support_bundle()
    path = f"b/cluster-resources/pods/{NS}.json"
    outside = write(tmp_path / "outside", {"pods.json": files.pop(path)})
    folder = write(tmp_path / "dump", files)
    links = {path: outside / "pods.json", "b/folder": outside, "b/loop": folder}
    for link, target in links.items():
        (folder / link).parent.mkdir(exist_ok=True)
        (folder / link).symlink_to(target)
    for result in (check(folder), check(tar_of(files, links))):
        assert not result.json()["read"].get("Pod") and "link" in result.stdout, result


def alias_bomb():
    levels = [f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 12)]
    return "kind: Pod\na0: &a0 lol\n" + "".join(levels)


def with_fault_on_line_30():
    rows = CLUSTER.json.split("\n")
    return "\n".join([*rows[:29], "oops" + rows[29], *rows[30:]])


def corrupt_gzip():
    packed = bytearray(gzip.compress(CLUSTER.json.encode()))
    packed[-6] ^= 1
    return bytes(packed)


BAD = {
    "empty": (lambda: "", "it is empty"),
    "blank utf-16": (lambda: "\r\n".encode("utf-16"), "it is empty"),
    "table": (lambda: "NAME   READY\nweb    1/1\n", "table.*kubectl get.*-o json"),
    "describe": (lambda: "Name:         web\nContainers:\n  main:\n", "description"),
    "kubectl's error": (lambda: "error: You must be logged in\n", "must be logged in"),
    "server's error": (lambda: '{"kind": "Status", "status": "Failure", "message": "no"}',
                       "error.*no"),
    "unrelated": (lambda: '{"name": "package"}', "no Kubernetes objects"),
    "binary": (lambda: bytes(range(256)) * 9, "no Kubernetes objects"),
    "manifest": (lambda: "kind: Deployment\nmetadata: {name: a}\n", "manifests"),
    "cut-off json": (lambda: CLUSTER.json[:-200], r"line \d+: the JSON is cut off"),
    "cut-off yaml": (lambda: CLUSTER.yaml[:CLUSTER.yaml.rindex("\n- ")], r"line \d+: .*cut off"),
    "cut-off object": (lambda: as_yaml(CLUSTER.of("Deployment")[0]).split("\nstatus:")[0],
                       "cut off"),
    "cut-off logs": (lambda: CLUSTER.json + LOGS[:60], "cut off in the logs"),
    "yaml, start missing": (lambda: as_yaml(CLUSTER.of("Pod")[0]).split("\nstatus:\n")[1]
                            + "---\n" + CLUSTER.yaml, "line 1: .*start is missing"),
    "utf-16, no mark": (lambda: CLUSTER.yaml.encode("utf-16-be"), "iconv .*UTF-16BE"),
    "utf-32, no mark": (lambda: CLUSTER.json.encode("utf-32-le"), "iconv .*UTF-32LE"),
    "quoted json": (lambda: re.sub("(?m)^", "> ", CLUSTER.json), "line 2: .*quoted"),
    "timed lines": (lambda: re.sub("(?m)^", "10:00:01 ", CLUSTER.yaml), "line 1: .*neither JSON"),
    "no-break json": (lambda: CLUSTER.json.replace("  ", "\xa0 "), "line 2: .*no-break"),
    "no-break yaml": (lambda: CLUSTER.yaml.replace("  ", " \xa0"), r"line \d+: .*no-break"),
    "opening fence": (lambda: f"```{CLUSTER.json}```", "line 1: .*fence"),
    "closing fence": (lambda: f"```\n{CLUSTER.yaml.strip()}```", r"line \d+: .*fence"),
    "long preamble": (lambda: "a log line\n" * 30000 + CLUSTER.json, "limit of 256 KiB"),
    "data after gzip": (lambda: gzip.compress(CLUSTER.json.encode()) + b"{}", "damaged at byte"),
    "start missing": (lambda: CLUSTER.json.split("\n", 1)[1], "line 1: .*start is missing"),
    "malformed": (with_fault_on_line_30, "line 30: the JSON is malformed"),
    "wrong type": (lambda: re.sub(r'("readyReplicas": )\d+', r'\1"two"', CLUSTER.json),
                   r"line \d+: in \w+ '.*', 'readyReplicas' should be a whole number"),
    "checksum": (corrupt_gzip, "damaged at byte"),
    "large object": (lambda: '{"items": [{"a": "' + "x" * (33 << 20), "limit of 32 MiB"),
    "deep json": (lambda: '{"a": ' + "[" * 99999 + "]" * 99999 + "}", "limit of 256 levels"),
    "deep yaml": (lambda: "kind: " + "[" * 99999, "limit of 256 levels"),
    "aliases": (alias_bomb, "aliases expand past the limit"),
    "expansion": (lambda: gzip.compress(b" " * (1 << 20)) * 2000, "expands past the limit"),
}


@pytest.mark.parametrize("fault", BAD)
def test_bad_input_names_the_file_and_the_cause(check, fault):
    make, cause = BAD[fault]
    result = check(make())
    assert (result.returncode, result.stdout) == (2, ""), result
    assert re.search(f"saved.txt.*{cause}.*", result.stderr, re.S), result


@pytest.mark.parametrize("fault", [
    "utf-16, no mark", "quoted json", "timed lines", "no-break yaml", "opening fence",
    "long preamble", "cut-off yaml"])
def test_in_a_folder_it_is_a_gap_that_names_the_file(check, tmp_path, fault):
    content = BAD[fault][0]()
    folder = write(tmp_path / "dump", {"all.json": CLUSTER.json})
    (folder / "pasted").write_bytes(content.encode() if isinstance(content, str) else content)
    gaps = check(folder).json()["gaps"]
    assert any(gap["reason"] == "unreadable" and "pasted" in gap["detail"] for gap in gaps), gaps


def test_a_folder_with_no_objects_is_an_error(check, tmp_path):
    result = check(write(tmp_path / "dump", {"README": "hello", "pods.json": ""}))
    assert result.returncode == 2 and "pods.json: it is empty" in result.stderr, result
