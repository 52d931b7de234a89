"""What the benchmark compares, and the limit of each comparison."""

from __future__ import annotations

import sys
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Literal, NamedTuple

from benchmarks.make_fleet import declare, make_fleet
from benchmarks.make_shapes import SHAPES

Maker = Callable[[Path], str]  # writes a repository, and returns schedlint's arguments


class Run(NamedTuple):
    """A command in a repository. It starts with an empty cache, unless it is a second run."""

    label: str
    make: Maker
    flags: tuple[str, ...] = ()
    program: tuple[str, ...] = ()  # in place of schedlint
    is_second: bool = False


class Row(NamedTuple):
    name: str
    ours: Run
    peer: Run
    most: float  # the highest ratio that passes
    runs: int = 1
    clock: Literal["cpu", "wall"] = "cpu"
    most_mebibytes: int = 1024


def _fleet(nodes: int, services: int, replicas: int, folder: Path) -> str:
    make_fleet(folder, nodes, services, replicas)
    return "check manifests --inventory cluster.yaml"


def _configured(folder: Path) -> str:
    _SMALL.make(folder)
    declare(folder, 30)
    return "check"


@cache
def _shape(name: str, times: int = 1) -> Run:
    size = SHAPES[name].usual * times
    return Run(f"{name} {size}", lambda folder: SHAPES[name].make(folder, size))


def _second(run: Run) -> Run:
    return run._replace(label=f"{run.label}, second run", is_second=True)


def _conftest(fleet: Run) -> Run:
    policy = Path(__file__).with_name("conftest-policy")
    return Run("conftest", fleet.make, program=("conftest", "test", "--policy", str(policy), "manifests"))


_SMALL = Run("small fleet", partial(_fleet, 30, 20, 3))
_MEDIUM = Run("medium fleet", partial(_fleet, 500, 1000, 10))
_LARGEST = Run("largest fleet", partial(_fleet, 5000, 10000, 15))
_CROWDED = Run("medium fleet, a fifth of the nodes", partial(_fleet, 100, 1000, 10))
_SURVIVING = Run("medium fleet, --survive", _MEDIUM.make, ("--survive", "node", "--survive", "zone"))
_IMPORTS = Run("imports", _SMALL.make, program=(sys.executable, "-c", "import click, ruamel.yaml, jsonschema"))
_MANY, _CAPTURE = _shape("many-targets", 10), _shape("big-capture")
_BUILDS = Run("kustomize alone", _MANY.make, program=("sh", "-ec", 'for app in new/*; do kustomize build "$app"; done'))

ROWS = (
    Row("small", _SMALL, _IMPORTS, 1.5, runs=15),
    Row("configured", Run("small fleet, config and declared inventory", _configured), _SMALL, 1.15, runs=15),
    Row("medium", _MEDIUM, _conftest(_MEDIUM), 0.33, runs=5, clock="wall"),
    Row("largest", _LARGEST, _conftest(_LARGEST), 0.27, runs=3, clock="wall"),
    Row("crowded", _CROWDED, _MEDIUM, 5, runs=3),
    Row("survive", _SURVIVING, _MEDIUM, 5, runs=3),
    Row("many-targets", _MANY, _BUILDS, 2, most_mebibytes=300),
    Row("big-capture", _CAPTURE, Run("one target", _CAPTURE.make, ("--target", "new/api-0")), 3, 3, most_mebibytes=150),
    *(Row(name, _second(_shape(name, 10)), _shape(name, 10), 1 / 3) for name in ("overlays", "charts", "gitops")),
    Row("hook-flux", _second(_shape("hook-flux", 10)), _second(_shape("hook-flux")), 2, runs=3),
    Row("since", _shape("since", 10), _shape("plain", 10), 2, runs=3),
    Row("plan", _shape("plan", 10), _shape("plain", 10), 8),
    *(Row(f"growth-{name}", _shape(name, 10), _shape(name), 12) for name in SHAPES),
)
