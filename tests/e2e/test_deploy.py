"""The manifests and the chart, run in the lab from the image, under their own accounts."""

import contextlib
import filecmp
import json
import os
import shutil
import subprocess

import pytest
import yaml

from k8slab import binaries
from k8slab.node import address_of
from packages import package
from rig import ROOT, Namespace, free_port, on_node, wait_until

DEPLOY = ROOT / "deploy"
NODES = ("node-1", "node-2")
GRACE = "--grace=3s"
# The lab has no kube-proxy, so the address of the Service "kubernetes" leads nowhere.
API_SERVER = {"KUBERNETES_SERVICE_HOST": "10.77.0.1", "KUBERNETES_SERVICE_PORT": "6443"}


@pytest.fixture(scope="module")
def helm():
    found = shutil.which("helm") or binaries.CACHE / "helm" / "bin" / "helm"
    if not os.path.exists(found):
        if not shutil.which("micromamba"):
            give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
            give_up("this machine lacks helm, and micromamba to get it with")
        subprocess.run(["micromamba", "create", "-qy", "-p", binaries.CACHE / "helm",
                        "-c", "conda-forge", "kubernetes-helm"], check=True)
    return found


def rendered(host, helm, *settings):
    result = host.run(helm, "template", "x", DEPLOY / "chart", *(f"--set={s}" for s in settings))
    assert result.returncode == 0, result
    return [item for item in yaml.safe_load_all(result.stdout) if item]


def writes(items):
    bound = {item["roleRef"]["name"] for item in items if "roleRef" in item}
    return {(verb, resource) for item in items if item["metadata"]["name"] in bound
            for rule in item.get("rules", [])
            for verb in rule["verbs"] for resource in rule["resources"]
            if verb not in ("get", "list", "watch")}


def test_the_manifests_are_the_charts(host, helm, tmp_path):
    path = f"{os.path.dirname(helm)}:{os.environ['PATH']}"
    assert host.run(DEPLOY / "render", tmp_path, env={"PATH": path}).returncode == 0
    fresh = [str(file.relative_to(tmp_path)) for file in tmp_path.rglob("*.yaml")]
    assert fresh and filecmp.cmpfiles(tmp_path, DEPLOY, fresh, shallow=False)[0] == fresh, (
        "run deploy/render")
    assert host.run(helm, "lint", "--strict", DEPLOY / "chart").returncode == 0


def test_the_chart_is_of_this_version(truestatus):
    chart = yaml.safe_load((DEPLOY / "chart/Chart.yaml").read_text())
    assert truestatus("--version").stdout == f"truestatus {chart['appVersion']}\n"


def test_rights_to_write_are_few_and_can_be_turned_off(host, helm):
    reviews = {("create", "tokenreviews"), ("create", "subjectaccessreviews")}
    default = writes(rendered(host, helm))
    assert default == reviews | {("create", "events"), ("create", "leases"), ("update", "leases")}
    assert writes(rendered(host, helm, "monitor.events=false")) == reviews
    repairing = rendered(host, helm, "monitor.repair=true")
    assert {verb for verb, _ in writes(repairing) - default} == {"patch"}
    resources = {resource for item in repairing for rule in item.get("rules", [])
                 for resource in rule["resources"]}
    assert not resources & {"*", "secrets", "configmaps", "nodes/proxy"}


FLEET = {"apiVersion": "example.com/v1", "kind": "Fleet", "plural": "fleets", "children": {
    "boats": {"apiVersion": "sea.example.com/v1", "kind": "Boat", "plural": "boats"}}}


def with_kinds(host, helm, **kinds):
    return host.run(helm, "template", "x", DEPLOY / "chart", "--set=monitor.repair=true",
                    "--values", "-", stdin=json.dumps({"kinds": kinds}))


def rights_in(result):
    assert result.returncode == 0, result
    return {(verb, f"{resource}.{rule['apiGroups'][0]}")
            for item in yaml.safe_load_all(result.stdout) for rule in item.get("rules", [])
            for verb in rule["verbs"] for resource in rule["resources"]}


def reads(*resources):
    return {(verb, resource) for verb in ("get", "list", "watch") for resource in resources}


