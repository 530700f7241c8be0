"""Dumps: the largest cluster, the awkward shapes, and the smallest run."""

from __future__ import annotations

import shutil
import subprocess

from k8slab import binaries
from k8slab.cluster import Shape

from .measuring import BINARY, ROOT, WORK, Failed, Table, measure
from .samples import Sample

MOST_MEGABYTES = 128


def json_dump(table: Table) -> None:
    sample = Sample(150_000)
    ours = sample.check()
    jq = measure(["jq", "-r", "-f", ROOT / "bench" / "baseline.jq", sample.path], runs=1)
    if set(jq.output.read_text().split()) != sample.wrong():
        raise Failed("jq did not find the planted faults")
    table.row("JSON, 150,000 pods", ours,
              table.at_least(jq.wall / ours.wall, 30, " times less wall time"),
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


def explain(table: Table) -> None:
    sample = Sample(150_000, "json", "unwell")
    ours, check = sample.explain(), sample.check()
    table.row("explain -A, 150,000 pods, 5% unwell", ours,
              table.at_most(ours.cpu / check.cpu, 1.5, " times the CPU"),
              table.at_most(ours.wall / check.wall, 1.5, " times the wall time"))
    table.row("  check", check)
    tenth = Sample(1_000, "jsonl", "one-service").explain_service(10)
    whole = Sample(10_000, "jsonl", "one-service").explain_service(10)
    table.row("explain svc/web, 10,000 backends", whole,
              table.at_most(whole.cpu / tenth.cpu, 15, " times the CPU"))
    table.row("  1,000 backends", tenth)


def growth(table: Table) -> None:
    """Ten times the work should cost about ten times as much. Quadratic code would take 100."""
    every = (Sample.check, Sample.explain, Sample.wait, Sample.repair)
    for work, pods, form, shape, verbs in [
        ("JSON, 150,000 pods", 150_000, "json", "typical", every),
        ("one namespace, 5,000 Services", 150_000, "jsonl", "one-namespace", every),
        ("100 DaemonSets on 5,000 nodes", 500_000, "jsonl", "daemon-sets", every),
        ("one Service, 10,000 endpoints", 10_000, "jsonl", "one-service", every),
        ("150,000 pods, everything wrong", 150_000, "jsonl", "all-wrong", every),
        ("must-gather of 50,000 files", 34_000, "must-gather", "typical", (Sample.check,)),
    ]:
        for verb in verbs:
            tenth = verb(Sample(pods // 10, form, shape), 3)
            whole = verb(Sample(pods, form, shape), 2)
            table.row(f"{verb.__name__}: {work}", whole,
                      table.at_most(whole.cpu / tenth.cpu, 15, " times a tenth's CPU"))


def start(table: Table) -> None:
    runs = 30
    kubectl = shutil.which("kubectl") or binaries.kubernetes(Shape().version) / "kubectl"
    baseline = measure([kubectl, "version", "--client"], runs)
    for work, cost in [("--help", measure([BINARY, "--help"], runs)),
                       ("JSON, 50 pods", Sample(50).check(runs))]:
        table.row(work, cost, table.at_most(cost.cpu / baseline.cpu, 0.5, " of the CPU"),
                  table.at_most(cost.wall / baseline.wall, 0.5, " of the wall time"))
    table.row("  kubectl version --client", baseline)
