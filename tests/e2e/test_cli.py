"""The command line and the forms of the report, on dumps."""

import contextlib
import json
import os
import pty
import select
import signal
import socket
import subprocess
import xml.etree.ElementTree as xml

import jsonschema
import pytest
import yaml

from rig import ROOT

CASES = ROOT / "tests" / "cases"
STUCK = ROOT / "examples" / "stuck-not-ready.json"
POD = "Pod/stuck-not-ready/server-74f7444c6b-rj6kp"
CHECK_STUCK = ("check", "--from", STUCK)


def closed(schema):
    """The schema, refusing the fields that it does not describe."""
    if not isinstance(schema, dict):
        return schema
    extra = {"additionalProperties": False} if "properties" in schema else {}
    return {**{key: closed(value) for key, value in schema.items()}, **extra}


def validate(report):
    schema = json.loads((ROOT / "docs" / "report.schema.json").read_text())
    jsonschema.validate(report, closed(schema))


def case(name):
    now = json.loads((CASES / name / "expect.json").read_text()).get("now")
    return "check", "--from", next((CASES / name).glob("cluster*")), *(["--now", now] * bool(now))


def stuck_without(*kinds):
    items = json.loads(STUCK.read_text())["items"]
    return json.dumps({"kind": "List", "items": [i for i in items if i["kind"] not in kinds]})


@contextlib.contextmanager
def on_terminal(host, *argv, env=None, stdin=subprocess.DEVNULL):
    """Yields the process, and a function that reads the screen up to some text or to the end."""
    screen, terminal = pty.openpty()
    variables = {**host.environment(), "TERM": "xterm", **(env or {})}

    def read(until=None, meanwhile=lambda: None):
        seen = b""
        with contextlib.suppress(OSError):  # The terminal has closed.
            while until is None or until not in seen:
                meanwhile()
                if select.select([screen], [], [], 0.05)[0]:
                    seen += os.read(screen, 65536)
        return seen

    with subprocess.Popen(argv, env=variables, stdin=stdin, stdout=terminal,
                          stderr=terminal) as process:
        os.close(terminal)
        try:
            yield process, read
        finally:
            process.kill()
            os.close(screen)


@pytest.mark.parametrize("name", sorted(path.parent.name for path in CASES.glob("*/expect.json")
                                        if '"refusal"' not in path.read_text()))
def test_every_form_tells_the_same_story(truestatus, name):
    results = {form: truestatus(*case(name), "-o", form)
               for form in ("text", "json", "yaml", "junit", "html")}
    report = results["json"].json()
    wrong = [finding for finding in report["findings"] if finding["verdict"] == "wrong"]

    validate(report)
    assert yaml.safe_load(results["yaml"].stdout) == report
    assert {(each.returncode, each.stderr) for each in results.values()} == {(bool(wrong), "")}
    suite = xml.fromstring(results["junit"].stdout).find("testsuite")
    assert len(suite.findall("*/failure")) == int(suite.get("failures")) == len(wrong)
    assert len(suite.findall("testcase")) == int(suite.get("tests"))
    for finding in wrong:
        for form in ("text", "junit", "html"):
            assert finding["object"]["name"] in results[form].stdout


@pytest.mark.fault("stale-watch")
def test_a_live_report_with_a_cause_fits_the_schema(lab, fault):
    report = lab.truestatus("check", "-n", fault.name, "--grace", "3s", "-o", "json").json()
    assert report["staleCaches"] and report["incidents"] and report["findings"][0]["cause"]
    validate(report)


def test_a_dump_gets_advice_but_no_command(truestatus):
    result = truestatus(*CHECK_STUCK)
    assert result.returncode == 1
    assert result.stdout.startswith("WRONG    pod/server-74f7444c6b-rj6kp in stuck-not-ready says")
    assert "restart the kubelet on node-1" in result.stdout
    assert " next " not in result.stdout and "\x1b" not in result.stdout


@pytest.mark.parametrize("scope, found", [
    (["deploy/server"], True),
    (["deployments.apps", "server"], True),
    (["all", "-nstuck-not-ready"], True),
    (["-l", "app in (server, other)"], True),
    (["pod", "-l", "!nothing"], True),
    (["nodes", "node-2"], False),
])
def test_the_scope_chooses_what_is_judged(truestatus, scope, found):
    result = truestatus("-o=json", *CHECK_STUCK, *scope)
    assert result.named() == ({POD} if found else set())
    assert result.json()["summary"]["ok"] > 0


def test_manifests_name_the_objects(truestatus, tmp_path):
    manifest = ("---\n---\nkind: ConfigMap\napiVersion: v1\nmetadata: {name: other}\n---\n"
                "kind: Deployment\napiVersion: apps/v1\n"
                "metadata: {name: server, namespace: stuck-not-ready}\n")
    (tmp_path / "below").mkdir()
    (tmp_path / "below" / "app.yml").write_text(manifest)
    (tmp_path / "README").write_text("not: [a manifest")

    assert truestatus(*CHECK_STUCK, "-ojson", "-f", "-", stdin=manifest).named() == {POD}
    assert truestatus(*CHECK_STUCK, "-ojson", "-Rf", tmp_path).named() == {POD}
    assert "add -R" in truestatus(*CHECK_STUCK, "-f", tmp_path).stderr
    assert "-n says 'x'" in truestatus(*CHECK_STUCK, "-Rf", tmp_path, "-n", "x").stderr
    assert "cannot read the manifest" in truestatus(*CHECK_STUCK, "-f", tmp_path / "README").stderr


