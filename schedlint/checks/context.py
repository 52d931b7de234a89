"""What every check is given, and how a check is declared."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import Any, NamedTuple

from schedlint.checks.catalogue import Rule
from schedlint.checks.finding import Finding
from schedlint.kube.cluster import Cluster
from schedlint.kube.objects import Objects
from schedlint.kube.refs import ObjectRef
from schedlint.simulation.admitted import Admitted
from schedlint.simulation.apply import Applied
from schedlint.simulation.failures import Failure, find_failures
from schedlint.simulation.proofs.prover import Prover
from schedlint.simulation.world import World


class Options(NamedTuple):
    """`survive` holds "node", "zone" or a label key.

    `refused` has what could be read of the objects that the API server refuses; they are not in the manifests.
    `document` gives an object of the manifests as it was written.
    """

    survive: tuple[str, ...] = ()
    policies: tuple[Rule, ...] = ()
    enabled: Callable[[str], bool] = lambda _rule: True
    refused: Objects = Objects.of()
    progress: Callable[[int, int], None] | None = None
    document: Callable[[ObjectRef], Mapping[str, Any]] = lambda _ref: {}


class Context:
    """`cluster` is None without an inventory; `world` is then a cluster with no nodes."""

    def __init__(self, manifests: Objects, cluster: Cluster | None, options: Options) -> None:
        self.manifests, self.cluster, self.options = manifests, cluster, options
        self.document = options.document
        self.world = World(manifests, cluster or Cluster())

    @cached_property
    def applied(self) -> Applied:
        """Where the pods land."""
        return Applied(self.world, self.options.progress)

    @cached_property
    def prover(self) -> Prover:
        return Prover(self.applied)

    @cached_property
    def failures(self) -> list[Failure]:
        """The causes for which pods stay Pending."""
        return find_failures(self.applied, self.prover)

    @cached_property
    def running(self) -> dict[Admitted, None]:
        """The manifests' workloads that come up whole. Only of these is it worth asking what happens next."""
        failing = {admitted for failure in self.failures for admitted in failure.everyone if failure.always}
        whole = [each for each in self.world.scheduled if each.created == each.desired and not each.runs_later]
        return dict.fromkeys(each for each in whole if each not in failing and each not in self.applied.main.waiting)

    @property
    def updated(self) -> list[Admitted]:
        """Those of `running` whose controller replaces their pods at an update."""
        return [each for each in self.running if each.is_updated_in_place]


class Check(NamedTuple):
    """A check of the manifests as a whole. It runs if any of `rules` is on."""

    rules: tuple[str, ...]
    run: Callable[[Context], Iterable[Finding]]
    needs_inventory: bool = False


class WorkloadCheck(NamedTuple):
    """A check that is called for each workload of the manifests, so that a crash can name its file."""

    rules: tuple[str, ...]
    run: Callable[[Admitted, Context], Iterable[Finding]]
    needs_inventory: bool = False


AnyCheck = Check | WorkloadCheck
