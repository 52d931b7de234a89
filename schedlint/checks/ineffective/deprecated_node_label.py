"""A node label that Kubernetes has replaced."""

from __future__ import annotations

from collections.abc import Iterator

from schedlint.checks import sites
from schedlint.checks.finding import Finding, Location
from schedlint.checks.written.future_nodes import may_appear
from schedlint.checks.written.node_labels import REPLACED_BY
from schedlint.checks.written.subject import Spec, spec_checks
from schedlint.kube.labels import STILL_SET
from schedlint.kube.pods import PodSpec
from schedlint.kube.problem import FieldPath
from schedlint.kube.selectors import Requirement

RULE = "deprecated-node-label"


def check(subject: Spec) -> Iterator[Finding]:
    uses = list(_uses(subject.spec))
    keys = [key for key, _, _ in uses]
    for old in dict.fromkeys(key for key in keys if key in REPLACED_BY):
        places = [(path, is_needed) for key, path, is_needed in uses if key == old]
        is_gone = _is_gone(subject, old)
        if is_gone is not False and any(is_needed for _, is_needed in places) and subject.is_pending:
            continue
        new = REPLACED_BY[old]
        is_harmless = new in keys or is_gone is False or (is_gone is None and old in STILL_SET)
        label = "no node has this label" if is_gone else "deprecated"
        at, *also = (_location(subject, path, label) for path, _ in places)
        message = f"{old} has been replaced by {new}" + (", and no node here carries it" if is_gone else "")
        yield Finding(RULE, message, at, "note" if is_harmless else None, also=tuple(also), fixes=(f'write "{new}"',))


def _location(subject: Spec, path: FieldPath, label: str) -> Location:
    return subject.at(path, label, on_key=path[0] == "nodeSelector")


def _uses(spec: PodSpec) -> Iterator[tuple[str, FieldPath, bool]]:
    """Each node label that the spec reads, where, and whether the pods wait for a node that has it."""
    for key in spec.node_selector:
        yield key, ("nodeSelector", key), True
    for each in sites.expressions(spec):
        yield each.requirement.key, (*each.path, "key"), each.required and not each.requirement.admits(None)
    for rule in sites.topology_rules(spec):
        yield rule.key, (*rule.path, "topologyKey"), rule.required and rule.kind != sites.ANTI_AFFINITY


def _is_gone(subject: Spec, key: str) -> bool | None:
    """None without nodes to go by."""
    world = subject.context.world
    if world.nodes.topology(key).labelled or may_appear(world, Requirement(key, "Exists")):
        return False
    return True if (world.cluster.dumped if key in STILL_SET else world.nodes.all) else None


def _may_use_one(spec: PodSpec) -> bool:
    return bool(spec.required_nodes or spec.preferred_nodes) or not REPLACED_BY.keys().isdisjoint(
        (*spec.node_selector, *(rule.topology_key for rule in spec.spread + spec.affinity_terms))
    )


CHECKS = spec_checks(RULE, check, _may_use_one, explains_idleness=True)
