"""A DaemonSet that makes no pod."""

from __future__ import annotations

from collections.abc import Iterator

from schedlint.checks import sites
from schedlint.checks.context import Context, WorkloadCheck
from schedlint.checks.finding import Finding
from schedlint.checks.phrases import listed, nodes_named, unmet_text
from schedlint.checks.written.future_nodes import providers
from schedlint.checks.written.subject import Spec, spec_of
from schedlint.kube.problem import FieldPath
from schedlint.kube.taints import PREFER_NO_SCHEDULE
from schedlint.scheduler.plugins import node_affinity
from schedlint.simulation.admitted import Admitted

RULE = "daemon-set-matches-no-node"
_MESSAGE = "it matches no node, so it makes no pod"


def check(admitted: Admitted, context: Context) -> Iterator[Finding]:
    index = context.world.nodes
    if not admitted.is_daemon or admitted.daemon_nodes or admitted.unknowns or not index.all:
        return
    subject = spec_of(admitted, context)
    spec = subject.spec
    if providers(context.world.cluster, spec):
        return
    if spec.node_name and not index.named(spec.node_name):
        yield Finding(RULE, _MESSAGE, subject.at(("nodeName",), "no such node"))
    elif selected := node_affinity.matching(spec, index):
        untolerated = index.untolerated(admitted.pod.spec.tolerations)
        taints = [each for each in untolerated if each.effect != PREFER_NO_SCHEDULE and index.taints[each] & selected]
        note = f"it selects {nodes_named(index, selected)}, but does not tolerate {listed(taints)}"
        yield Finding(RULE, _MESSAGE, subject.at(("tolerations",), "a toleration is missing"), notes=(note,))
    else:
        yield _selects_nothing(subject)


def _selects_nothing(subject: Spec) -> Finding:
    spec, index = subject.spec, subject.context.world.nodes
    path: FieldPath
    if unmet := [each for each in spec.selector_requirements if not index.meeting(each)]:
        path = ("nodeSelector", unmet[0].key)
    else:
        in_terms = (each.requirement for each in sites.expressions(spec) if each.required)
        unmet = [each for each in in_terms if not index.meeting(each)]
        path = sites.NODE_TERMS if spec.required_nodes else ("nodeSelector",)
    notes = tuple(dict.fromkeys(unmet_text(index, each) for each in unmet[:3]))
    return Finding(RULE, _MESSAGE, subject.at(path, "no node matches"), notes=notes)


CHECKS = (WorkloadCheck((RULE,), check, needs_inventory=True),)
