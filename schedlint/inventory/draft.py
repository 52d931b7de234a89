"""The cluster while its files are being read and merged."""

from collections.abc import Sequence

from schedlint.api.fields import Data
from schedlint.diagnostics.words import quoted
from schedlint.documents.typed_fields import Field
from schedlint.kube.admission.security import PodSecurityDefaults
from schedlint.kube.cluster import Profile, Version
from schedlint.kube.governance import Mutation
from schedlint.kube.nodes import Node, NodePool, counted_nodes
from schedlint.kube.objects import KubeObject
from schedlint.kube.pods import Container
from schedlint.kube.refs import ObjectRef
from schedlint.kube.workloads import Workload

MAX_NODES = 50_000


class Draft:
    """Of two names, versions, profiles or objects, the later stands. Lists unite. Nodes and pools must not repeat."""

    def __init__(self) -> None:
        self.name = ""
        self.version: Version | None = None
        self.nodes: dict[str, Node] = {}
        self.dumped: set[str] = set()
        self.objects: dict[ObjectRef, KubeObject] = {}
        self.stored: dict[ObjectRef, Data] = {}
        self.node_pools: dict[str, NodePool] = {}
        self.profiles: dict[str, Profile] = {}
        self.schedulers: tuple[str, ...] | None = None
        self.admission_plugins: tuple[str, ...] | None = None
        self.feature_gates: dict[str, bool] = {}
        self.pod_security = PodSecurityDefaults()
        self.sidecars: dict[str, Container | bool] = {}
        self.mutations: dict[str, tuple[Mutation, ...]] = {}
        self.complete: set[str] = set()
        self.doubts: list[str] = []
        self.sample_nodes: int = 0  # how many of the nodes are as `schedlint init` wrote them
        self.counted_pools: dict[str, tuple[Node, tuple[str, ...]]] = {}
        self.written_pools: dict[str, Field] = {}
        self.prices: dict[str, float] = {}
        self.running: list[Field] = []
        self.last_pod: tuple[list[object], Workload] | None = None
        self.origins: dict[tuple[str, str], Field] = {}

    def claim(self, what: str, name: str, field: Field) -> None:
        if (what, name) in self.origins:
            raise field.error(f"{what} {quoted(name)} is already defined at {self.origins[what, name].place}")
        self.origins[what, name] = field

    def make_room(self, count: int, field: Field) -> None:
        if len(self.nodes) + count > MAX_NODES:
            raise field.error(f"this makes {len(self.nodes) + count:,} nodes; the limit is {MAX_NODES:,}")

    def add_node(self, node: Node, field: Field) -> None:
        self.make_room(1, field)
        self.claim("node", node.name, field)
        self.nodes[node.name] = node

    def copies(self, pattern: Node, running: int, most: int, zones: Sequence[str], field: Field) -> list[Node]:
        """The nodes of a counted pool, on standby past the first `running`. `field` gave the numbers."""
        if running > most:
            raise field.error(f"the pool has at least {running} nodes, which is above its maximum of {most}")
        self.make_room(most, field)
        pattern = pattern._replace(taints=tuple(taint for taint in pattern.taints if not taint.is_for_start_up))
        self.counted_pools[pattern.pool] = pattern, tuple(zones)
        return counted_nodes(pattern, running, most, zones)