def test_rights_follow_the_definitions_that_are_on(host, helm):
    values = yaml.safe_load((DEPLOY / "chart/values.yaml").read_text())
    assert values["kinds"]["shipped"] == {file.stem: True for file in DEPLOY.glob("chart/kinds/*")}
    default = rights_in(with_kinds(host, helm))

    def change(**kinds):
        rights = rights_in(with_kinds(host, helm, **kinds))
        return rights - default, default - rights

    nudge = {("patch", "rollouts.argoproj.io")}
    assert change(shipped={"karpenter": False, "argo-rollouts": False}) == (set(), nudge | reads(
        "nodepools.karpenter.sh", "nodeclaims.karpenter.sh", "rollouts.argoproj.io"))
    fleet = reads("fleets.example.com", "boats.sea.example.com")
    assert change(own={"fleet": FLEET}) == (fleet, set())
    text = yaml.safe_dump_all([{**FLEET, "nudge": True}, {
        "apiVersion": "argoproj.io/v1alpha1", "kind": "Rollout", "plural": "rollouts"}])
    assert change(own={"both": text}) == (fleet | {("patch", "fleets.example.com")}, nudge)


@pytest.mark.parametrize("kinds", [
    {"shipped": {"argo": False}}, {"shipped": {"strimzi": "false"}}, {"own": {"x": "kind: ["}},
    {"own": {"x": {**FLEET, "plural": "*"}}},
    {"own": {"x": {**FLEET, "apiVersion": "v1", "plural": "secrets"}}},
    {"own": {"x": {**FLEET, "children": {"keys": {"apiVersion": "/v1", "plural": "secrets"}}}}}])
def test_the_chart_refuses_bad_kinds(host, helm, kinds):
    result = with_kinds(host, helm, **kinds)
    [(key, named)] = kinds.items()
    assert result.returncode != 0 and f"kinds.{key}.{next(iter(named))}" in result.stderr, result


def test_the_program_takes_the_charts_definitions(host, helm, truestatus, tmp_path):
    result = with_kinds(host, helm, shipped={"cloudnative-pg": False}, own={"fleet": FLEET})
    [files] = [item["data"] for item in yaml.safe_load_all(result.stdout) if "data" in item]
    (tmp_path / "..data").mkdir()  # As a kubelet lays out a ConfigMap.
    for name, text in files.items():
        (tmp_path / "..data" / name).write_text(text)
        (tmp_path / name).symlink_to(f"..data/{name}")
    case = ROOT / "tests/cases/postgres-healthy-with-no-ready-pod"
    check = ("check", "--from", case / "cluster.yaml")
    assert truestatus(*check).returncode == 1
    assert truestatus(*check, "--kinds", tmp_path).returncode == 0


def test_every_container_is_confined_and_probed(host, helm):
    pods = [item["spec"]["template"]["spec"] for item in rendered(host, helm, "node.runAsUser=1000")
            if item["kind"] in ("Deployment", "DaemonSet")]
    assert len(pods) == 2
    for pod in pods:
        (container,) = pod["containers"]
        assert pod["securityContext"].get("runAsNonRoot") or pod["securityContext"]["runAsUser"] > 0
        assert container["securityContext"]["readOnlyRootFilesystem"]
        assert container["securityContext"]["capabilities"] == {"drop": ["ALL"]}
        assert container["resources"]["requests"].keys() == {"cpu", "memory"}
        assert container["livenessProbe"] and container["readinessProbe"]


@pytest.fixture
def nodes_prepared(lab):
    """Each node has the image, and its runtime's socket where containerd's usually is."""
    socket = "/run/containerd/containerd.sock"
    lab.load_image(package("*.oci.tar"))
    for node in NODES:
        mount = f"touch {socket} && mount --bind {lab.dir}/{node}/containerd.sock {socket}"
        assert lab.run("sh", "-c", mount, node=node).returncode == 0
    yield
    for node in NODES:
        lab.run("umount", socket, node=node)


