"""A spread constraint whose selector does not count the workload's own pods."""

from __future__ import annotations

from collections.abc import Iterator

from schedlint.checks.context import Context
from schedlint.checks.finding import Finding, Location
from schedlint.checks.ineffective import resemblance
from schedlint.checks.written.near_miss import misspelling_of
from schedlint.checks.written.phrases import listed
from schedlint.checks.written.sites import is_unsettled
from schedlint.checks.written.subject import workload_check
from schedlint.kube.problem import FieldPath
from schedlint.kube.workloads import Workload
from schedlint.scheduler.pod import Spread
from schedlint.simulation.admitted import Admitted

RULE = "spread-selector-mismatch"
_LABELS_ARE_KNOWN = (
    "Pod", "Deployment", "ReplicaSet", "ReplicationController", "StatefulSet", "DaemonSet", "Job", "CronJob", "Rollout",
)  # fmt: skip


def check(admitted: Admitted, context: Context) -> Iterator[Finding]:
    workload = admitted.workload
    for number, spread in enumerate(admitted.pod.spread):
        path, written = (*workload.spec_path, "topologySpreadConstraints", number), spread.rule.selector
        if any(pod.spread[number].selector.matches(pod) for pod in admitted.pods):
            yield from _misspelt_label_keys(admitted, spread, path)
        elif written is None or written.is_empty:
            yield _counts_nothing(workload, spread, path)
        elif not is_unsettled(*written.requirements) and not resemblance.has_unsettled_labels(workload):
            labels = admitted.pod.labels
            counted = dict.fromkeys(pod.owner for pod in context.world.pods.matching(spread.selector).pods)
            # An operator may add labels of its own to a custom resource's pods.
            may_be_added = all(each.key not in labels for _, each in resemblance.misses(written, labels))
            yield Finding(
                RULE,
                f"the spread over {spread.rule.topology_key} selects {written}, which misses its own pods",
                resemblance.at_first_miss(workload.ref, (*path, "labelSelector"), written, labels),
                "note" if may_be_added and workload.ref.kind not in _LABELS_ARE_KNOWN else None,
                also=(resemblance.at_labels(workload),),
                notes=(
                    f"it counts {f'only the pods of {listed(counted)}' if counted else 'no known pod'}, "
                    "so all the replicas may land in one domain",
                ),
                fixes=(resemblance.select_own_pods(workload),),
            )


def _counts_nothing(workload: Workload, spread: Spread, path: FieldPath) -> Finding:
    if spread.rule.selector is None:
        fault, at = "no labelSelector", Location(workload.ref, path, "labelSelector is missing")
    else:
        fault, at = "an empty labelSelector", Location(workload.ref, (*path, "labelSelector"), "here, empty means none")
    return Finding(
        RULE,
        f"the spread over {spread.rule.topology_key} has {fault}, so it counts no pod",
        at,
        notes=("all the replicas may land in one domain",),
        fixes=(resemblance.select_own_pods(workload),),
    )


def _misspelt_label_keys(admitted: Admitted, spread: Spread, path: FieldPath) -> Iterator[Finding]:
    for position, key in enumerate(spread.rule.match_label_keys):
        if meant := misspelling_of(key, admitted.pod.labels):
            at = Location(admitted.ref, (*path, "matchLabelKeys", position), "the pods have no such label")
            yield Finding(RULE, f'the scheduler ignores "{key}" in matchLabelKeys', at, fixes=(f'write "{meant}"',))


CHECKS = (workload_check(RULE, check, lambda spec: spec.spread),)
