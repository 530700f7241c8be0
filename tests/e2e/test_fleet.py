"""Several contexts in one run, `-o name`, completion and the k9s plugin. None needs the lab."""

import contextlib
import json
import os
import re
import signal
import socket
import threading
import time
import xml.etree.ElementTree as xml
from pathlib import Path

import pytest
import yaml

from rig import BINARY, ROOT, free_port, wait_until
from test_cli import STUCK, on_terminal, validate
from test_client import self_signed
from toy_cluster import ToyCluster, failed_but_ready, status

pytestmark = pytest.mark.usefixtures("binary")

EXEC_V1 = "client.authentication.k8s.io/v1"
CHECK = ("check", "--grace=0s")


def finished(name):
    return {"metadata": {"name": name}, "spec": {"containers": [{"name": "main"}]},
            "status": {"phase": "Succeeded"}}


def plugin(script):
    """A user whose plugin runs the script, and then gives $token."""
    reply = json.dumps({"apiVersion": EXEC_V1, "kind": "ExecCredential", "status": {"token": "%s"}})
    return {"exec": {"apiVersion": EXEC_V1, "interactiveMode": "IfAvailable", "command": "sh",
                     "args": ["-c", f"{script}; printf '{reply}' \"$token\""]}}


class Fleet:
    """A kubeconfig, and the clusters that it names. The first context is the current one."""

    def __init__(self, host, folder, stack):
        self.host, self.folder, self.stack = host, folder, stack
        self.config = {"clusters": [], "users": [], "contexts": []}
        self.env = {"KUBECONFIG": str(folder / "kubeconfig")}

    def add(self, name, *pods, server=None, user=None, **options):
        cluster, entry = None, {"server": server}
        if user:
            options["tls"], authority = self_signed(self.folder, name)
            entry["certificate-authority"] = str(authority)
        if not server:
            cluster = self.stack.enter_context(ToyCluster(**options))
            entry["server"] = cluster.url
            for pod in pods:
                cluster.put("pods", pod)
        self.config["clusters"].append({"name": name, "cluster": entry})
        self.config["users"].append({"name": name, "user": user or {}})
        self.context(name, name)
        return cluster

    def context(self, name, cluster, namespace="shop"):
        self.config.setdefault("current-context", name)
        entry = {"cluster": cluster, "user": cluster, "namespace": namespace}
        self.config["contexts"].append({"name": name, "context": entry})
        Path(self.env["KUBECONFIG"]).write_text(json.dumps(self.config))

    def run(self, *arguments, **options):
        return self.host.truestatus(*arguments, env=self.env, **options)

    def offers(self, *words):
        result = self.run("__complete", *words)
        assert (result.returncode, result.stderr) == (0, ""), result
        return result.stdout.splitlines()[:-1]


@pytest.fixture
def fleet(host, tmp_path):
    with contextlib.ExitStack() as stack:
        yield Fleet(host, tmp_path, stack)


@pytest.fixture
def three(fleet):
    fleet.add("good", finished("web"))
    fleet.add("bad", failed_but_ready("web"), finished("api"))
    fleet.add("gone", server=f"http://admin:hunter2@127.0.0.1:{free_port()}")
    return fleet


def states(result):
    return {cluster["context"]: cluster["state"] for cluster in result.json()["clusters"]}


def test_every_form_is_one_result_that_names_each_cluster(three):
    results = {form: three.run(*CHECK, "--all-contexts", "-o", form)
               for form in ("text", "json", "yaml", "junit", "html")}
    for result in results.values():
        assert result.returncode == 1 and "hunter2" not in result.stdout + result.stderr, result
        assert all(name in result.stdout for name in ("good", "bad", "gone")), result

    report = results["json"].json()
    validate(report)
    assert states(results["json"]) == {"bad": "wrong", "gone": "unchecked", "good": "ok"}
    assert yaml.safe_load(results["yaml"].stdout)["summary"] == report["summary"]
    assert (report["summary"]["wrong"], report["read"]["Pod"]) == (1, 3)
    assert [finding["context"] for finding in report["findings"]] == ["bad"]
    assert ("gone", "unreachable") in [(gap["context"], gap["reason"]) for gap in report["gaps"]]

    suites = xml.fromstring(results["junit"].stdout)
    assert {suite.get("name"): len(suite.findall("*/failure")) for suite in suites} == {
        "truestatus.bad": 1, "truestatus.gone": 1, "truestatus.good": 0}
    assert (suites.get("failures"), int(suites.get("tests"))) == (
        "2", len(suites.findall("*/testcase")))
    assert results["html"].stdout.count("<html") == results["html"].stdout.count("</main>") == 1
    assert results["text"].stdout.endswith("Of 3 contexts: 1 wrong, 1 not checked, 1 ok.\n")
    assert "repair --context bad " in results["text"].stdout


