"""Fixtures of the end-to-end tests. docs/development.md describes them.

    def test_silent(lab, namespace):
        namespace.workload("Deployment", "web", replicas=2)
        namespace.until("Deployment", "web", readyReplicas=2)
        assert lab.truestatus("check", "-n", namespace.name).returncode == 0

    @pytest.mark.fault("stale-watch")
    def test_found(lab, fault):
        assert lab.truestatus("check", "-n", fault.name, "--grace", "3s").returncode == 1
"""

import signal
import tempfile
from pathlib import Path

import pytest

from rig import BINARY, Lab, Runner
from rig.keeper import Keeper, Need

KEEPER = pytest.StashKey[Keeper]()


def pytest_configure(config):
    # A shell starts background jobs deaf to Ctrl-C, and the programs under test would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    home = tempfile.TemporaryDirectory(prefix="home-")
    config.stash[KEEPER] = Keeper(Lab(Path(home.name)))
    config.add_cleanup(home.cleanup)
    config.add_cleanup(config.stash[KEEPER].close)


@pytest.hookimpl(tryfirst=True)  # Before -m selects.
def pytest_collection_modifyitems(items):
    for item in items:
        if not Need.of(item):
            item.add_marker("offline")
    items.sort(key=lambda item: (need,) if (need := Need.of(item)) else ())


def pytest_runtest_setup(item):
    # A hook runs before every fixture, so fixtures of any scope find the right cluster standing.
    if need := Need.of(item):
        item.config.stash[KEEPER].provide(need)


@pytest.fixture(scope="session")
def binary():
    """The path of the program under test."""
    assert BINARY.exists(), f"there is no {BINARY}; run ./dev build, or set TRUESTATUS"
    return BINARY


@pytest.fixture(scope="session")
def host(tmp_path_factory):
    """Runs or spawns commands outside the lab."""
    return Runner(tmp_path_factory.mktemp("home"))


@pytest.fixture(scope="session")
def truestatus(binary, host):
    """truestatus(*args, stdin=, env=, cwd=) runs the program outside the lab, with no cluster."""
    return host.truestatus


@pytest.fixture(scope="session")
def lab(pytestconfig):
    """The cluster: see rig/lab.py. The `lab` marker asks for another version or size."""
    return pytestconfig.stash[KEEPER].lab


@pytest.fixture
def namespace(lab):
    """A new namespace, deleted afterwards: see lab/k8slab/namespace.py."""
    with lab.namespace() as space:
        yield space


@pytest.fixture
def fault(request, lab):
    """The namespace of the scenario that the test's `fault` marker names."""
    assert request.node.get_closest_marker("fault"), "mark the test with @pytest.mark.fault(NAME)"
    return request.config.stash[KEEPER].fault_namespace
