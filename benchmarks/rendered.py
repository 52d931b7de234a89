"""Repositories that need Helm or Kustomize. Each function writes one, and returns schedlint's arguments."""

from __future__ import annotations

from pathlib import Path

from benchmarks.manifests import CONFIG, budget, companion, nodes_for, project, service, team, workload, write
from benchmarks.one_target import captured

_FLUX_KUSTOMIZATION = "kustomize.toolkit.fluxcd.io/v1"
_OWN_REPOSITORY = "{kind: GitRepository, name: flux-system, namespace: flux-system}"


def flux_kustomization(name: str, path: str) -> str:
    body = f"spec:\n  path: ./{path}\n  sourceRef: {{kind: GitRepository, name: flux-system}}\n"
    return companion(_FLUX_KUSTOMIZATION, "Kustomization", name, "flux-system", body)


def overlays(root: Path, size: int) -> str:
    """SIZE overlays of one base of 20 services."""
    project(root, 9, CONFIG)
    for index in range(20):
        write(root / f"base/svc-{index}.yaml", *service(index))
    write(root / "base/kustomization.yaml", "resources:\n" + "".join(f"  - svc-{index}.yaml\n" for index in range(20)))
    for index in range(size):
        text = f"namespace: env-{index}\nresources:\n  - ../../base\n"
        text += f"replicas:\n  - {{name: svc-0, count: {2 + index % 3}}}\n"
        write(root / f"overlays/env-{index}/kustomization.yaml", text)
    return "check"


def charts(root: Path, size: int) -> str:
    """SIZE small charts."""
    project(root, 9, CONFIG)
    for index in range(size):
        chart, name = root / f"charts/svc-{index}", f"svc-{index}"
        write(chart / "Chart.yaml", f"apiVersion: v2\nname: {name}\nversion: 1.0.0\n")
        write(chart / "values.yaml", "replicas: 3\n")
        write(chart / "templates/deployment.yaml", workload(name, "{{ .Values.replicas }}", 250, 256))
        write(chart / "templates/budget.yaml", budget(name, ""))
    return "check"


def hook_flux(root: Path, size: int) -> str:
    """One changed file, in a repository of SIZE applications with three overlays and Flux objects each."""
    project(root, 9, CONFIG)
    for index in range(size):
        app = f"apps/svc-{index}"
        write(root / app / "base/app.yaml", *service(index, has_budget=True))
        write(root / app / "base/kustomization.yaml", "resources:\n  - app.yaml\n")
        for stage in ("dev", "staging", "prod"):
            write(root / app / stage / "kustomization.yaml", f"namespace: {stage}\nresources:\n  - ../base\n")
            flux = flux_kustomization(f"svc-{index}-{stage}", f"{app}/{stage}")
            write(root / f"clusters/{stage}/svc-{index}.yaml", flux)
    return "check apps/svc-0/base/app.yaml"


def many_targets(root: Path, size: int, running: int | None = None) -> str:
    """SIZE kustomizations of one service each, against a capture of SIZE other services."""
    captured(root, running or size)
    write(root / ".schedlint.yaml", CONFIG + "exclude: [apps/]\n")
    for index in range(size):
        write(root / f"new/api-{index}/app.yaml", *service(index, prefix="api", has_budget=True))
        write(root / f"new/api-{index}/kustomization.yaml", "resources:\n  - app.yaml\n")
    return "check"


def big_capture(root: Path, size: int) -> str:
    """SIZE kustomizations of one service each, against a capture of 2,000 other services on 315 nodes."""
    return many_targets(root, size, 2000)


def gitops(root: Path, size: int) -> str:
    """A whole Flux cluster: SIZE HelmReleases of one chart, in a kustomization for each team of ten."""
    project(root, nodes_for(size), CONFIG)
    name = "{{ .Release.Name }}"
    write(root / "charts/app/Chart.yaml", "apiVersion: v2\nname: app\nversion: 1.0.0\n")
    write(root / "charts/app/values.yaml", "replicas: 2\n")
    write(root / "charts/app/templates/deployment.yaml", workload(name, "{{ .Values.replicas }}", 500, 512))
    write(root / "charts/app/templates/budget.yaml", budget(name, ""))
    origin = "spec:\n  url: https://example.com/fleet.git\n"
    write(
        root / "clusters/prod/flux-system/gotk-sync.yaml",
        companion("source.toolkit.fluxcd.io/v1", "GitRepository", "flux-system", "flux-system", origin),
        flux_kustomization("flux-system", "clusters/prod"),
    )
    for first in range(0, size, 10):
        space, indexes = team(first), range(first, min(first + 10, size))
        write(root / f"clusters/prod/{space}.yaml", flux_kustomization(space, f"apps/{space}"))
        write(root / f"apps/{space}/namespace.yaml", companion("v1", "Namespace", space, "", ""))
        resources = "".join(f"  - svc-{index}.yaml\n" for index in indexes)
        write(
            root / f"apps/{space}/kustomization.yaml",
            f"namespace: {space}\nresources:\n  - namespace.yaml\n{resources}",
        )
        for index in indexes:
            body = f"spec:\n  chart:\n    spec:\n      chart: ./charts/app\n      sourceRef: {_OWN_REPOSITORY}\n"
            body += f"  values:\n    replicas: {2 + index % 3}\n"
            release = companion("helm.toolkit.fluxcd.io/v2", "HelmRelease", f"svc-{index}", "", body)
            write(root / f"apps/{space}/svc-{index}.yaml", release)
    return "check"