@pytest.mark.parametrize("verb", ["check", "explain"])
def test_a_cluster_that_was_not_checked_never_passes(three, verb):
    three.add("fine", finished("web"))
    three.add("empty")
    three.add("locked", fault=lambda _, handler: handler.reply(401, status(401)) or True)
    three.context("broken", "no-such-cluster")

    def code(*contexts):
        return three.run(verb, "pods", *(f"--context={name}" for name in contexts)).returncode

    assert code("good", "fine") == 0
    assert {code("good", other) for other in ("gone", "empty", "locked", "broken")} == {3}
    assert code("gone", "locked") == 2
    nothing = three.run(verb, "--context=gone", "--context=locked", "-o", "json").json()
    assert [gap["reason"] for gap in nothing["gaps"]] == ["unreachable", "forbidden"]


def test_explain_gives_one_summary_even_for_a_named_object(three):
    result = three.run("explain", "pod/web", "--grace=0s", "--all-contexts", "-o", "json")
    assert (result.returncode, result.json()["kind"]) == (1, "Summary"), result
    assert {cause["context"] for cause in result.json()["causes"]} == {"bad"}
    assert "Not checked: context gone" in result.stderr
    page = three.run("explain", "--grace=0s", "--all-contexts", "-o", "html").stdout
    assert page.count("<html") == page.count("</main>") == 1


def test_one_cluster_is_named_too(fleet):
    url = fleet.add("good", finished("web")).url
    for verb in (["check"], ["explain"], ["explain", "pod/web"], ["repair"], ["wait", "pod/web"]):
        assert f"Checked in context good ({url})." in fleet.run(*verb).stdout, verb
        assert fleet.run(*verb, "-ojson").json()["cluster"] == {"context": "good", "server": url}
    assert f'hostname="context good ({url})"' in fleet.run("wait", "pod/web", "-ojunit").stdout
    for form in ("text", "json", "junit", "html"):
        result = fleet.run("check", "-o", form, "-s", url.replace("//", "//admin:hunter2@"))
        assert url in result.stdout and "hunter2" not in result.stdout + result.stderr, result
    twice = fleet.run("check", "--context=good", "--context=good", "-o", "json").json()
    validate(twice)
    assert "clusters" not in twice


def test_each_context_has_its_namespace_and_the_same_is_read_once(fleet):
    cluster = fleet.add("a", finished("web"))
    fleet.context("b", "a", "other")
    fleet.context("c", "a")

    def read(*flags):
        clusters = fleet.run("check", "--all-contexts", "-o", "json", *flags).json()["clusters"]
        return [(one["context"], one["namespace"], one["aliases"]) for one in clusters]

    assert read() == [("a", "shop", ["c"]), ("b", "other", [])]
    assert {call.path.split("/")[-2] for call in cluster.asked("pods", False)} == {"shop", "other"}
    assert read("-A") == [("a", "", ["b", "c"])]
    assert read("-n", "shop") == [("a", "shop", ["b", "c"])]


def test_a_manifest_on_standard_input_applies_to_every_cluster(three):
    result = three.run(*CHECK, "--context=good", "--context=bad", "-f", "-", "-o", "json",
                       stdin="{kind: Pod, apiVersion: v1, metadata: {name: web}}")
    assert states(result) == {"good": "ok", "bad": "wrong"}, result


