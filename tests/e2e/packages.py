"""The packages of the program under test, made once for all the tests that need them."""

import functools
import subprocess
import tempfile
from pathlib import Path

from rig import BINARY, ROOT


@functools.cache
def _dist():
    folder = tempfile.TemporaryDirectory(prefix="dist-")  # It goes when the tests end.
    subprocess.run([ROOT / "packaging/package", "--binary", BINARY, "--dist", folder.name],
                   check=True)
    return folder


def package(pattern):
    (found,) = Path(_dist().name).glob(pattern)
    return found
