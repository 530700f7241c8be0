"""A live cluster full of odd but true states must raise no alarm."""

import json

import pytest

from rig import ROOT


@pytest.mark.slow
@pytest.mark.lab(nodes=3)
@pytest.mark.fault("look-alikes")
def test_check_is_silent(binary, lab):
    expect = json.loads((ROOT / "tests" / "cases" / "look-alikes" / "expect.json").read_text())

    result = lab.truestatus("check", "-A", "-o", "json")

    assert result.named("wrong") | result.named("suspect") <= set(expect["may"])
    assert result.json()["summary"]["ok"] >= expect["at_least"]["ok"]
