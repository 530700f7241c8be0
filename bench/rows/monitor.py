"""The monitor on one core, with the largest cluster and a million pod events."""

from __future__ import annotations

import http.client
import json
import os
import re
import subprocess
import threading
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from .measuring import BINARY, WORK, Cost, Failed, Table
from .replay import Replay
from .samples import Sample

PODS = 150_000
EVENTS = 1_000_000
# The replay answers fresh reads with the cluster as it began. So the caches are probed once, and
# the planted faults confirmed, before the events start, and nothing is compared after that.
FLAGS = ["-A", "--events=false", "--listen=127.0.0.1:0", "--grace=1h", "--probe-interval=1h",
         "--compare-interval=1h"]


class Watched:
    """A running monitor."""

    def __init__(self, process: subprocess.Popen[bytes], log: Path) -> None:
        self.process, self.log = process, log
        self.wait(lambda: "listening" in log.read_text())
        self.address = json.loads(log.read_text().splitlines()[0])["address"]

    def wait(self, condition: Callable[[], object]) -> None:
        deadline = time.monotonic() + 600
        while not condition():
            troubled = '"error":' in self.log.read_text()
            if troubled or self.process.poll() is not None or time.monotonic() > deadline:
                raise Failed(f"the monitor did not get there; see {self.log}")
            time.sleep(0.25)

    def get(self, path: str) -> str:
        with closing(http.client.HTTPConnection(self.address)) as connection:
            connection.request("GET", path)
            return connection.getresponse().read().decode()

    def metric(self, series: str) -> float:
        found = re.search(rf"^truestatus_{series}\S* (\S+)$", self.get("/metrics"), re.MULTILINE)
        return float(found[1]) if found else -1

    def cpu(self) -> float:
        fields = Path(f"/proc/{self.process.pid}/stat").read_text().split()
        return (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")

    def megabytes(self, field: str) -> float:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.partition(f"{field}:")[2].split()[0]) * 1024 / 1e6

    def cost_since(self, cpu: float, wall: float, wrong: set[str]) -> Cost:
        cost = Cost(self.cpu() - cpu, time.monotonic() - wall, self.megabytes("VmHWM"),
                    WORK / "output")
        self.wait(lambda: self.metric('objects{verdict="suspect"') == 0)
        cost.output.write_text(self.get("/report"))
        cost.require_findings(wrong)
        return cost


def measure_monitor(watched: Watched, replay: Replay, wrong: set[str], table: Table) -> None:
    began = time.monotonic()
    watched.wait(lambda: watched.metric("ready") == 1 and watched.metric("stale_caches") == 0)
    start = watched.cost_since(0, began, wrong)
    table.row(f"monitor, {PODS:,} pods: list, judge, probe", start)

    cpu, began = watched.cpu(), time.monotonic()
    replay.go.set()
    watched.wait(lambda: watched.metric("changes_total") >= EVENTS / 4)
    early = watched.megabytes("VmRSS")
    watched.wait(lambda: watched.metric("changes_total") >= EVENTS)
    growth = watched.megabytes("VmRSS") - early
    stream = watched.cost_since(cpu, began, wrong)
    table.row(f"monitor, {EVENTS:,} pod events", stream,
              table.at_least(EVENTS / stream.cpu, 20_000, " events per CPU second"),
              table.at_most(stream.megabytes, 160, " MB"),
              table.at_most(growth, 3, " MB gained after the first quarter"))


def monitor(table: Table) -> None:
    sample = Sample(PODS, "jsonl")
    wrong = sample.wrong()
    log = WORK / "monitor.log"
    with Replay(sample.path, EVENTS) as replay, log.open("w") as stderr:
        threading.Thread(target=replay.serve_forever, daemon=True).start()
        command = ["taskset", "-c", str(max(os.sched_getaffinity(0))), str(BINARY), "monitor",
                   *FLAGS, f"--server=http://127.0.0.1:{replay.server_port}"]
        # With no kubeconfig, so that no credential of the user's goes to the replay.
        with subprocess.Popen(command, stderr=stderr, env={"PATH": os.environ["PATH"],
                                                           "KUBECONFIG": os.devnull}) as process:
            try:
                measure_monitor(Watched(process, log), replay, wrong, table)
            finally:
                process.terminate()
                replay.closing.set()
                replay.shutdown()
