"""Container images made on the spot, so that nothing is pulled."""

from __future__ import annotations

import hashlib
import io
import json
import platform
import shutil
import subprocess
import tarfile
from collections.abc import Sequence
from pathlib import Path

IMAGE = "lab.invalid/busybox:1"
ARCHITECTURES = {"x86_64": "amd64", "aarch64": "arm64"}


def busybox(tag: str = IMAGE) -> bytes:
    """An archive of a one-layer image that holds Debian's static busybox."""
    binary = shutil.which("busybox") or "/bin/busybox"
    applets = subprocess.check_output([binary, "--list"], text=True).split()
    layer = _tar({"bin/busybox": Path(binary).read_bytes(), "tmp/.keep": b""},
                 links=[f"bin/{applet}" for applet in applets if applet != "busybox"])
    config = {
        "architecture": ARCHITECTURES[platform.machine()], "os": "linux",
        "config": {"Env": ["PATH=/bin"], "Cmd": ["sh", "-c", "trap exit TERM; sleep inf & wait"]},
        "rootfs": {"type": "layers", "diff_ids": ["sha256:" + hashlib.sha256(layer).hexdigest()]}}
    manifest = [{"Config": "config.json", "RepoTags": [tag], "Layers": ["layer.tar"]}]
    return _tar({"layer.tar": layer, "config.json": json.dumps(config).encode(),
                 "manifest.json": json.dumps(manifest).encode()})


def _tar(files: dict[str, bytes], links: Sequence[str] = ()) -> bytes:
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for path, data in files.items():
            entry = tarfile.TarInfo(path)
            entry.size, entry.mode = len(data), 0o755
            archive.addfile(entry, io.BytesIO(data))
        for path in links:
            entry = tarfile.TarInfo(path)
            entry.type, entry.linkname = tarfile.SYMTYPE, "busybox"
            archive.addfile(entry)
    return buffer.getvalue()
