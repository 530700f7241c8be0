"""A running `truestatus monitor`, and the Prometheus that scrapes it, as tests see them."""

import contextlib
import http.client
import json
import re
from urllib.parse import quote

from rig import BINARY, ROOT, Lab, free_port, wait_until

SHIPPED = ROOT / "deploy" / "monitoring"
SAMPLE = re.compile(r"^(\w+)(?:\{(.*)\})? (\S+)$", re.MULTILINE)


class Monitor:
    def __init__(self, runner, process, port):
        self._runner, self.process, self.port = runner, process, port

    def get(self, path):
        if isinstance(self._runner, Lab):
            return self._runner.http_get(self.port, path)
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.port, 60)) as client:
            client.request("GET", path)
            response = client.getresponse()
            return response.status, response.read().decode()

    def status(self, path):
        return self.get(path)[0]

    def metric(self, name, **labels):
        """The sum of the series that have those labels."""
        wanted = [f'{key}="{value}"' for key, value in labels.items()]
        return sum(float(value) for family, has, value in SAMPLE.findall(self.get("/metrics")[1])
                   if family == f"truestatus_{name}" and all(label in has for label in wanted))

    def until(self, name, value=1, **labels):
        wait_until(lambda: self.metric(name, **labels) >= value, f"{name}{labels} >= {value}", 90)

    def report(self):
        """None while it is blind."""
        status, body = self.get("/report")
        return json.loads(body) if status == 200 else None

    def logged(self, message):
        lines = [json.loads(line) for line in self.process.stderr.split("\n")[:-1]]
        return [line for line in lines if line["msg"] == message]


@contextlib.contextmanager
def monitor(runner, *args, ready=True, host="127.0.0.1"):
    port = free_port()
    with runner.spawn(BINARY, "monitor", "--listen", f"{host}:{port}", *args) as process:
        process.wait_for_output('"ready"' if ready else '"listening"')
        yield Monitor(runner, process, port)


@contextlib.contextmanager
def prometheus(lab, folder, target):
    """Scrapes a monitor, with the shipped alert rules. Yields a function from PromQL to series."""
    config = folder / "prometheus.yml"
    config.write_text(json.dumps({
        "global": {"scrape_interval": "1s", "evaluation_interval": "1s"},
        "rule_files": [str(SHIPPED / "alerts.yaml")],
        "scrape_configs": [{"job_name": "truestatus",
                            "static_configs": [{"targets": [f"127.0.0.1:{target.port}"]}]}]}))
    port = free_port()

    def query(expression):
        status, body = lab.http_get(port, f"/api/v1/query?query={quote(expression)}")
        assert status in (None, 200, 503), f"{expression}: {body}"
        return json.loads(body)["data"]["result"] if status == 200 else []

    with lab.spawn("prometheus", f"--config.file={config}", f"--storage.tsdb.path={folder}/data",
                   f"--web.listen-address=127.0.0.1:{port}"):
        wait_until(lambda: query("truestatus_ready"), "the first scrape")
        yield query
