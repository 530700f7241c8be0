"""Dumps: the largest cluster, the awkward shapes, and the smallest run."""

from __future__ import annotations

import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from k8slab import binaries
from k8slab.cluster import Shape
from scale.output import write_list, write_must_gather
from scale.plan import NOW, SHAPES, rng
from scale.render import FORMATS

from .measuring import BINARY, ROOT, WORK, Cost, Failed, Table, measure

MOST_MEGABYTES = 128


@dataclass(frozen=True)
class Sample:
    """An input, which is made once and kept."""

    pods: int
    format: str = "json"
    shape: str = "typical"

    @property
    def path(self) -> Path:
        return WORK / f"{self.shape}-{self.pods}.{self.format}"

    def wrong(self) -> set[str]:
        """Makes the input if need be, and names what is wrong in it."""
        answer = self.path.with_name(self.path.name + ".wrong")
        if not answer.exists():
            answer.write_text("\n".join(self._generate()))
        return set(answer.read_text().split())

    def check(self, runs: int = 3) -> Cost:
        wrong = self.wrong()
        cost = measure([BINARY, "check", "--from", self.path, "--now", NOW, "-o", "json"], runs)
        cost.require_findings(wrong, "Pod" if self.shape == "all-wrong" else "")
        return cost

    def _generate(self) -> list[str]:
        rng.seed(1)
        plan = SHAPES[self.shape](self.pods)
        if self.shape == "all-wrong":
            wrong = [f"Pod/{w.namespace}/{pod.name}" for w in plan.workloads for pod in w.pods]
        else:
            wrong = plan.plant(min(5, sum(w.kind == "Deployment" for w in plan.workloads)), 1)
        if self.format == "must-gather":
            write_must_gather(plan, self.path)
        else:
            with self.path.open("w") as out:
                write_list(plan, FORMATS[self.format], out)
        return wrong


def json_dump(table: Table) -> None:
    sample = Sample(150_000)
    ours = sample.check()
    jq = measure(["jq", "-r", "-f", ROOT / "bench" / "baseline.jq", sample.path], runs=1)
    if set(jq.output.read_text().split()) != sample.wrong():
        raise Failed("jq did not find the planted faults")
    table.row("JSON, 150,000 pods", ours, table.at_least(jq.cpu / ours.cpu, 20, " times less CPU"),
              table.at_most(ours.megabytes, MOST_MEGABYTES, " MB"))
    table.row("  jq, recounting only ReplicaSets", jq)


def yaml_dump(table: Table) -> None:
    sample, floor_program = Sample(150_000, "yaml"), WORK / "yaml_floor"
    source = ROOT / "bench" / "yaml_floor.cpp"
    subprocess.run(["g++", "-O2", source, "-lyaml", "-o", floor_program], check=True)
    ours = sample.check(runs=2)
    floor = measure([floor_program, sample.path], runs=2)
    table.row("YAML, 150,000 pods", ours,
              table.at_most(ours.cpu / floor.cpu, 1.8, " times the CPU"),
              table.at_most(ours.wall / floor.wall, 1.0, " times the wall time"),
              table.at_most(ours.megabytes, MOST_MEGABYTES, " MB"))
    table.row("  libyaml's events alone", floor)


def growth(table: Table) -> None:
    """Ten times the work should cost about ten times as much. Quadratic code would take 100."""
    for work, pods, form, shape in [
        ("JSON, 150,000 pods", 150_000, "json", "typical"),
        ("one namespace, 5,000 Services and PDBs", 150_000, "jsonl", "one-namespace"),
        ("100 DaemonSets on 5,000 nodes", 500_000, "jsonl", "daemon-sets"),
        ("one Service with 10,000 endpoints", 10_000, "jsonl", "one-service"),
        ("150,000 pods and all their workloads wrong", 150_000, "jsonl", "all-wrong"),
        ("must-gather of 50,000 files", 36_000, "must-gather", "typical"),
    ]:
        tenth, whole = Sample(pods // 10, form, shape).check(), Sample(pods, form, shape).check(2)
        table.row(work, whole, table.at_most(whole.cpu / tenth.cpu, 15, " times a tenth's CPU"))
        table.row("  a tenth of it", tenth)


def start(table: Table) -> None:
    runs = 30
    kubectl = shutil.which("kubectl") or binaries.kubernetes(Shape().version) / "kubectl"
    baseline = measure([kubectl, "version", "--client"], runs)
    for work, cost in [("--help", measure([BINARY, "--help"], runs)),
                       ("JSON, 50 pods", Sample(50).check(runs))]:
        table.row(work, cost, table.at_most(cost.cpu / baseline.cpu, 0.5, " of the CPU"),
                  table.at_most(cost.wall / baseline.wall, 0.5, " of the wall time"))
    table.row("  kubectl version --client", baseline)
