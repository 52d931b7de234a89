"""A spread constraint whose selector does not count the workload's own pods."""

from __future__ import annotations

from collections.abc import Iterator

from schedlint.checks.context import Context
from schedlint.checks.finding import Finding, Location
from schedlint.checks.ineffective import resemblance
from schedlint.checks.near_miss import vendor
from schedlint.checks.phrases import listed
from schedlint.checks.sites import is_unsettled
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
            keys = spread.rule.match_label_keys
            yield from resemblance.misspelt_label_keys(RULE, admitted.pod, (*path, "matchLabelKeys"), keys)
        elif written is None or written.is_empty:
            yield _counts_nothing(workload, spread, path)
        elif not is_unsettled(*written.requirements) and not resemblance.has_unsettled_labels(workload):
            labels = admitted.pod.labels
            counted = dict.fromkeys(pod.owner for pod in context.world.pods.matching(spread.selector).pods)
            may_be_added = all(_may_be_added(each.key, admitted) for _, each in resemblance.misses(written, labels))
            yield Finding(
                RULE,
                f"the spread over {spread.rule.topology_key} selects {written}, which misses its own pods",
                resemblance.at_first_miss(workload.ref, (*path, "labelSelector"), written, labels),
                "note" if may_be_added else None,
                also=(resemblance.at_labels(workload),),
                notes=(
                    f"it counts {f'only the pods of {listed(counted)}' if counted else 'no known pod'}, "
                    "so all the replicas may land in one domain",
                ),
                fixes=(resemblance.select_own_pods(workload),),
            )


def _may_be_added(key: str, admitted: Admitted) -> bool:
    """An operator may add labels to a custom resource's pods, and a service mesh to any."""
    is_open = admitted.ref.kind not in _LABELS_ARE_KNOWN or vendor(key).endswith(("istio.io", "linkerd.io"))
    return is_open and key not in admitted.pod.labels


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


CHECKS = (workload_check(RULE, check, lambda spec: spec.spread),)
