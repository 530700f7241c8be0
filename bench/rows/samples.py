"""Generated inputs, and what each verb must say of them."""

from __future__ import annotations

import functools
import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from scale.output import write_list, write_must_gather
from scale.plan import NOW, SHAPES, rng
from scale.render import FORMATS

from .measuring import BINARY, ROOT, WORK, Cost, Failed, measure, name_of, require_same

WORKLOADS = ("DaemonSet", "Deployment", "StatefulSet")


@functools.cache
def inputs() -> Path:
    """A folder for each state of the generator, so that no stale input is measured."""
    source = b"".join(path.read_bytes() for path in sorted(ROOT.glob("bench/scale/*.py")))
    folder = WORK / f"inputs-{hashlib.sha256(source).hexdigest()[:8]}"
    folder.mkdir(parents=True, exist_ok=True)
    return folder


@dataclass(frozen=True)
class Sample:
    """An input, which is made once and kept."""

    pods: int
    format: str = "json"
    shape: str = "typical"

    @property
    def path(self) -> Path:
        return inputs() / f"{self.shape}-{self.pods}.{self.format}"

    def wrong(self) -> set[str]:
        """Makes the input if need be, and names what is wrong in it."""
        return set(self._answers()["wrong"])

    def check(self, runs: int = 3) -> Cost:
        cost, _ = self._run(runs, "check")
        cost.require_findings(self.wrong(), "Pod" if self.shape == "all-wrong" else "")
        return cost

    def explain(self, runs: int = 3) -> Cost:
        cost, summary = self._run(runs, "explain", "-A")
        named = [cause["object"] for cause in summary["causes"] if "object" in cause]
        named += [held["object"] for cause in summary["causes"] for held in cause["holdsUp"]]
        # A Deployment is held up by its planted ReplicaSet only if that leaves it short.
        either = {name.replace("ReplicaSet", "Deployment").rpartition("-")[0]
                  for name in self.wrong() if name.startswith("ReplicaSet")}
        require_same({name_of(one) for one in named if one["kind"] in WORKLOADS} - either,
                     set(self._answers()["unwell"] + self._answers()["stuck"]) - either)
        if self.shape != "all-wrong":  # There the workloads speak for their pods.
            require_same({name_of(one) for one in named if one["kind"] == "ReplicaSet"},
                         self.wrong())
        return cost

    def explain_service(self, runs: int = 3) -> Cost:
        cost, explanation = self._run(runs, "explain", "svc/web", "-n", "all")
        actual, wanted = explanation["tree"]["actual"], self._answers()["ready"]
        if actual != f"{wanted}/{self.pods} backends ready":
            raise Failed(f"explain found {actual}, where {wanted} are")
        return cost

    def wait(self, runs: int = 3) -> Cost:
        cost, result = self._run(runs, "wait", "-A")
        require_same({name_of(one["object"]) for one in result["objects"]
                      if one["object"]["kind"] in WORKLOADS and one["state"] != "done"},
                     set(self._answers()["unwell"] + self._answers()["stuck"]))
        return cost

    def repair(self, runs: int = 3) -> Cost:
        cost, plan = self._run(runs, "repair", "-A")
        objects = (one["finding"]["object"] for one in plan["repairs"])
        require_same({name_of(one) for one in objects if one["kind"] == self._kind_planted},
                     self.wrong())
        return cost

    @property
    def _kind_planted(self) -> str:
        return "Pod" if self.shape == "all-wrong" else "ReplicaSet"

    def _run(self, runs: int, *words: str) -> tuple[Cost, Any]:
        self._answers()
        cost = measure([BINARY, *words, "--from", self.path, "--now", NOW, "-o", "json"], runs)
        return cost, json.loads(cost.output.read_text())

    def _answers(self) -> Any:
        answers = self.path.with_name(self.path.name + ".answers")
        if not answers.exists():
            answers.write_text(json.dumps(self._generate()))
        return json.loads(answers.read_text())

    def _generate(self) -> dict[str, object]:
        rng.seed(1)
        plan = SHAPES[self.shape](self.pods)
        if self.shape == "all-wrong":
            wrong = [f"Pod/{w.namespace}/{pod.name}" for w in plan.workloads if w.stuck
                     for pod in w.pods]
        else:
            wrong = plan.plant(min(5, sum(w.kind == "Deployment" for w in plan.workloads)), 1)
        if self.format == "must-gather":
            write_must_gather(plan, self.path)
        else:
            with self.path.open("w") as out:
                write_list(plan, FORMATS[self.format], out)
        workloads = {f"{w.kind}/{w.namespace}/{w.name}": w for w in plan.workloads
                     if w.kind in WORKLOADS}
        return {
            "wrong": wrong,
            "unwell": [name for name, w in workloads.items() if any(p.trouble for p in w.pods)],
            "stuck": [name for name, w in workloads.items() if w.stuck],
            "ready": sum(pod.ready for w in plan.workloads for pod in w.pods),
        }
