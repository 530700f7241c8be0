"""`capture` on the real cluster, and `check --from` on what it writes."""

import gzip
import json
import shutil
import signal
import stat
import subprocess

import pytest

from rig import BINARY, ROOT, wait_until

MARKER = "MARKER7f3a"
VERSION_1 = ROOT / "tests" / "data" / "capture-v1.gz"


def records(path):
    return [json.loads(line) for line in gzip.decompress(path.read_bytes()).splitlines()]


def verdicts(result):
    """What a report says, less the dates and prose that differ between two runs."""
    report = result.json()
    wrong = [{key: finding[key] for key in ("rule", "object", "fields", "blame", "affects")}
             for finding in report["findings"] if finding["verdict"] == "wrong"]
    caches = [(cache["server"], cache["resource"], cache["witness"])
              for cache in report["staleCaches"]]
    return result.returncode, wrong, caches, report["gaps"]


@pytest.mark.parametrize("name", [
    pytest.param(name, marks=pytest.mark.fault(name)) for name in
    ("stuck-not-ready", "lost-availability", "stale-watch", "ready-on-dead-node")])
def test_a_capture_of_a_fault_gives_the_live_verdicts(lab, fault, truestatus, tmp_path, name):
    path = tmp_path / f"{name}.gz"
    with lab.spawn(BINARY, "check", "-A", "--grace", "3s", "-o", "json") as checking:
        captured = lab.truestatus("capture", path, "-A", "--grace", "3s")
        live = checking.wait()
    assert (captured.returncode, live.returncode) == (0, 1), (captured, live)

    assert verdicts(truestatus("check", "--from", path, "-o", "json")) == verdicts(live)
    assert len([record for record in records(path) if record.get("kind") == "look"]) >= 2
    # It saw the disagreement for seconds, and no witness is a day old.
    assert truestatus("check", "--from", path, "--grace", "24h", "-o", "json").named() == set()


def test_nothing_private_is_captured(lab, namespace, truestatus, tmp_path):
    command = {"exec": {"command": ["echo", MARKER]}}
    container = {
        "env": [{"name": MARKER, "value": MARKER}], "args": [MARKER], "workingDir": f"/{MARKER}",
        "livenessProbe": command, "lifecycle": {"postStart": command},
        "startupProbe": {"httpGet": {"port": 8080, "path": f"/?{MARKER}",
                                     "httpHeaders": [{"name": "X-Key", "value": MARKER}]},
                         "periodSeconds": 1, "failureThreshold": 100}}
    for kind in ("Deployment", "DaemonSet", "StatefulSet"):
        namespace.workload(kind, kind.lower(), container=container)
        namespace.patch(kind, kind.lower(), {"metadata": {"annotations": {"note": MARKER}}})
    # The runtime's error, and so the pod's status and an Event, quote the command.
    namespace.workload("Job", "fails", container={"command": [MARKER]}, backoffLimit=0)
    namespace.apply({"kind": "Secret", "metadata": {"name": "key"}, "stringData": {"a": MARKER}})
    namespace.until("Job", "fails", failed=1)
    namespace.until("DaemonSet", "daemonset", numberAvailable=2)
    for kind in ("Deployment", "StatefulSet"):
        namespace.until(kind, kind.lower(), availableReplicas=1)
    assert MARKER in json.dumps(namespace.items("Pod", "app=fails")[0]["status"])

    path = tmp_path / "private.gz"
    assert lab.truestatus("capture", path, "-n", namespace.name).returncode == 0

    assert MARKER.encode() not in gzip.decompress(path.read_bytes())
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert records(path)[-1]["serverVersion"].startswith(f"v1.{lab.minor}.")
    live = lab.truestatus("check", "-n", namespace.name, "-o", "json").json()
    replayed = truestatus("check", "--from", path, "-o", "json").json()
    assert replayed["summary"] == live["summary"] and live["summary"]["ok"] > 15


