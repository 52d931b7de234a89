"""A policy's `require`: facts about a workload that no schema can state."""

from __future__ import annotations

from collections.abc import Iterator

from schedlint.checks.catalogue import Rule
from schedlint.checks.context import Context
from schedlint.checks.finding import Finding, Location
from schedlint.checks.policies.matching import Matcher
from schedlint.checks.policies.violation import not_checked, violation
from schedlint.kube.governance import OtherObject
from schedlint.kube.pods import containers_of
from schedlint.kube.requests import qos_class
from schedlint.simulation.admitted import Admitted


def judge(policy: Rule, matcher: Matcher, context: Context) -> Iterator[Finding]:
    # A budget that holds a placeholder is read as an object of no particular type.
    unread = {
        each.ref.namespace for each in context.manifests.all(OtherObject) if each.ref.kind == "PodDisruptionBudget"
    }
    for admitted in matcher.workloads():
        if policy.require.get("budget") and not any(pod in context.world.budgets.of for pod in admitted.pods):
            at = Location(admitted.ref, admitted.workload.labels_path, "no budget selects these labels")
            if admitted.ref.namespace in unread:
                yield not_checked(policy, "a budget in its namespace holds a placeholder", at._replace(label=""))
            else:
                yield violation(policy, "no PodDisruptionBudget covers its pods", at)
        if "qosClass" in policy.require:
            yield from _qos(policy, admitted)


def _qos(policy: Rule, admitted: Admitted) -> Iterator[Finding]:
    spec, wanted = admitted.pod.spec, policy.require["qosClass"]
    if (found := qos_class(spec)) in wanted or not spec.containers:
        return
    if unknown := next((each for each in admitted.workload.unknowns if "resources" in each.path), None):
        yield not_checked(policy, unknown.reason, Location(admitted.ref, unknown.path))
        return
    culprits = [
        (*path, "resources")
        for path, container in containers_of(spec)
        if qos_class(spec._replace(containers=(container,), init_containers=())) not in wanted
    ]
    path = ("resources",) if spec.requests or spec.limits or not culprits else culprits[0]
    at = Location(admitted.ref, (*admitted.workload.spec_path, *path), f"this makes the pod {found}")
    yield violation(policy, f"its pods are {found}, not {' or '.join(wanted)}", at, *admitted.defaults)