def test_eight_clusters_are_read_at_once_and_no_more(fleet):
    arrived, release = set(), threading.Event()

    def hold(_, handler):
        arrived.add(handler.server)
        release.wait(60)

    for number in range(10):
        fleet.add(f"c{number}", finished("web"), fault=hold)
    with fleet.host.spawn(BINARY, "check", "--all-contexts", env=fleet.env) as running:
        wait_until(lambda: len(arrived) >= 8, "eight clusters to be asked", interval=0.02)
        children = Path(f"/proc/{running.pid}/task/{running.pid}/children").read_text().split()
        assert len(children) == len(arrived) == 8
        os.kill(int(children[0]), signal.SIGKILL)
        release.set()
        result = running.wait()
    assert result.returncode == 3 and "1 not checked, 9 ok" in result.stdout, result
    assert "killed by signal 9" in result.stdout


def test_no_reader_outlives_the_command(fleet):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        fleet.add("a", server=f"http://127.0.0.1:{silent.getsockname()[1]}")
        with fleet.host.spawn(BINARY, "check", "--all-contexts", env=fleet.env) as running:
            with silent.accept()[0] as connection:
                running.stop()
                connection.settimeout(10)
                while connection.recv(4096):
                    pass


def test_plugins_prompt_in_turn_and_each_credential_goes_to_its_own_cluster(fleet):
    user = plugin("printf 'Key: ' >&2; read token")
    clusters = {name: fleet.add(name, finished("web"), user=user) for name in "ab"}
    keyboard, terminal = os.openpty()
    with on_terminal(fleet.host, BINARY, "check", "--all-contexts", env=fleet.env,
                     stdin=terminal) as (process, read):
        for name in clusters:
            assert f"for context {name}.".encode() in read(b"Key: ")
            os.write(keyboard, f"key-{name}\n".encode())
        read()
        assert process.wait(60) == 0
    os.close(keyboard)
    os.close(terminal)
    for name, cluster in clusters.items():
        assert {call.headers["Authorization"] for call in cluster.calls} == {f"Bearer key-{name}"}


def test_what_suits_only_one_cluster_is_refused_before_any_request(fleet):
    clusters = [fleet.add(name, finished("web")) for name in "ab"]
    both = ("--context=a", "--context=b")
    refusals = {("check", "--all-contexts", f"--{flag}=hunter2"): f"--{flag} cannot be used"
                for flag in ("server", "cluster", "user", "token", "username", "password",
                             "client-certificate", "client-key", "certificate-authority",
                             "tls-server-name", "apiserver")}
    for verb in ("repair", "monitor", "node", "wait", "caches", "capture"):
        refusals[(verb, *both)] = f"'{verb}' takes one context, but got 'a' and 'b'"
        refusals[verb, "--all-contexts"] = "only check and explain read several"
    refusals |= {
        ("explain", *both, "--insecure-skip-tls-verify"): "meant for one cluster",
        ("check", *both, "--from", STUCK): "a dump is of one cluster",
        ("check", *both, "--all-contexts"): "cannot be used with --context",
        ("check", *both, "--context="): "a shell variable may be unset",
        ("check", *both, "--context=production"): "there is no context 'production'",
        ("check", *both, "-l", "a b"): "cannot read the selector",
        ("check", "--all-contexts", "--kubeconfig=/dev/null"): "there is no context in",
        ("check", *both, "-o", "name"): "needs one context",
        ("check", "-A", "-o", "name"): "needs one namespace",
        ("check", "--from", STUCK, "-o", "name"): "needs one namespace"}
    for arguments, message in refusals.items():
        result = fleet.run(*arguments)
        assert (result.returncode, result.stdout) == (2, "") and message in result.stderr, result
        assert "hunter2" not in result.stderr
    assert not any(cluster.calls for cluster in clusters)


def test_names_are_those_of_what_is_wrong(three):
    bad = three.run(*CHECK, "--context=bad", "-o", "name")
    assert (bad.returncode, bad.stdout) == (1, "pod/web\n")
    assert bad.stderr.endswith("kubectl --context bad -n shop\n")
    good = three.run(*CHECK, "-o", "name")
    assert (good.returncode, good.stdout, good.stderr) == (0, "", "")


