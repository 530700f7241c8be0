"""What the proof does to objects that run no pods, as steps that any case can play."""

from __future__ import annotations

import json
from dataclasses import dataclass
from random import Random
from typing import Any, Literal

from k8slab.api import NAMESPACED, Api, Json

# Stands for the name of the case. That of an object with no namespace begins with it.
CASE = "CASE"


@dataclass(frozen=True)
class Step:
    verb: Literal["create", "patch", "report", "delete"]  # To report is to patch the status.
    item: Json
    change: Json | None = None

    def play(self, api: Api, case: str) -> None:
        item, change = json.loads(json.dumps([self.item, self.change]).replace(CASE, case))
        namespace = case * any(item["kind"] in kinds for kinds in NAMESPACED.values())
        item["metadata"]["namespace"] = namespace
        if self.verb == "create":
            api.create(item)
        elif self.verb == "delete":
            api.delete(item["kind"], item["metadata"]["name"], namespace)
        else:
            api.patch(item, change, "status" * (self.verb == "report"))


@dataclass(frozen=True)
class Story:
    first: tuple[Step, ...] = ()
    later: tuple[Step, ...] = ()  # Once the first pods have settled.


def maybe(random: Random, chance: float, **fields: Any) -> Json:
    return fields if random.random() < chance else {}
