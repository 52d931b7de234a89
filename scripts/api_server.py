"""A throw-away kube-apiserver with no controllers, for the scripts that record what it does.

Each script takes folders that hold a `kube-apiserver` and an `etcd`, and finds `openssl` on PATH:

    micromamba create -y -p kube-1.29 -c conda-forge kubernetes-server=1.29 etcd
"""

from __future__ import annotations

import contextlib
import json
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from conformance.documents import Json
from conformance.live.client import Client
from conformance.live.plane import ControlPlane


class ApiServer(NamedTuple):
    client: Client

    def request(self, method: str, path: str, body: Json | None = None) -> tuple[int, Any]:
        status, content = self.client.request(method, path, body)
        return status, json.loads(content) if content.startswith(b"{") else {"message": content.decode()}

    def get(self, path: str) -> Any:
        return self.request("GET", path)[1]

    def minor_version(self) -> int:
        return int(self.get("/version")["gitVersion"].split(".")[1])


@contextlib.contextmanager
def running(bin_dir: Path, *flags: str) -> Iterator[ApiServer]:
    with tempfile.TemporaryDirectory() as home:
        plane = ControlPlane(bin_dir, Path(home))
        try:
            plane.start_api_server(*flags)
            yield ApiServer(plane.api)
        finally:
            plane.stop()