def test_a_workload_with_no_name_does_not_stand_for_all(truestatus):
    manifest = "kind: Deployment\napiVersion: apps/v1\nmetadata: {generateName: web-}\n"
    with socket.create_server(("127.0.0.1", 0)) as silent:
        server = f"--server=http://127.0.0.1:{silent.getsockname()[1]}"
        for verb in (CHECK_STUCK, ("rollout", "status", server)):
            result = truestatus(*verb, "-f", "-", stdin=manifest)
            assert "a Deployment in it has no name" in result.stderr


@pytest.mark.parametrize("ignore, code", [
    ("pod-stuck-not-ready", 0),
    ("*:po/stuck-*/server-*", 0),
    ("pod-stuck-not-ready:pod/elsewhere/*", 1),
    ("pdb-status-wrong", 1),
])
def test_ignoring_is_counted(truestatus, ignore, code):
    result = truestatus(*CHECK_STUCK, "-ojson", "--ignore", ignore)
    assert (result.returncode, result.json()["ignored"]) == (code, 1 - code)


def test_the_grace_and_the_time_decide_between_wrong_and_settling(truestatus):
    later = truestatus(*CHECK_STUCK, "-ojson", "--grace=1h", "--now=2030-01-01T01:00:00+01:00")
    assert (later.json()["now"], later.json()["nowSource"]) == ("2030-01-01T00:00:00Z", "flag")
    patient = truestatus(*case("stuck-not-ready"), "-ojson", "--grace", "1h")
    assert (patient.returncode, patient.named("settling")) == (0, {POD})


def test_a_time_before_the_dump_is_pointed_out(truestatus):
    assert "before the dump's last" in truestatus(*CHECK_STUCK, "--now=2020-01-01T00:00:00Z").stdout


@pytest.mark.parametrize("name, code", [
    ("named-ports-sound", 0), ("stale-watch", 3), ("look-alikes-dump", 3), ("report-82405", 1)])
def test_strict_fails_on_doubt(truestatus, name, code):
    assert truestatus(*case(name), "--strict").returncode == code


@pytest.mark.parametrize("arguments, stdin, cause", [
    (["--from", "-"], stuck_without("Pod", "Node", "Deployment"), "facts to judge by are missing"),
    (["--from", STUCK, "-n", "other", "deploy"], None, "no object to check in namespace 'other'"),
    (["--from", STUCK, "-n", "stuck-notready"], None, "did you mean 'stuck-not-ready'?"),
    (["--from", STUCK, "-l", "app=none"], None, "with the labels"),
], ids=["no pods", "another namespace", "a misspelt namespace", "no match"])
def test_judging_nothing_is_a_failure_with_a_report(truestatus, arguments, stdin, cause):
    result = truestatus("check", "-ojson", *arguments, stdin=stdin)
    assert (result.returncode, result.json()["summary"]["ok"]) == (2, 0)
    assert cause in result.stderr


@pytest.mark.parametrize("arguments, message", [
    (["chekc"], "did you mean 'check'?"),
    (["check", "--form", STUCK], "did you mean '--from'?"),
    (["check", "--now", "2026-01-01T00:00:00Z"], "--now is only for dumps"),
    (["check", "--from", "-", "-f", "-"], "only once"),
    (["check", "--from", ""], "an empty path"),
    (["check", STUCK], "give a dump to --from"),
    ([*CHECK_STUCK, "--nodes"], "needs a live cluster"),
    ([*CHECK_STUCK, "--now", "noon"], "is not a time"),
    ([*CHECK_STUCK, "deploy/sever"], "did you mean 'server'?"),
    ([*CHECK_STUCK, "-l", "a b"], "cannot read the selector"),
    (["rules", "pod-stuck"], "there is no rule"),
])
def test_misuse_exits_2_with_the_next_step(truestatus, arguments, message):
    result = truestatus(*arguments)
    assert (result.returncode, result.stdout) == (2, "")
    assert message in result.stderr and "\nnext:  " in result.stderr


def test_a_full_disk_is_an_error(host, binary):
    result = host.run("sh", "-c", '"$0" rules >/dev/full', binary)
    assert result.returncode == 2
    assert "cannot write to standard output" in result.stderr


def test_rules_prints_each_page(truestatus):
    names = [rule["name"] for rule in truestatus("rules", "-o", "json").json()["rules"]]
    assert [line.split()[0] for line in truestatus("rules").stdout.splitlines()] == names
    for name in names:
        assert truestatus("rules", name).stdout == (ROOT / f"docs/rules/{name}.md").read_text()


@pytest.mark.parametrize("env, coloured", [
    ({}, True), ({"NO_COLOR": ""}, True), ({"NO_COLOR": "1"}, False), ({"TERM": "dumb"}, False)])
def test_colour_on_a_terminal(host, binary, env, coloured):
    with on_terminal(host, binary, *CHECK_STUCK, env=env) as (_, read):
        screen = read()
    assert b"WRONG" in screen
    assert (b"\x1b[0m" in screen) == coloured


def test_long_work_shows_progress_and_ctrl_c_ends_it(host, binary):
    more = STUCK.read_bytes()
    with on_terminal(host, binary, "check", "--from=-", stdin=subprocess.PIPE) as (process, read):
        screen = read(b"\r\x1b[K", meanwhile=lambda: os.write(process.stdin.fileno(), more * 20))
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == -signal.SIGINT
    assert screen.startswith(b"\r\x1b[K")