@contextlib.contextmanager
def running(lab, namespace):
    """Waits for both workloads, and prints their logs if the test fails."""
    try:
        for workload in ("deployment/truestatus-monitor", "daemonset/truestatus-node"):
            lab.kubectl("-n", namespace, "rollout", "status", workload, "--timeout=100s")
        yield
    except Exception:
        for view in (["get", "pods,events"], ["logs", "--prefix", "-l", "app.kubernetes.io/name"]):
            print(lab.run("kubectl", "-n", namespace, *view))
        raise


def wrong_objects(lab, namespace, release="truestatus"):
    """Asks for the report as the chart's notes say to."""
    port = free_port()
    with lab.spawn("kubectl", "-n", namespace, "port-forward", f"service/{release}-monitor",
                   f"{port}:9770") as forwarding:
        forwarding.wait_for_output("Forwarding")
        _, body = lab.http_get(port, "/report")
    return {(finding["object"]["namespace"], finding["object"]["name"])
            for finding in json.loads(body).get("findings", []) if finding["verdict"] == "wrong"}


def assert_a_pod_with_no_rights_learns_no_name(lab, ours, victim):
    """It knows the UIDs of the victim's pods, and has the token that any pod is given."""
    private = [item["metadata"][field] for kind in ("Pod", "DaemonSet")
               for item in victim.items(kind) for field in ("name", "uid")]
    private = [word for word in private if word != "agent"] + ['"agent"', "/agent", '"main"']
    uids = ",".join(pod["metadata"]["uid"] for pod in victim.items("Pod"))
    monitor = lab.api.items("Pod", ours, "app.kubernetes.io/component=monitor")[0]
    node = monitor["spec"]["nodeName"]  # In the lab, a pod reaches only what is on its own node.
    with lab.namespace("tenant") as tenant:
        tenant.workload("Pod", "curious", service=False, pod=on_node(node))
        tenant.until("Pod", "curious", phase="Running")
        # For curl: the pod's own busybox speaks no TLS that we take.
        network = proc_of(lab, tenant.get("Pod", "curious")) + "/ns/net"
        token = tenant.kubectl("create", "token", "default").strip()
        for_agents = tenant.kubectl("create", "token", "default", "--audience=truestatus-node")

        def ask(server, paths, *headers):
            result = lab.run("nsenter", f"--net={network}", "curl", "--silent", "--insecure",
                             "--write-out", "%{stderr}%{http_code} ", *headers,
                             *(server + path for path in paths), node=node)
            assert not [word for word in private if word in result.stdout], result
            return [int(code) for code in result.stderr.split()]

        paths = ("/report", "/", "/metrics", "/healthz", "/readyz",
                 "/apiservers/10.77.0.2:6443/fresh")
        report, *others = ask(f"http://{monitor['status']['podIP']}:9770", paths)
        assert report == 403 and others[:3] == [200] * 3 and set(others[3:]) <= {200, 503}
        agent = f"https://{address_of(node)}:10270"
        paths = (f"/evidence?uid={uids}", "/pods", "/pods/", "/report", "/metrics", "/healthz")
        assert ask(agent, paths) == [*[401] * 5, 200]
        assert ask(agent, paths, f"-HAuthorization: Bearer {token}") == [*[403] * 5, 200]
        assert ask(agent, paths[:1], f"-HTruestatus-Token: {token}") == [401]
        assert ask(agent, paths[:1], f"-HTruestatus-Token: {for_agents.strip()}") == [403]


def proc_of(lab, pod):
    """The folder of its first container in its node's /proc."""
    node, container = pod["spec"]["nodeName"], pod["status"]["containerStatuses"][0]["containerID"]
    tasks = lab.run("ctr", "--address", lab.dir / node / "containerd.sock", "--namespace=k8s.io",
                    "tasks", "list", node=node).stdout
    pid = next(line.split()[1] for line in tasks.splitlines()
               if line.startswith(container.removeprefix("containerd://")))
    return f"/proc/{pid}"


def spec_caches(lab, name):
    return lab.run("find", "/run/truestatus", "/var/lib/kubelet", lab.dir / name,
                   "-name", "specs.json*", node=name).stdout.split()