def test_a_name_that_would_lead_kubectl_elsewhere_is_left_out(truestatus, tmp_path):
    pods = [{**failed_but_ready(name), "kind": "Pod", "apiVersion": "v1",
             "metadata": {"name": name, "namespace": namespace, "uid": name}}
            for namespace, name in (("shop", "web"), ("shop", "x --all"), ("other", "db"))]
    (tmp_path / "pods.json").write_text(json.dumps({"kind": "List", "items": pods}))
    check = (*CHECK, "--from", tmp_path / "pods.json", "--now=2030-01-01T00:00:00Z", "-o", "name")
    result = truestatus(*check, "-n", "shop")
    assert result.stdout == "pod/web\n" and "would need quoting" in result.stderr, result


def test_a_name_in_another_namespace_is_left_out(fleet):
    elsewhere = {"name": "web", "namespace": "other"}
    fleet.add("a", {**failed_but_ready("web"), "metadata": elsewhere}, finished("api"))
    result = fleet.run(*CHECK, "-o", "name", "-f", "-",
                       stdin=json.dumps({"kind": "Pod", "apiVersion": "v1", "metadata": elsewhere}))
    assert (result.returncode, result.stdout) == (1, ""), result
    assert "Left out: pod/web in other, which is in another namespace" in result.stderr


def test_completion_asks_the_kubeconfig_and_the_cluster(three):
    three.add("odd", finished("$(reboot)"), finished("a\nb"), finished("plain")).put(
        "customresourcedefinitions", {"metadata": {"name": "certificates.example.io"}})
    assert three.offers("check", "--context", "g") == ["gone", "good"]
    assert three.offers("--context=b") == three.offers("wait", "--cluster", "b") == ["bad"]
    assert three.offers("explain", "-n", "") == ["shop"]
    assert three.offers("explain", "--context=bad", "po/") == ["po/api", "po/web"]
    assert three.offers("rollout", "status", "--context=bad", "pods", "") == ["api", "web"]
    assert three.offers("check", "--context=odd", "pods", "") == ["plain"]
    assert three.offers("check", "--context=odd", "c") == ["certificates.example.io", "cronjobs"]
    assert three.offers("check", "--context=gone", "dep") == ["deployments"]
    assert three.offers("check", "--from", STUCK, "pod/") == three.offers("check", "secret/") == []


def test_completion_gives_up_soon_and_in_silence(fleet, tmp_path):
    fleet.add("slow", user=plugin(f"echo $$ >{tmp_path}/pid; echo log in >&2; sleep 60"))
    began = time.monotonic()
    assert fleet.offers("check", "-n", "") == []
    assert time.monotonic() - began < 10
    command = Path("/proc", (tmp_path / "pid").read_text().strip(), "cwd")
    wait_until(lambda: not command.exists(), "the plugin to end", 10)


def test_bash_completes_a_context_with_colons(fleet):
    fleet.context("arn:aws:eks:prod", "none")
    script = ('source <("$0" completion bash); COMP_LINE="truestatus check --context arn:aws:e"; '
              'COMP_POINT=${#COMP_LINE}; _truestatus "$0" e; echo ${COMPREPLY[@]}')
    assert fleet.host.run("bash", "-c", script, BINARY, env=fleet.env).stdout == "eks:prod\n"


def test_the_k9s_plugin_explains_the_selected_object(three, tmp_path):
    [entry] = yaml.safe_load((ROOT / "deploy/k9s/truestatus.yaml").read_text())["plugins"].values()
    selected = {**three.env, "CONTEXT": "bad", "NAMESPACE": "shop", "NAME": "api",
                "RESOURCE_NAME": "pods", "RESOURCE_VERSION": "v1", "RESOURCE_GROUP": ""}
    arguments = [re.sub(r"\$(\w+)", lambda name: selected[name[1]], word) for word in entry["args"]]
    (tmp_path / "truestatus").symlink_to(BINARY)
    result = three.host.run(entry["command"], *arguments, env={"PATH": f"{tmp_path}:/usr/bin:/bin"})
    assert "pod/api" in result.stdout and "Checked in context bad" in result.stdout, result
