"""A kept-alive HTTP connection to one of the control plane's programs on loopback."""

from __future__ import annotations

import http.client
import json
import ssl

from conformance.documents import Json


class RecordingError(Exception):
    """The control plane did not reach a state worth recording."""


class Client:
    def __init__(self, port: int, token: str | None = None, *, secure: bool = True) -> None:
        self.headers = {"Authorization": f"Bearer {token}"} if token else {}
        self.link = http.client.HTTPConnection("127.0.0.1", port, timeout=60)
        if secure:
            tls = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)  # the server's certificate is self-signed
            tls.check_hostname, tls.verify_mode = False, ssl.CERT_NONE
            self.link = http.client.HTTPSConnection("127.0.0.1", port, context=tls, timeout=60)

    def request(self, method: str, path: str, body: Json | None = None) -> tuple[int, bytes]:
        try:
            return self._send(method, path, body)
        except (OSError, http.client.HTTPException):  # the server may have closed an idle connection
            return self._send(method, path, body)

    def _send(self, method: str, path: str, body: Json | None) -> tuple[int, bytes]:
        kind = "strategic-merge-patch+json" if method == "PATCH" else "json"
        headers = {**self.headers, "Content-Type": f"application/{kind}"}
        try:
            self.link.request(method, path, json.dumps(body).encode() if body else None, headers)
            reply = self.link.getresponse()
            return reply.status, reply.read()
        except (OSError, http.client.HTTPException):
            self.link.close()
            raise

    def json(self, method: str, path: str, body: Json | None = None) -> Json:
        status, reply = self.request(method, path, body)
        if status >= 400:
            raise RecordingError(f"{method} {path}: {status} {reply[:300].decode(errors='replace')}")
        return dict(json.loads(reply))

    def answers(self, path: str) -> bool:
        try:
            return self.request("GET", path)[0] == 200
        except (OSError, http.client.HTTPException):
            return False
