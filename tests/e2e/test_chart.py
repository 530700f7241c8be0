"""The chart's values: where it is admitted, what it offers, and what its schema lets pass."""

import json
import re
import shutil

import pytest
import yaml

from monitoring import SHIPPED
from packages import package
from rig import wait_until
from test_deploy import API_SERVER, DEPLOY, GRACE, helm, proc_of, wrong_objects  # noqa: F401

CHART = DEPLOY / "chart"
OPENSHIFT = "--api-versions=security.openshift.io/v1"
OFFERS = {name: {"enabled": True} for name in ("networkPolicy", "serviceMonitor", "prometheusRule")}


@pytest.fixture
def template(host, helm):  # noqa: F811
    return lambda values, *flags, chart=CHART: host.run(
        helm, "template", "x", chart, *flags, "--values", "-", stdin=json.dumps(values))


@pytest.fixture
def objects(template):
    """By kind; of several, the last."""
    def render(*args, **options):
        result = template(*args, **options)
        assert result.returncode == 0, result
        return {item["kind"]: item for item in yaml.safe_load_all(result.stdout) if item}
    return render


def pod_of(workload):
    return workload["spec"]["template"]["spec"]


def test_on_openshift_the_defaults_ask_for_nothing_that_restricted_v2_refuses(objects):
    found = objects({"kinds": {"shipped": {"strimzi": False}}}, OPENSHIFT)
    assert [kind for kind, item in found.items() if "template" in item.get("spec", {})] \
        == ["Deployment"]
    pod = pod_of(found["Deployment"])
    assert pod["securityContext"] == {"runAsNonRoot": True}
    assert not [key for key in pod if key.startswith("host")]
    assert [volume.keys() for volume in pod["volumes"]] == [{"name", "configMap"}]
    (container,) = pod["containers"]
    assert container["securityContext"] == {
        "allowPrivilegeEscalation": False, "readOnlyRootFilesystem": True,
        "capabilities": {"drop": ["ALL"]}, "seccompProfile": {"type": "RuntimeDefault"}}
    assert not [port for port in container["ports"] if "hostPort" in port]


@pytest.mark.parametrize("enabled, flags, runs", [
    ("auto", [], True), ("auto", [OPENSHIFT], False), (True, [OPENSHIFT], True),
    (False, [], False), (None, [], False)])
def test_the_agent_and_its_rights_come_and_go_together(template, enabled, flags, runs):
    text = template({"node": {"enabled": enabled}}, *flags).stdout
    assert "Deployment" in text
    assert {word in text for word in ("DaemonSet", "nodes/pods", "nodes/evidence")} == {runs}


def test_ids_and_the_selinux_type_can_be_set(objects):
    found = objects({"monitor": {"runAsUser": 1000680000, "runAsGroup": 0},
                     "node": {"seLinuxType": "spc_t"}})
    assert pod_of(found["Deployment"])["securityContext"] == {
        "runAsNonRoot": True, "runAsUser": 1000680000, "runAsGroup": 0}
    assert pod_of(found["DaemonSet"])["securityContext"]["seLinuxOptions"] == {"type": "spc_t"}


def test_what_it_offers_is_off_by_default_and_goes_with_the_monitor(objects):
    offered = {"NetworkPolicy", "ServiceMonitor", "PrometheusRule"}
    assert offered <= objects(OFFERS).keys()
    assert not offered & objects({}).keys()
    assert not offered & objects({**OFFERS, "monitor": {"enabled": False}}).keys()


def test_the_network_policy_lets_in_only_those_named(objects):
    def policy(**values):
        found = objects({"networkPolicy": {"enabled": True, **values}})
        spec = found["NetworkPolicy"]["spec"]
        assert spec["podSelector"] == found["Deployment"]["spec"]["selector"]
        assert spec["policyTypes"] == ["Ingress", "Egress"]
        return spec

    peers, rules = [{"podSelector": {}}], [{"to": [{"ipBlock": {"cidr": "192.0.2.0/24"}}]}]
    named = policy(**{"from": peers, "egress": rules})
    assert named["ingress"] == [{"ports": [{"port": 9770}], "from": peers}]
    assert named["egress"] == rules
    assert policy()["ingress"][0]["from"][0] == {
        "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": "monitoring"}}}
    closed = policy(**{"from": []})
    assert "ingress" not in closed and {"port": 6443} in closed["egress"][0]["ports"]


def test_the_service_monitor_gives_the_alerts_the_labels_that_they_expect(objects):
    found = objects({"serviceMonitor": {"enabled": True, "labels": {"release": 1}}})
    service, spec = found["Service"], found["ServiceMonitor"]["spec"]
    assert found["ServiceMonitor"]["metadata"]["labels"]["release"] == "1"
    assert spec["selector"]["matchLabels"] == service["metadata"]["labels"]
    assert service["metadata"]["labels"][spec["jobLabel"]] == "truestatus"
    assert spec["endpoints"] == [{"port": service["spec"]["ports"][0]["name"], "honorLabels": True}]


