"""A throw-away kube-apiserver on loopback, with no controllers, for the scripts that record what it does.

Each script takes folders that hold a `kube-apiserver`, and finds `etcd` and `openssl` on PATH:

    micromamba create -y -p kube-1.29 -c conda-forge kubernetes-server=1.29 etcd
"""

from __future__ import annotations

import contextlib
import http.client
import json
import secrets
import socket
import ssl
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

START_LIMIT_SECONDS = 240


class ApiServer:
    def __init__(self, port: int, token: str) -> None:
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        tls.check_hostname, tls.verify_mode = False, ssl.CERT_NONE  # its certificate is self-signed
        self.link = http.client.HTTPSConnection("127.0.0.1", port, context=tls, timeout=120)
        self.headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}

    def request(self, method: str, path: str, body: object = None) -> tuple[int, Any]:
        self.link.request(method, path, None if body is None else json.dumps(body), self.headers)
        reply = self.link.getresponse()
        content = reply.read()
        return reply.status, json.loads(content) if content.startswith(b"{") else {"message": content.decode()}

    def get(self, path: str) -> Any:
        return self.request("GET", path)[1]

    def is_ready(self) -> bool:
        try:
            return self.request("GET", "/readyz")[0] == self.request("GET", "/api/v1/namespaces/default")[0] == 200
        except OSError:
            self.link.close()
            return False

    def minor_version(self) -> int:
        return int(self.get("/version")["gitVersion"].split(".")[1])


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


@contextlib.contextmanager
def running(bin_dir: Path, *flags: str) -> Iterator[ApiServer]:
    with contextlib.ExitStack() as stack:
        home = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        log = stack.enter_context((home / "log").open("w"))

        def spawn(*command: str | Path) -> subprocess.Popen[bytes]:
            process = stack.enter_context(subprocess.Popen(command, stdout=log, stderr=log))
            stack.callback(process.kill)
            return process

        key, token, port = home / "key", secrets.token_hex(16), free_port()
        etcd, peer = f"http://127.0.0.1:{free_port()}", f"http://127.0.0.1:{free_port()}"
        subprocess.run(["openssl", "genrsa", "-out", key, "2048"], check=True, capture_output=True)
        (home / "tokens").write_text(f"{token},admin,1,system:masters\n")
        spawn(
            "etcd", f"--data-dir={home}/etcd", "--unsafe-no-fsync", f"--listen-client-urls={etcd}",
            f"--advertise-client-urls={etcd}", f"--listen-peer-urls={peer}",
            f"--initial-advertise-peer-urls={peer}", f"--initial-cluster=default={peer}",
        )  # fmt: skip
        process = spawn(
            bin_dir / "kube-apiserver", f"--etcd-servers={etcd}", f"--cert-dir={home}/certs",
            "--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", f"--secure-port={port}",
            "--endpoint-reconciler-type=none", f"--token-auth-file={home}/tokens", "--allow-privileged",
            "--service-account-issuer=https://127.0.0.1", f"--service-account-key-file={key}",
            f"--service-account-signing-key-file={key}", "--service-cluster-ip-range=10.96.0.0/16", *flags,
        )  # fmt: skip
        server = ApiServer(port, token)
        stack.callback(server.link.close)
        deadline = time.monotonic() + START_LIMIT_SECONDS
        while not server.is_ready():
            if process.poll() is not None or time.monotonic() > deadline:
                raise SystemExit(f"{bin_dir}/kube-apiserver did not start:\n{(home / 'log').read_text()[-2000:]}")
            time.sleep(0.3)
        yield server
