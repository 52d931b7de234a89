"""--allow-remote, against a server on loopback."""

import os
import subprocess
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

from tests.engine.samples import without_requests
from tests.support import require_program


@pytest.fixture
def server(project):
    """Serves the folder `served`. `requests` has the paths that were asked for."""

    class Handler(SimpleHTTPRequestHandler):
        def __init__(self, *arguments):
            super().__init__(*arguments, directory=project.root / "served")

        def log_message(self, *_):
            self.server.requests.append(self.path)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as running:
        running.requests, running.url = [], f"http://127.0.0.1:{running.server_port}"
        Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        yield running
        running.shutdown()


def test_a_remote_resource_is_fetched_only_when_allowed(project, server):
    require_program("kustomize")
    project.write("served/web.yaml", without_requests())
    project.write("app/kustomization.yaml", f"resources: ['{server.url}/web.yaml']")
    assert (project.check("app").rules(), server.requests) == (["not-checked"], [])
    expected = [("missing-requests", "app/kustomization.yaml", 1, 1)]
    assert project.check("app", "--allow-remote").positions() == expected
    project.write(".schedlint.yaml", "allowRemote: true")
    assert project.check("app").positions() == expected


def test_a_chart_s_dependency_is_fetched_only_when_allowed(project, server, monkeypatch):
    helm = require_program("helm")
    for name in [name for name in os.environ if name.startswith("HELM_")]:
        monkeypatch.delenv(name)
    for name in ("CACHE", "CONFIG", "DATA"):
        monkeypatch.setenv(f"HELM_{name}_HOME", str(project.root / "helm"))
    project.write("db/Chart.yaml", "apiVersion: v2\nname: db\nversion: 1.0.0")
    project.write("db/templates/db.yaml", without_requests("db"))
    for arguments in (["package", "db", "--destination", "served"], ["repo", "index", "served"]):
        subprocess.run([helm, *arguments], check=True, capture_output=True)
    dependency = f"{{name: db, version: 1.0.0, repository: '{server.url}'}}"
    project.write("app/Chart.yaml", f"apiVersion: v2\nname: app\nversion: 1.0.0\ndependencies: [{dependency}]")
    assert (project.check("app").rules(), server.requests) == (["not-checked"], [])
    assert project.check("app", "--allow-remote").one("missing-requests")["object"] == "Deployment/default/db"
