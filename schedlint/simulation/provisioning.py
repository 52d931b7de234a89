"""Whether a Karpenter NodePool could make a node for a pod. What it could provide is never an error."""

from __future__ import annotations

from collections.abc import Sequence

from schedlint.kube.nodes import Provisioner
from schedlint.kube.selectors import Requirement, satisfiable
from schedlint.kube.taints import PREFER_NO_SCHEDULE, tolerated
from schedlint.scheduler.plugins.volume_restrictions import exclusive_claims
from schedlint.scheduler.pod import Pod
from schedlint.scheduler.state import State

# Labels in these domains come from the cloud provider or the kubelet, whether or not the NodePool names them.
_PROVIDED_DOMAINS = ("kubernetes.io", "k8s.io", "karpenter.sh", "k8s.aws", "amazonaws.com", "azure.com", "gke.io")
_ROLE_PREFIX = "node-role.kubernetes.io/"


def _can_label(pool: Provisioner, key: str, wanted: Sequence[Requirement]) -> bool:
    if key in pool.labels:
        return all(each.admits(pool.labels[key]) for each in wanted)
    offered = [each for each in pool.requirements if each.key == key]
    provided = "/" in key and key.split("/")[0].endswith(_PROVIDED_DOMAINS) and not key.startswith(_ROLE_PREFIX)
    if not offered and not provided:
        return all(each.admits(None) for each in wanted)
    is_set = [Requirement(key, "Exists")] if any(each.operator != "DoesNotExist" for each in offered) else []
    return satisfiable([*offered, *is_set, *wanted])


def could_host(pool: Provisioner, pod: Pod) -> bool:
    spec = pod.spec
    if pod.pinned or spec.node_name or any(claim.fault for claim in pod.claims):
        return False
    if not all(taint.effect == PREFER_NO_SCHEDULE or tolerated(taint, spec.tolerations) for taint in pool.taints):
        return False
    selector = [Requirement(key, "In", (value,)) for key, value in spec.node_selector.items()]
    terms = [
        [*selector, *term.expressions] for term in spec.required_nodes or () if term.expressions and not term.fields
    ]
    return any(
        all(_can_label(pool, key, [each for each in term if each.key == key]) for key in {each.key for each in term})
        for term in (terms if spec.required_nodes is not None else [selector])
    )


def _most_replicas(pod: Pod, pools: Sequence[Provisioner], state: State) -> int | None:
    """The limit that the pod's own rules set, however many nodes there are."""
    limits = [1] if exclusive_claims(pod) else []
    if pod.affinity and not state.pods.matching_all(pod.affinity).pods:
        limits.append(0)
    for term in pod.anti_affinity:
        offers = [[r.values for r in pool.requirements if r.key == term.key and r.operator == "In"] for pool in pools]
        if term.selector.matches(pod) and all(offers):
            limits.append(len(set(state.nodes.topology(term.key).values).union(*(offer[0] for offer in offers))))
    return min(limits, default=None)


class Provisioning:
    """The pods that have been left to each NodePool."""

    def __init__(self, pools: Sequence[Provisioner]) -> None:
        self._pools = pools
        self._spent: dict[tuple[str, str], int] = {}
        self.pods: dict[Pod, dict[str, int]] = {}

    def hosted(self, pod: Pod) -> int:
        return sum(self.pods[pod].values()) if pod in self.pods else 0

    def provide(self, pod: Pod, replicas: int, state: State) -> int:
        """Take as many of these replicas as the pools' limits allow, and return that number."""
        pools = [pool for pool in self._pools if could_host(pool, pod)]
        if pools and (most := _most_replicas(pod, pools, state)) is not None:
            replicas = min(replicas, max(0, most - state.placed(pod) - self.hosted(pod)))
        left = replicas
        for pool in pools:
            limited = {name: amount for name, amount in pod.requests.items() if name in pool.limits}
            rooms = [(pool.limits[name] - self._spent.get((pool.name, name), 0)) // n for name, n in limited.items()]
            if (taken := min([left, *rooms])) > 0:
                for name, amount in limited.items():
                    self._spent[pool.name, name] = self._spent.get((pool.name, name), 0) + amount * taken
                hosts = self.pods.setdefault(pod, {})
                hosts[pool.name] = hosts.get(pool.name, 0) + taken
                left -= taken
        return replicas - left

    def copy(self) -> Provisioning:
        twin = Provisioning(self._pools)
        twin._spent, twin.pods = dict(self._spent), {pod: dict(hosts) for pod, hosts in self.pods.items()}
        return twin
