"""Explains a pod that no Karpenter NodePool will make a node for."""

from __future__ import annotations

from schedlint.checks.pending.node_causes import steering_path
from schedlint.checks.pending.resource_causes import request_at
from schedlint.checks.pending.scene import Explanation, Scene
from schedlint.checks.phrases import domain_noun, listed
from schedlint.checks.sites import ANTI_AFFINITY_TERMS
from schedlint.kube.nodes import Provisioner
from schedlint.kube.quantity import describe_quantity
from schedlint.kube.selectors import Requirement
from schedlint.kube.taints import Taint
from schedlint.kube.words import counted
from schedlint.simulation.provisioning import could_host, domain_limits, objection


def _refusal(pool: Provisioner, reason: Taint | Requirement) -> str:
    if isinstance(reason, Taint):
        return f'NodePool "{pool.name}" has the taint {reason}'
    return f'NodePool "{pool.name}" makes no node with {reason}'


def refusals(scene: Scene) -> list[str]:
    pools = scene.world.cluster.provisioners
    return [_refusal(pool, reason) for pool in pools if (reason := objection(pool, scene.pod))][:4]


def no_pool(scene: Scene) -> Explanation:
    """For a cluster that has only NodePools, none of which suits the pod."""
    reasons = [objection(pool, scene.pod) for pool in scene.world.cluster.provisioners]
    notes = tuple(refusals(scene))
    if taints := [each for each in reasons if isinstance(each, Taint)]:
        at = scene.at(steering_path(scene), f"no toleration for {listed(dict.fromkeys(taints))}")
        return Explanation("untolerated-taint", at, notes, ("tolerate the taint, or add a NodePool without it",))
    key = next((each.key for each in reasons if isinstance(each, Requirement)), "")
    path = ("nodeSelector", key) if key in scene.spec.node_selector else steering_path(scene)
    at = scene.at(path, "no NodePool can make such a node" if notes else "no node is left for it")
    return Explanation("no-matching-node", at, notes, ("correct the selector, or widen a pool",))


def pool_exhausted(scene: Scene) -> Explanation | None:
    """For a pod that some NodePool suits, but not in these numbers."""
    pools = [pool for pool in scene.world.cluster.provisioners if could_host(pool, scene.pod)]
    for term, domains in domain_limits(scene.pod, pools, scene.index) if pools else ():
        if len(domains) <= scene.admitted.desired:
            noun = domain_noun(term.key)
            label = f"the NodePools reach {counted(len(domains), noun)}: {listed(domains)}"
            at = scene.at((*ANTI_AFFINITY_TERMS, term.position, "topologyKey"), label)
            fixes = (f"let a NodePool use more {noun}s, or make the anti-affinity preferred",)
            return Explanation(
                "anti-affinity-exceeds-domains", at, (), fixes, f"each replica needs a {noun} of its own"
            )
    for pool in pools:
        for name in (name for name in pool.limits if name in scene.pod.requests):
            limit, each = describe_quantity(name, pool.limits[name]), describe_quantity(name, scene.pod.requests[name])
            at = request_at(scene, name, f'NodePool "{pool.name}" has a limit of {limit} {name}')
            fixes = ("raise the NodePool's limit, or ask for less",)
            return Explanation("insufficient-capacity", at, (), fixes, f"each replica needs {each} {name}")
    return None