def assert_agents_serve_pods(lab, namespace):
    for node in NODES:
        served = lab.run("curl", "--fail", "--unix-socket", "/run/truestatus/node.sock",
                         "http://localhost/pods", node=node).json()
        assert {pod["spec"]["nodeName"] for pod in served["items"]} == {node}
        assert namespace in {pod["metadata"]["namespace"] for pod in served["items"]}


def assert_check_can_ask_the_agents(lab, namespace):
    """The user may not reach a kubelet, so a node with no agent to answer would be a gap."""
    user = lab.user(lab.api.get("ClusterRole", "truestatus-read")["rules"])
    check = ("check", "-n", namespace, "--nodes", GRACE, "-o", "json", "--kubeconfig", user)
    [gap] = lab.truestatus(*check).json()["gaps"]
    assert "token of serviceaccount/truestatus-evidence" in gap["detail"], gap

    lab.kubectl("-n", "truestatus", "create", "rolebinding", user.stem,
                "--role=truestatus-ask-agents", f"--user={user.stem}")
    result = lab.truestatus(*check)
    assert (result.named(), result.json()["gaps"]) == ({f"DaemonSet/{namespace}/agent"}, [])


def overlay(folder, base):
    """What a user of the lab would write over our manifests."""
    env = [{"name": name, "value": value} for name, value in API_SERVER.items()]
    container = "/spec/template/spec/containers/0"
    patches = {
        "Deployment": [{"op": "add", "path": f"{container}/env", "value": env},
                       {"op": "add", "path": f"{container}/args/-", "value": GRACE}],
        "DaemonSet": [{"op": "add", "path": f"{container}/env/-", "value": item} for item in env]}
    (folder / "kustomization.yaml").write_text(json.dumps({
        "resources": [os.path.relpath(base, folder)],
        "patches": [{"target": {"kind": kind}, "patch": json.dumps(patch)}
                    for kind, patch in patches.items()]}))
    return folder


@pytest.mark.fault("lost-availability")
def test_the_manifests_find_a_fault(lab, fault, nodes_prepared, tmp_path):
    lab.kubectl("apply", "-k", overlay(tmp_path, DEPLOY))
    try:
        with running(lab, "truestatus"):
            assert wait_until(lambda: wrong_objects(lab, "truestatus")) == {(fault.name, "agent")}
            wait_until(lambda: any("truestatus" in json.dumps(event)
                                   for event in fault.items("Event")), "the monitor's Event")
            assert_agents_serve_pods(lab, "truestatus")
            assert_check_can_ask_the_agents(lab, fault.name)
            assert_a_pod_with_no_rights_learns_no_name(lab, "truestatus", fault)
            assert fault.get("DaemonSet", "agent")["status"]["numberAvailable"] == 1
        lab.kubectl("apply", "--dry-run=server", "-k", DEPLOY / "repair")
    finally:
        lab.kubectl("delete", "--wait=false", "-k", tmp_path)
        lab.delete_namespace(Namespace("truestatus"))


@pytest.mark.fault("lost-availability", ends=True)
def test_the_chart_finds_a_fault_and_repairs_it(lab, fault, nodes_prepared, helm, namespace):
    assert fault.get("DaemonSet", "agent")["status"]["numberAvailable"] == 1
    values = {"env": API_SERVER, "monitor": {"repair": True, "extraArgs": [GRACE]},
              "kinds": {"shipped": {"strimzi": False}, "own": {"fleet": FLEET}}}
    installed = lab.run(helm, "install", "truestatus", DEPLOY / "chart", "-n", namespace.name,
                        "--values", "-", stdin=json.dumps(values))
    assert installed.returncode == 0, installed
    try:
        with running(lab, namespace.name):
            fault.until("DaemonSet", "agent", numberAvailable=2)
            annotations = fault.get("DaemonSet", "agent")["metadata"]["annotations"]
            assert any(name.startswith("truestatus") for name in annotations)
            assert_agents_serve_pods(lab, namespace.name)
            assert_a_pod_with_no_rights_learns_no_name(lab, namespace.name, fault)
            assert all(spec_caches(lab, name) for name in NODES)
    finally:
        lab.run(helm, "uninstall", "truestatus", "-n", namespace.name)
    wait_until(lambda: not any(spec_caches(lab, name) for name in NODES), "the specs to go", 60)
