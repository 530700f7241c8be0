"""An API server in a few lines, for faults that a real one cannot be made to show to order."""

import itertools
import json
import re
import time

from stand_ins import StandIn

PATH = re.compile(r"/apis?(?:/[^/]+)?/v\d(?:/namespaces/[^/]+)?/([a-z]+)(?:/([^/]+))?")


def status(code, message=""):
    return {"kind": "Status", "code": code, "message": message}


def failed_but_ready(name):
    return {"metadata": {"name": name}, "spec": {"containers": [{"name": "main"}]},
            "status": {"phase": "Failed", "conditions": [{"type": "Ready", "status": "True"}]}}


def start_stream(handler):
    handler.send_response(200)
    handler.send_header("Connection", "close")
    handler.end_headers()


class ToyCluster(StandIn):
    """One namespace, shop, and no selectors. `fault(call, handler)` returns True if it answered."""

    def __init__(self, fault=lambda call, handler: False, tls=None):
        super().__init__(self._answer, tls=tls)
        self.fault, self._objects, self._changes = fault, {}, []
        self._versions = itertools.count(2)
        self.version = 1
        self._objects["namespaces", "shop"] = {"metadata": {"name": "shop"}}
        self.flags = ("-n", "shop", "--server", self.url)

    def put(self, resource, item):
        name, self.version = item["metadata"]["name"], next(self._versions)
        item = {**item, "metadata": {"namespace": "shop", "uid": name, **item["metadata"],
                                     "resourceVersion": str(self.version)}}
        self._objects[resource, name] = item
        self._changes.append((resource, item))
        return item

    def items(self, resource):
        return [item for (kind, _), item in list(self._objects.items()) if kind == resource]

    def asked(self, resource, watch):
        """The lists, or the watches, of that resource so far."""
        return [call for call in self.calls if call.method == "GET"
                and call.path.endswith(f"/{resource}") and ("watch" in call.query) == watch]

    def _answer(self, call, handler):
        if self.fault(call, handler):
            return
        if not (match := PATH.fullmatch(call.path)):
            return handler.reply(200, {"gitVersion": "v1.34.3"})
        resource, name = match.groups()
        if call.method != "GET":
            handler.reply(200, self.put(resource, json.loads(call.body)))
        elif name:
            item = self._objects.get((resource, name))
            handler.reply(200 if item else 404, item or status(404, "not found"))
        elif "watch" in call.query:
            self._stream(resource, int(call.query.get("resourceVersion", 0)), handler)
        else:
            handler.reply(200, {"metadata": {"resourceVersion": str(self.version)},
                                "items": self.items(resource)})

    def _stream(self, resource, after, handler):
        start_stream(handler)
        sent = 0
        while not self.closing.is_set():
            for kind, item in self._changes[sent:]:
                sent += 1
                if kind == resource and int(item["metadata"]["resourceVersion"]) > after:
                    handler.wfile.write(
                        json.dumps({"type": "MODIFIED", "object": item}).encode() + b"\n")
            time.sleep(0.1)