def test_the_prometheus_rule_passes_the_tests_of_the_alerts(objects, host, tmp_path):
    (tmp_path / "alerts.yaml").write_text(json.dumps(objects(OFFERS)["PrometheusRule"]["spec"]))
    result = host.run("promtool", "test", "rules",
                      shutil.copy(SHIPPED / "alerts_test.yaml", tmp_path))
    assert result.returncode == 0, result


def test_the_schema_has_every_value():
    schema = json.loads((CHART / "values.schema.json").read_text())["properties"]
    values = yaml.safe_load((CHART / "values.yaml").read_text())
    assert {name: part.get("properties", {}).keys() for name, part in schema.items()} \
        == {name: part.keys() for name, part in values.items()}


@pytest.mark.parametrize("values", [
    {"global": {"imageRegistry": "a"}, "enabled": True, "monitor": {"podAnnotations": {}}},
    {"image": {"tag": 1.5, "pullSecrets": ["a"]}, "env": {"A": 1, "B": True}},
    {"monitor": {"replicas": "3", "events": "false", "repair": "true"},
     "node": {"enabled": 1, "runAsUser": "1000", "kubeletInsecureTLS": "true"}},
    {"env": None, "image": {"tag": None, "pullSecrets": ""},
     "monitor": {"resources": None, "extraArgs": None, "tolerations": {}},
     "node": {"tolerations": None, "runAsUser": None, "resources": {"limits": None}}},
    # As `helm upgrade --reuse-values` leaves the values that 0.1.0 did not have.
    {"kinds": None, "networkPolicy": None, "serviceMonitor": None, "prometheusRule": None}])
def test_values_that_worked_with_the_first_release_still_do(objects, values):
    assert {"Deployment", "DaemonSet"} <= objects(values).keys()


@pytest.mark.parametrize("part, key, value", [
    ("monitor", "repair", "false"), ("node", "grantNodesProxy", "no"), ("node", "enabled", "Auto"),
    ("monitor", "replicas", -1), ("node", "runAsUser", "nobody"), ("image", "pullPolicy", "always"),
    ("monitor", "extraArgs", "--grace=1m"), ("image", "pullSecrets", [{"name": "a"}]),
    ("serviceMonitor", "interval", 30), ("networkPolicy", "from", ["monitoring"])])
def test_a_value_that_cannot_do_what_it_says_is_refused_by_name(template, part, key, value):
    result = template({part: {key: value}})
    assert result.returncode != 0 and "schema" in result.stderr and key in result.stderr, result


def test_names_that_look_like_numbers_stay_strings(host, helm):  # noqa: F811
    result = host.run(helm, "template", "7", CHART, "--namespace=8", "--values", "-",
                      stdin=json.dumps(OFFERS))
    assert result.returncode == 0 and not re.search(r": [78]\b(?![-.])", result.stdout), result


def test_it_can_be_a_subchart(objects, tmp_path):
    shutil.copytree(CHART, tmp_path / "charts/truestatus")
    (tmp_path / "Chart.yaml").write_text(json.dumps({
        "apiVersion": "v2", "name": "platform", "version": "1.0.0", "dependencies": [
            {"name": "truestatus", "version": "*", "condition": "truestatus.enabled"}]}))
    found = objects({"global": {"cluster": "prod"}, "truestatus": {
        "enabled": True, "monitor": {"replicas": 1}, **OFFERS}}, chart=tmp_path)
    assert found["Deployment"]["spec"]["replicas"] == 1
    assert pod_of(found["Deployment"])["securityContext"] == {"runAsNonRoot": True}
    assert found["PrometheusRule"]["spec"]["groups"] and "DaemonSet" in found


@pytest.mark.slow
@pytest.mark.fault("lost-availability")
@pytest.mark.parametrize("ids, runs_as", [
    ({}, "65532:"), ({"runAsUser": 1000680000, "runAsGroup": 0}, "1000680000:0\n")],
    ids=["the image's user", "a user such as OpenShift gives"])
def test_the_monitor_works_where_pod_security_is_restricted(
        lab, fault, namespace, template, ids, runs_as):
    lab.load_image(package("*.oci.tar"))
    lab.kubectl("label", "namespace", namespace.name,
                "pod-security.kubernetes.io/enforce=restricted")
    values = {"env": API_SERVER, "monitor": {"extraArgs": [GRACE], **ids},
              "kinds": {"shipped": {"strimzi": False}}, "networkPolicy": {"enabled": True}}
    manifests = template(values, OPENSHIFT, "-n", namespace.name).stdout
    lab.kubectl("apply", "-f", "-", stdin=manifests)
    try:
        assert lab.truestatus("wait", "-f", "-", "--timeout=100s", stdin=manifests).returncode == 0
        for pod in namespace.items("Pod"):
            owner = lab.run("stat", "--format=%u:%g", proc_of(lab, pod),
                            node=pod["spec"]["nodeName"])
            assert owner.stdout.startswith(runs_as)
        assert wait_until(lambda: wrong_objects(lab, namespace.name, "x")) \
            == {(fault.name, "agent")}
    finally:
        lab.kubectl("delete", "--wait=false", "-f", "-", stdin=manifests)
