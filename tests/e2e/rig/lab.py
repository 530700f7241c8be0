"""The cluster as a test sees it. Every fault is a context manager that mends it."""

import contextlib
import json
import os
import secrets
from pathlib import Path

import pytest

from k8slab import api, cluster, control_plane, faults, image, node, pki, sandbox
from k8slab.namespace import Namespace

from .process import Runner
from .waiting import wait_until

REUSE = os.environ.get("LAB_REUSE") == "1"


class Lab(Runner):
    """run(), spawn() and truestatus() act inside the lab, or with node="node-1" on that node."""

    dir = sandbox.DIR
    kubeconfig = sandbox.DIR / "kubeconfig"  # Through apiserver-1.
    kubeconfig_2 = sandbox.DIR / "kubeconfig-2"  # Through apiserver-2, as the controllers read.

    def __init__(self, home):
        super().__init__(home)
        self.api = api.Api()
        self.spoiled = False  # Set it to have the next test start a new cluster.
        self._deleted = []

    @property
    def minor(self):
        return control_plane.minor()

    def environment(self):
        return {**super().environment(), **cluster.environment()}

    def command_line(self, argv, node, cwd):
        return sandbox.inside(["env", f"--chdir={cwd}", *argv] if cwd else argv, node)

    def kubectl(self, *args, stdin=""):
        """Its output. Raises if it fails. `stdin` is text, or an object to send as JSON."""
        text = stdin if isinstance(stdin, str) else json.dumps(stdin)
        return cluster.kubectl(*map(str, args), stdin=text)

    def kubectl_json(self, *args):
        return json.loads(self.kubectl(*args, "-o", "json"))

    def kubelet_pods(self, name):
        return json.loads(node.reported_pods(name))

    def read(self, path):
        """The bytes of a file that may exist only inside the lab, such as one in pki/."""
        return sandbox.from_outside(path).read_bytes()

    def http_get(self, port, path, host="127.0.0.1", node=None, headers=None):
        """(status, body) of a plain HTTP request in the lab, or (None, "") if nothing answers."""
        try:
            with contextlib.closing(api.connect(host, port, node)) as connection:
                connection.request("GET", path, headers=headers or {})
                response = connection.getresponse()
                return response.status, response.read().decode()
        except ConnectionError:
            return None, ""

    @contextlib.contextmanager
    def namespace(self, prefix="test"):
        space = Namespace.create(f"{prefix}-{secrets.token_hex(3)}")
        try:
            yield space
        finally:
            self.delete_namespace(space)

    def delete_namespace(self, space):
        if sandbox.init_pid():
            space.delete()
            self._deleted.append(space.name)

    def wait_until_quiet(self):
        """Waits until the namespaces of earlier tests are gone. Call it before judging with -A."""
        while self._deleted:
            name = self._deleted.pop()
            wait_until(lambda: not self.api.find("Namespace", name), f"namespace {name} to go")

    def user(self, rules, namespace=None):
        """The kubeconfig of a new user with those RBAC rules, in one namespace or in all."""
        name = f"user-{secrets.token_hex(3)}"
        kind = "Role" if namespace else "ClusterRole"
        metadata = {"name": name, **({"namespace": namespace} if namespace else {})}
        self.api.apply({"kind": kind, "metadata": metadata, "rules": rules})
        self.api.apply({"kind": f"{kind}Binding", "metadata": metadata,
                        "roleRef": {"apiGroup": api.RBAC, "kind": kind, "name": name},
                        "subjects": [{"apiGroup": api.RBAC, "kind": "User", "name": name}]})
        pki.issue_certificate(name, f"/CN={name}")
        path = self.dir / f"{name}.kubeconfig"
        pki.write_kubeconfig(path, name)
        return path

    def load_image(self, archive):
        """Imports a Docker or OCI archive into every node."""
        self._load(Path(archive).read_bytes())

    def tag_image(self, tag):
        """Makes the busybox image known by another name, as a rollout to a new version needs."""
        self._load(image.busybox(tag))

    def restart(self, component):
        """Kills a component, starts it again, and waits until it works."""
        require_own_lab()
        faults.revive(component)

    def stopped(self, component="controller-manager"):
        """Freezes a component with SIGSTOP. It is restarted afterwards."""
        return self._fault(lambda: sandbox.send(component, "STOP"), lambda: self.restart(component))

    def killed(self, component):
        return self._fault(lambda: sandbox.kill(component), lambda: self.restart(component))

    def frozen_watch(self, resource):
        """apiserver-2 hears nothing of a resource (as etcd names it), and catches up afterwards."""
        return self._fault(lambda: faults.set_watch(resource, "freeze"),
                           lambda: faults.set_watch(resource, "mend"))

    def lost_watch(self, resource):
        """As frozen_watch, but the cache keeps the hole until those objects are written again."""
        return self._fault(lambda: faults.set_watch(resource, "lose"),
                           lambda: faults.set_watch(resource, "mend"))

    def partitioned(self, name):
        return self._fault(lambda: faults.partition(name, True), lambda: faults.reconnect(name))

    def deafened(self, name):
        """Refuses that kubelet's next watch of pods."""
        return self._fault(lambda: node.allow_pod_watch(name, False),
                           lambda: faults.hear_again(name))

    @contextlib.contextmanager
    def fault(self, name):
        """Raises a scenario, and yields its namespace. The `fault` marker shares one."""
        require_own_lab()
        scenario = faults.SCENARIOS[name]
        self.wait_until_quiet()
        space = Namespace.create(name)
        try:
            with self._fault(lambda: scenario.cause(space), scenario.mend):
                yield space
        finally:
            self.delete_namespace(space)

    @contextlib.contextmanager
    def _fault(self, cause, mend):
        require_own_lab()
        try:
            cause()
            yield
        finally:
            was_spoiled, self.spoiled = self.spoiled, True
            mend()
            self.spoiled = was_spoiled

    def _load(self, archive):
        for folder in self.dir.glob("node-*/containerd.sock"):
            node.load_image(folder.parent.name, archive)


def require_own_lab():
    if REUSE:
        pytest.skip("it needs a lab of its own, and LAB_REUSE=1 shares one")
