"""Helpers for the end-to-end tests. conftest.py offers them as fixtures."""

import os
import tempfile

# k8slab reads LAB_DIR when it is imported. Unless told otherwise, keep clear of the user's own lab.
if os.environ.get("LAB_REUSE") != "1":
    os.environ.setdefault("LAB_DIR", os.path.join(tempfile.gettempdir(), f"lab-{os.getpid()}"))

from k8slab.image import IMAGE  # noqa: E402
from k8slab.namespace import Namespace, on_node, pod_template  # noqa: E402

from .lab import Lab  # noqa: E402
from .process import BINARY, ROOT, Process, Result, Runner  # noqa: E402
from .waiting import free_port, wait_until  # noqa: E402

__all__ = ["BINARY", "IMAGE", "ROOT", "Lab", "Namespace", "Process", "Result", "Runner",
           "free_port", "on_node", "pod_template", "wait_until"]
