"""Explains a pod that no node would take even if the cluster were empty."""

from __future__ import annotations

from collections.abc import Iterator

from schedlint.checks.near_miss import misspelling_of
from schedlint.checks.pending.scene import Explanation, Scene
from schedlint.checks.phrases import listed, unmet_text
from schedlint.checks.sites import NODE_TERMS
from schedlint.kube.pods import PodSpec
from schedlint.kube.problem import FieldPath
from schedlint.kube.selectors import Requirement
from schedlint.kube.taints import CORDON, PREFER_NO_SCHEDULE, Taint
from schedlint.scheduler.masks import first
from schedlint.scheduler.node_index import NodeIndex
from schedlint.scheduler.plugins import node_affinity


def unmet_requirements(spec: PodSpec, index: NodeIndex, nodes: int) -> Iterator[tuple[FieldPath, Requirement, int]]:
    """For the nodeSelector, or else each term, the requirement that rules out the last nodes, and those nodes."""
    for requirement in spec.selector_requirements:
        if not nodes & index.meeting(requirement):
            yield ("nodeSelector", requirement.key), requirement, nodes
            return
        nodes &= index.meeting(requirement)
    for number, term in enumerate(spec.required_nodes or ()):
        left = nodes
        for position, requirement in enumerate(term.expressions):
            if not left & index.meeting(requirement):
                yield (*NODE_TERMS, number, "matchExpressions", position), requirement, left
                break
            left &= index.meeting(requirement)


def no_match(scene: Scene) -> Explanation:
    index, constraint = scene.index, scene.diagnosis.constraint
    if constraint and constraint.reason == node_affinity.ENFORCED:
        label = "the scheduler profile's addedAffinity admits none of its nodes"
        return Explanation("no-matching-node", scene.at(("schedulerName",), label))
    unmet = list(unmet_requirements(scene.spec, index, scene.candidates))
    fixes = ("correct the selector, or label a node to match it",)
    if not unmet:
        names = sorted(node_affinity.named_nodes(scene.spec) or ())
        label = f"no node that matches is named {listed(names)}" if names else "no node matches any term"
        return Explanation("no-matching-node", scene.at(NODE_TERMS, label), fixes=fixes)
    notes = []
    for _, requirement, left in unmet[:3]:
        if meeting := index.meeting(requirement):
            notes.append(
                f"{requirement} holds on {scene.nodes(meeting)}, but its other constraints only on {scene.nodes(left)}"
            )
        elif requirement.operator == "NotIn":
            notes.append(f"{requirement} excludes every value that the nodes have, and no node lacks the label")
        else:
            notes.append(unmet_text(index, requirement))
    path, requirement, _ = unmet[0]
    label = f"no node {'that is left ' if index.meeting(requirement) else ''}has {requirement}"
    return Explanation("no-matching-node", scene.at(path, label), tuple(notes), fixes)


def blocking_taints(spec: PodSpec, index: NodeIndex, nodes: int) -> list[tuple[Taint, int]]:
    """The untolerated taints of these nodes, those that a user is likeliest to have meant first."""
    found = [(each, index.taints[each] & nodes) for each in index.untolerated(spec.tolerations)]
    found = [(taint, mask) for taint, mask in found if mask and taint.effect != PREFER_NO_SCHEDULE]
    return sorted(found, key=lambda pair: (pair[0].is_passing, pair[0].key.startswith("node-role.")))


def toleration_for(taint: Taint) -> dict[str, str]:
    match = {"operator": "Equal", "value": taint.value} if taint.value else {"operator": "Exists"}
    return {"key": taint.key, **match, "effect": taint.effect}


def steering_path(scene: Scene) -> FieldPath:
    """The field that sends the pod to these nodes."""
    written = scene.admitted.workload.spec
    if written.tolerations:
        return ("tolerations",)
    if written.node_selector:
        return ("nodeSelector",)
    return NODE_TERMS if written.required_nodes else ()


def taint(scene: Scene) -> Explanation:
    taints = blocking_taints(scene.spec, scene.index, scene.candidates)
    if not taints:
        return Explanation("untolerated-taint", scene.at(steering_path(scene), "no other node suits this pod"))
    notes = tuple(f"taint {each} is on {scene.nodes(mask)}" for each, mask in taints[:3])
    at = scene.at(steering_path(scene), f"no toleration for {listed(each for each, _ in taints)}")
    return Explanation("untolerated-taint", at, notes, ("tolerate the taint, or send the pod to other nodes",))


def cordon(scene: Scene) -> Explanation:
    at = scene.at(steering_path(scene), f"every node that suits it is cordoned: {scene.nodes()}")
    return Explanation(
        "unschedulable", at, fixes=(f"kubectl uncordon {scene.index.nodes[first(scene.candidates)].name}",)
    )


def node_name(scene: Scene) -> Explanation:
    name = scene.spec.node_name
    meant = misspelling_of(name, scene.index.number)
    fix = f'did you mean "{meant}"?' if meant else "remove nodeName, and let the scheduler choose"
    if name in scene.index.number:
        return Explanation("node-name-unusable", scene.at(("nodeName",), "the pod can run nowhere else"), (), (fix,))
    notes = (f"the cluster has {scene.nodes(scene.index.all)}", "the pod gets no event, and is deleted after a while")
    return Explanation("node-name-unusable", scene.at(("nodeName",), "no node has this name"), notes, (fix,))


def ruled_out(scene: Scene) -> Iterator[str]:
    """Why the other nodes are no candidates."""
    index, spec = scene.index, scene.spec
    matching = node_affinity.matching(spec, index)
    others = matching & ~scene.candidates & ~scene.diagnosis.gone
    for each, mask in [(t, m) for t, m in blocking_taints(spec, index, others) if t != CORDON][:2]:
        yield f"{_are(scene, mask)} ruled out by taint {each}"
    if cordoned := others & index.cordoned:
        yield f"{_are(scene, cordoned)} cordoned"
    if (added := scene.pod.profile.added_required) and (enforced := others & ~index.matching_any(added)):
        yield f"{_are(scene, enforced)} ruled out by the scheduler profile's addedAffinity"
    if unmatched := index.all & ~matching:
        yield f"{_are(scene, unmatched)} ruled out by its nodeSelector or node affinity"


def _are(scene: Scene, mask: int) -> str:
    return f"{scene.index.nodes[first(mask)].name} is" if mask.bit_count() == 1 else f"{scene.nodes(mask)} are"