def test_a_capture_knows_that_a_claim_has_no_such_class(lab, namespace, truestatus, tmp_path):
    namespace.apply({"kind": "PersistentVolumeClaim", "metadata": {"name": "data"},
                     "spec": {"accessModes": ["ReadWriteOnce"], "storageClassName": "gp3-typo",
                              "resources": {"requests": {"storage": "1Gi"}}}})
    path = tmp_path / "claim.gz"
    assert lab.truestatus("capture", path, "-n", namespace.name).returncode == 0
    result = truestatus("explain", "--from", path, "--grace", "0s")
    assert "there is no storageclass gp3-typo" in result.stdout, result


@pytest.mark.fault("stale-watch")
def test_a_capture_that_fails_or_is_killed_leaves_the_old_file(lab, fault, tmp_path):
    path = tmp_path / "old.gz"
    path.write_bytes(VERSION_1.read_bytes())
    assert lab.truestatus("capture", path, "-n", "no-such-namespace").returncode == 2
    with lab.spawn(BINARY, "capture", path, "-n", fault.name, "--grace", "1h") as waiting:
        descriptors = ROOT.joinpath("/proc", str(waiting.pid), "fd")
        wait_until(lambda: any(str(tmp_path) in str(link.resolve())
                               for link in descriptors.iterdir()), "the file to be opened")
        waiting.stop(signal.SIGKILL)
    assert (list(tmp_path.iterdir()), path.read_bytes()) == ([path], VERSION_1.read_bytes())

    for target in (tmp_path, tmp_path / "missing" / "new.gz", "/dev/null"):
        result = lab.truestatus("capture", target, "-n", fault.name)
        assert result.returncode == 2 and str(target) in result.stderr, result


def test_version_1_opens_however_it_is_handed_over(truestatus, tmp_path):
    packed = VERSION_1.read_bytes()
    (tmp_path / "folder" / "ticket").mkdir(parents=True)
    (tmp_path / "folder" / "ticket" / "any name").write_bytes(packed)
    archives = [(shutil.make_archive(tmp_path / "sent", form, tmp_path / "folder"), None)
                for form in ("zip", "gztar")]
    printed = [("-", subprocess.check_output(["jq", flags, "."], input=gzip.decompress(packed)))
               for flags in ("-M", "-SC", "-s")]
    (tmp_path / "unpacked").write_bytes(gzip.decompress(packed))
    expected = truestatus("check", "--from", VERSION_1, "-o", "json")
    assert (expected.returncode, expected.named()) == (1, {"Deployment/stale-watch/worker"})

    for source, stdin in [(tmp_path / "folder", None), (tmp_path / "unpacked", None),
                          ("-", packed), ("/dev/stdin", packed), *archives, *printed]:
        result = truestatus("check", "--from", source, "-o", "json", stdin=stdin)
        assert result.stdout == expected.stdout, result


def test_a_capture_that_cannot_be_trusted_is_refused(truestatus, tmp_path):
    packed = VERSION_1.read_bytes()
    newer = gzip.decompress(packed).replace(b'"version":1', b'"version":2', 1)
    path = tmp_path / "bad.gz"
    for content, cause in [(packed[:len(packed) // 2], "cut off"),
                           (gzip.compress(newer), "version 2")]:
        path.write_bytes(content)
        result = truestatus("check", "--from", path)
        assert (result.returncode, result.stdout) == (2, ""), result
        assert str(path) in result.stderr and cause in result.stderr, result
    assert truestatus("check", "--from", VERSION_1, "--from", path).returncode == 2


def test_a_capture_is_read_alone(truestatus, tmp_path):
    shutil.copy(VERSION_1, tmp_path / "a.gz")
    shutil.copy(ROOT / "tests" / "cases" / "stuck-not-ready" / "cluster.json", tmp_path)
    result = truestatus("check", "--from", tmp_path, "-o", "json")
    assert result.named() == {"Deployment/stale-watch/worker"}, result
    assert any("cluster.json beside it" in gap.get("detail", "") for gap in result.json()["gaps"])

    shutil.copy(VERSION_1, tmp_path / "b.gz")
    result = truestatus("check", "--from", tmp_path)
    assert result.returncode == 2 and "a.gz" in result.stderr and "b.gz" in result.stderr, result
