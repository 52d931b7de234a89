"""A pod with nodeName, which the scheduler never sees."""

from __future__ import annotations

from collections.abc import Iterator

from schedlint.checks import sites
from schedlint.checks.context import Context
from schedlint.checks.finding import Finding
from schedlint.checks.written.subject import spec_of, workload_check
from schedlint.kube.labels import HOSTNAME
from schedlint.kube.taints import NO_SCHEDULE, tolerated
from schedlint.simulation.admitted import Admitted

RULE = "node-name-bypass"


def check(admitted: Admitted, context: Context) -> Iterator[Finding]:
    subject, index = spec_of(admitted, context), context.world.nodes
    if subject.is_pending:
        return
    spec, notes = admitted.pod.spec, []
    name = hostname = spec.node_name
    if name in index.number:
        node = index.nodes[index.number[name]]
        hostname = node.labels.get(HOSTNAME, name)
        passed = [each for each in node.taints if each.effect == NO_SCHEDULE and not tolerated(each, spec.tolerations)]
        notes += [f"it gets past the taint {taint}, which it does not tolerate" for taint in passed]
        notes += [f"it runs although {name} is cordoned"] if node.unschedulable else []
    notes += dict.fromkeys(f"its {rule.kind} is never consulted" for rule in sites.topology_rules(spec))
    yield Finding(
        RULE,
        f"nodeName puts its pods on {name} without the scheduler",
        subject.at(("nodeName",), "skips NoSchedule taints, cordons, pod affinity and spread"),
        notes=(*notes, "if the node is full, the pod fails instead of waiting"),
        fixes=(f"use nodeSelector: {{{HOSTNAME}: {hostname}}} instead",),
    )


CHECKS = (workload_check(RULE, check, lambda spec: spec.node_name),)
