"""The four ways in which a user looks at a cluster. Each leaves what it saw in a folder."""

from __future__ import annotations

import contextlib
import json
import subprocess
from collections.abc import Callable
from pathlib import Path

from k8slab import api, cluster, sandbox

from .checker import Checker, NoReport, Report, lab_environment

Observer = Callable[[Path], Report]

MONITOR_PORT = 9900
KUBECTL_KINDS = ("nodes,pods,deployments,replicasets,replicationcontrollers,daemonsets,"
                 "statefulsets,jobs,pdb,hpa,services,endpoints,endpointslices,controllerrevisions,"
                 "cronjobs,resourcequotas,pvc,pv,volumeattachments")


def start_observers(checker: Checker, evidence: Path) -> dict[str, Observer]:
    """The monitor that this starts ends with the lab."""
    def check(_: Path) -> Report:
        return checker.check_live("-A")

    def capture(folder: Path) -> Report:
        done = checker.run_live("capture", "-A", str(folder / "capture.tar.gz"))
        if done.returncode > 1:
            raise NoReport(done.stderr)
        return checker.check_file(folder / "capture.tar.gz")

    def kubectl(folder: Path) -> Report:
        try:
            (folder / "dump.json").write_text(cluster.kubectl("get", KUBECTL_KINDS, "-Aojson"))
        except sandbox.LabError as error:
            raise NoReport(error) from error
        return checker.check_file(folder / "dump.json")

    def monitor(_: Path) -> Report:
        status, body = _ask_monitor("/report")
        if status != 200:
            raise NoReport(f"/report gave {status}")
        return Report(json.loads(body))

    command = checker.command("monitor", "-A", "--listen", f"127.0.0.1:{MONITOR_PORT}")
    with (evidence / "monitor.log").open("w") as log:
        subprocess.Popen(command, env=lab_environment(), stdout=log, stderr=log)
    sandbox.wait_for("monitor", lambda: _ask_monitor("/readyz")[0] == 200)
    return {observer.__name__: observer for observer in (check, capture, kubectl, monitor)}


def _ask_monitor(path: str) -> tuple[int, bytes]:
    try:
        with contextlib.closing(api.connect("127.0.0.1", MONITOR_PORT)) as connection:
            connection.request("GET", path)
            response = connection.getresponse()
            return response.status, response.read()
    except OSError:
        return 0, b""
