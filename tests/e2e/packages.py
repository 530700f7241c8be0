"""The packages of the program under test, made once for all the tests that need them."""

import functools
import shutil
import subprocess
import tempfile
from pathlib import Path

from rig import BINARY, ROOT

STUCK = ROOT / "examples" / "stuck-not-ready.json"
POD = "Pod/stuck-not-ready/server-74f7444c6b-rj6kp"


@functools.cache
def _dist(*options):
    folder = tempfile.TemporaryDirectory(prefix="dist-")  # It goes when the tests end.
    subprocess.run([ROOT / "packaging/package", "--binary", BINARY, "--dist", folder.name,
                    *options], check=True)
    return folder


def package(pattern, *options):
    (found,) = Path(_dist(*options).name).glob(pattern)
    return found


def assert_it_answers_the_three_questions(host, command, folder):
    """Runs `command` in `folder` on a built-in kind, and on one that has a shipped definition."""
    def run(*arguments):
        result = host.run(*command, *arguments, cwd=folder)
        assert result.returncode == 1, result
        return result

    shutil.copy(STUCK, folder / "stuck.json")
    assert run("check", "--from", "stuck.json", "-o", "json").named() == {POD}
    (server,) = run("wait", "deploy/server", "--from", "stuck.json", "-o", "json").json()["objects"]
    assert server["reason"]["code"] == "stuck-not-ready"
    assert POD.rpartition("/")[2] in run("explain", "deploy/server", "--from", "stuck.json").stdout

    shutil.copy(ROOT / "tests/cases/postgres-healthy-with-no-ready-pod/cluster.yaml", folder)
    assert run("check", "--from", "cluster.yaml", "-o", "json").named() == {"Cluster/shop/pg"}
    assert "status.readyInstances == spec.instances" in run("wait", "--from", "cluster.yaml").stdout
    assert ("cluster.postgresql.cnpg.io/pg in shop: container main is in a crash loop"
            in run("explain", "--from", "cluster.yaml").stdout)
