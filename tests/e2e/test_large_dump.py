"""Dumps that are long enough to be parsed on several threads. They come from bench/generate."""

import functools
import json
import subprocess

import pytest

from rig import ROOT

NOW = ["--now", "2026-01-01T00:00:00Z"]


@functools.cache
def generated(*arguments):
    """The dump, and what was planted in it."""
    made = subprocess.run([ROOT / "bench" / "generate", "--pods=300", *arguments],
                          check=True, capture_output=True, text=True)
    return made.stdout, set(made.stderr.split())


@pytest.mark.parametrize("form", ["json", "jsonl", "yaml"])
def test_just_the_planted_faults_are_found(truestatus, form):
    dump, planted = generated("--plant=3", f"--format={form}")
    result = truestatus("check", "--from", "-", *NOW, "-o", "json", stdin=dump)
    assert len(planted) == 3 and result.named() == planted, result
    assert not result.named("suspect")


def test_the_first_fault_in_a_long_file_is_the_one_that_is_told(truestatus):
    lines = generated("--plant=3", "--format=jsonl")[0].splitlines()
    lines[200] = lines[200].replace('"name":', '"name"::', 1)
    lines[-1] = lines[-1][:50]
    result = truestatus("check", "--from", "-", stdin="\n".join(lines))
    assert result.returncode == 2 and "line 201: the JSON is malformed" in result.stderr, result


def test_a_slice_should_hold_its_own_backends_and_those_that_all_lack(truestatus):
    dump = json.loads(generated("--shape=one-service")[0])
    short, *whole = [item for item in dump["items"] if item["kind"] == "EndpointSlice"]
    ready = [one for one in short["endpoints"] if one["conditions"]["ready"]]
    short["endpoints"].remove(ready[0])
    ready[1]["conditions"] |= {"ready": False, "serving": False}
    result = truestatus("explain", "svc/web", "--from", "-", *NOW, "-o", "json",
                        stdin=json.dumps(dump))
    shown = {branch["label"]: branch for branch in result.json()["tree"]["children"]}
    branch = shown[f"endpointslice/{short['metadata']['name']}"]
    assert len(whole) == 2 and branch["reported"] == f"{len(ready) - 2}/99 backends ready"
    assert branch["actual"] == f"{len(ready)}/100 backends ready"
    assert result.returncode == 1
