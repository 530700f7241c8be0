"""Runs commands in an environment that holds none of the user's clusters or credentials."""

import contextlib
import json
import os
import signal
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from .waiting import wait_until

ROOT = Path(__file__).resolve().parents[3]
BINARY = Path(os.environ.get("TRUESTATUS") or ROOT / "build" / "truestatus").absolute()
INHERITED = ("PATH", "TMPDIR", "ASAN_OPTIONS", "TSAN_OPTIONS", "UBSAN_OPTIONS")


@dataclass
class Result:
    argv: list
    returncode: int
    stdout: str
    stderr: str

    def json(self):
        try:
            return json.loads(self.stdout)
        except ValueError:
            raise AssertionError(f"the output is not JSON: {self}") from None

    def named(self, verdict="wrong"):
        """The objects that a JSON report gives that verdict, as Kind/namespace/name."""
        objects = [f["object"] for f in self.json()["findings"] if f["verdict"] == verdict]
        return {"/".join(filter(None, (o["kind"], o.get("namespace"), o["name"]))) for o in objects}

    def __str__(self):
        return f"{' '.join(self.argv)} exited {self.returncode}\n{self.stdout}\n{self.stderr}"


class Process:
    """A command in the background. Leaving its `with` block kills it."""

    def __init__(self, argv, command_line, env, cwd=None, stdin=None):
        self.argv = argv
        self._files = [tempfile.NamedTemporaryFile() for _ in range(2)]
        self._popen = subprocess.Popen(
            command_line, env=env, cwd=cwd, stdout=self._files[0], stderr=self._files[1],
            stdin=subprocess.DEVNULL if stdin is None else subprocess.PIPE, start_new_session=True)
        if stdin is not None:
            with contextlib.suppress(BrokenPipeError), self._popen.stdin as pipe:
                pipe.write(stdin.encode() if isinstance(stdin, str) else stdin)

    @property
    def stdout(self):
        """All that it has printed so far."""
        return Path(self._files[0].name).read_text(errors="replace")

    @property
    def stderr(self):
        return Path(self._files[1].name).read_text(errors="replace")

    @property
    def running(self):
        return self._popen.poll() is None

    @property
    def pid(self):
        """The command's own process, below the nsenter that waits for it."""
        def below_nsenter():
            pid = self._popen.pid
            assert self.running, f"it has ended: {self.wait()}"
            while pid and Path(f"/proc/{pid}/comm").read_text() == "nsenter\n":
                children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
                pid = int(children[0]) if children else None
            return pid

        return wait_until(below_nsenter, f"{self.argv[0]} to start", interval=0.02)

    def send_signal(self, number):
        os.kill(self.pid, number)
        if number == signal.SIGCONT:  # nsenter stops when its child does.
            os.killpg(self._popen.pid, number)

    def wait_for_output(self, text, timeout=120):
        """Waits until `text` is on standard output or standard error."""
        def printed():
            running = self.running
            found = text in self.stdout + self.stderr
            assert found or running, f"it ended without printing {text!r}: {self.wait()}"
            return found

        wait_until(printed, f"{text!r} from {self.argv}", timeout, interval=0.1)

    def wait(self, timeout=120):
        try:
            code = self._popen.wait(timeout)
        except subprocess.TimeoutExpired:
            raise AssertionError(f"{self.argv} still runs after {timeout} s\n"
                                 f"{self.stdout}\n{self.stderr}") from None
        return Result(self.argv, code, self.stdout, self.stderr)

    def stop(self, number=signal.SIGTERM, timeout=60):
        if self.running:
            self.send_signal(number)
        return self.wait(timeout)

    def __enter__(self):
        return self

    def __exit__(self, failure, *_):
        if self.running:
            os.killpg(self._popen.pid, signal.SIGKILL)
            self._popen.wait()
        if failure:  # pytest shows this with the failed test.
            print(f"--- {self.argv}\n{self.stdout[-4000:]}\n{self.stderr[-4000:]}")


class Runner:
    """Runs commands on this machine, with an empty home and a KUBECONFIG that names no file.

    In `env`, None removes a variable.
    """

    def __init__(self, home):
        self.home = home

    def environment(self):
        inherited = {name: os.environ[name] for name in INHERITED if name in os.environ}
        return {**inherited, "HOME": str(self.home), "KUBECONFIG": str(self.home / "no-kubeconfig"),
                "LANG": "C.UTF-8", "TZ": "UTC"}

    def command_line(self, argv, node, cwd):
        assert node is None, "only the lab has nodes"
        return argv

    def spawn(self, *argv, env=None, node=None, cwd=None, stdin=None):
        argv = [str(argument) for argument in argv]
        wanted = {**self.environment(), **(env or {})}
        variables = {name: str(value) for name, value in wanted.items() if value is not None}
        return Process(argv, self.command_line(argv, node, cwd), variables, cwd, stdin)

    def run(self, *argv, timeout=120, **options):
        with self.spawn(*argv, **options) as process:
            return process.wait(timeout)

    def truestatus(self, *args, **options):
        return self.run(BINARY, *args, **options)
