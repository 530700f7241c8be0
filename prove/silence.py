"""Does truestatus stay silent while a real cluster is in upheaval?"""

from __future__ import annotations

import json
import queue
import shutil
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from random import Random

from k8slab import cluster
from k8slab.api import Api
from k8slab.namespace import Namespace

from .checker import Checker, Finding, NoReport
from .churn import Churn
from .dumps import Dump
from .observers import Observer, start_observers
from .supervisor import Supervisor
from .world import NUDGED, nudge

STEP_SECONDS = 1.5
LOOK_SECONDS = 2
# The slowest thing that Kubernetes does unaided: a kubelet's back-off before it lists again.
PATIENCE_SECONDS = 60
NUDGE_SECONDS = 20


@dataclass(frozen=True)
class Alarm:
    finding: Finding
    evidence: Path

    def __str__(self) -> str:
        return f"{self.finding}\n    {self.evidence}"


@dataclass
class Silence:
    churned: float = 0  # Seconds.
    actions: Counter[str] = field(default_factory=Counter)
    checks: Counter[str] = field(default_factory=Counter)  # By observer, as is the next.
    failed_checks: Counter[str] = field(default_factory=Counter)
    in_flight: int = 0  # Checks that saw a disagreement, and rightly did not call it wrong.
    oldest_settling: float = 0  # Seconds.
    lost_leases: int = 0
    true_alarms: list[Alarm] = field(default_factory=list)
    false_alarms: list[Alarm] = field(default_factory=list)

    @property
    def passed(self) -> bool:
        everyone_looked = all(self.checks[name] > failed
                              for name, failed in self.failed_checks.items())
        return not self.false_alarms and self.checks.total() > 0 and everyone_looked

    def __str__(self) -> str:
        return "\n".join([
            f"silence: {len(self.false_alarms)} false alarms in {self.churned / 60:.1f} minutes of "
            f"churn and {self.checks.total()} checks; {len(self.true_alarms)} true alarms",
            f"  actions: {dict(self.actions)}",
            f"  the controller manager lost its Lease and exited {self.lost_leases} times",
            f"  checks: {dict(self.checks)}; {self.in_flight} saw a status in mid-change, the "
            f"oldest after {self.oldest_settling:.0f} s",
            f"  looks that gave no report: {dict(+self.failed_checks)}",
            *(f"  true alarm: {alarm}" for alarm in self.true_alarms),
            *(f"  FALSE ALARM: {alarm}" for alarm in self.false_alarms)])


class Trial:
    def __init__(self, checker: Checker, evidence: Path) -> None:
        self._checker, self._evidence = checker, evidence
        self._api = Api()
        self._result = Silence()
        self._alarms: queue.Queue[Alarm] = queue.Queue()
        self._raised: set[tuple[str, str]] = set()
        self._lock = threading.Lock()
        self._done = threading.Event()

    def run(self, churn: Churn, seconds: float) -> Silence:
        observers = start_observers(self._checker, self._evidence)
        self._result.failed_checks.update(dict.fromkeys(observers, 0))
        with ThreadPoolExecutor(len(observers)) as pool:
            looking = [pool.submit(self._keep_looking, *pair) for pair in observers.items()]
            try:
                self._churn(churn, seconds)
            finally:
                self._done.set()
            for future in looking:
                future.result()
        self._weigh_alarms()
        return self._result

    def _churn(self, churn: Churn, seconds: float) -> None:
        with (self._evidence / "actions.log").open("w", buffering=1) as log:
            while self._result.churned < seconds:
                started, clock = time.monotonic(), time.strftime("%T", time.gmtime())
                action = churn.step()
                print(clock, action, file=log)
                self._result.actions[action.partition(" ")[0]] += 1
                time.sleep(STEP_SECONDS)
                self._result.churned += time.monotonic() - started
                self._weigh_alarms()

    def _keep_looking(self, name: str, observer: Observer) -> None:
        while not self._done.wait(LOOK_SECONDS):
            with tempfile.TemporaryDirectory(dir=self._evidence) as scratch:
                self._look(name, observer, Path(scratch))

    def _look(self, name: str, observer: Observer, scratch: Path) -> None:
        try:
            report = observer(scratch)
        except NoReport as error:  # As while the API server restarts.
            with self._lock, (self._evidence / "no-report.log").open("a") as log:
                self._result.failed_checks[name] += 1
                print(time.strftime("%T", time.gmtime()), name, error, file=log)
            return
        with self._lock:
            self._result.checks[name] += report.count("ok") > 0
            self._result.in_flight += bool(report.findings("settling", "suspect"))
            self._result.oldest_settling = max(self._result.oldest_settling,
                                               report.oldest("settling"))
            for finding in report.findings("wrong"):
                if (finding.key, finding.rule) not in self._raised:
                    self._raised.add((finding.key, finding.rule))
                    folder = Path(tempfile.mkdtemp(prefix=f"alarm-{name}-", dir=self._evidence))
                    shutil.copytree(scratch, folder, dirs_exist_ok=True)
                    (folder / "report.json").write_text(json.dumps(report.raw, indent=1))
                    self._alarms.put(Alarm(finding, folder))

    def _weigh_alarms(self) -> None:
        """With the churn paused, an alarm is true only if it lasts unaided and a nudge ends it.

        The nudge makes the stock controller, not truestatus, say that the status was false.
        """
        alarms = [self._alarms.get() for _ in range(self._alarms.qsize())]
        if not alarms:
            return
        self._save(alarms, "at-once.json")
        lasting = self._lasting(alarms, PATIENCE_SECONDS)
        self._save(lasting, "before-nudge.json")
        for item in Dump.take(self._api).items if lasting else []:
            if item["kind"] in (*NUDGED, "Pod"):
                nudge(self._api, item)
        unmoved = self._lasting(lasting, NUDGE_SECONDS)
        for alarm in alarms:
            true = alarm in lasting and alarm not in unmoved
            (self._result.true_alarms if true else self._result.false_alarms).append(alarm)
            print(f"{'true' if true else 'FALSE'} alarm: {alarm.finding}", flush=True)

    def _lasting(self, alarms: list[Alarm], seconds: float) -> list[Alarm]:
        deadline = time.monotonic() + seconds
        while alarms and time.monotonic() < deadline:
            time.sleep(LOOK_SECONDS)
            report = self._checker.check_live("-A", "--grace", "1s")
            standing = {(finding.key, finding.rule) for finding in report.disagreements()}
            alarms = [a for a in alarms if (a.finding.key, a.finding.rule) in standing]
        return alarms

    def _save(self, alarms: list[Alarm], name: str) -> None:
        for alarm in alarms:
            (alarm.evidence / name).write_text(Dump.take(self._api).as_list())


def listen(checker: Checker, version: str, seed: int, seconds: float, evidence: Path) -> Silence:
    shutil.rmtree(evidence, ignore_errors=True)
    evidence.mkdir(parents=True)
    with cluster.running(cluster.Shape(version, node_grace=40)):
        supervisor = Supervisor()
        churn = Churn(Namespace.create("churn"), Random(seed), supervisor)
        churn.populate()
        with supervisor.watching():
            result = Trial(checker, evidence).run(churn, seconds)
        result.lost_leases = supervisor.exits
        return result
