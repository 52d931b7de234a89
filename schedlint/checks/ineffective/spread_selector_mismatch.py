"""A spread constraint whose selector does not count the workload's own pods."""

from collections.abc import Iterator

from schedlint.analysis.analysis import Analysis
from schedlint.api.kinds.registry import kind_named
from schedlint.checks import resemblance
from schedlint.checks.check import check
from schedlint.checks.phrases import domain_noun, within
from schedlint.checks.sites import is_unsettled
from schedlint.controlplane.pod_set import PodSet
from schedlint.diagnostics.issue import Issue, Location
from schedlint.diagnostics.spelling import vendor
from schedlint.diagnostics.words import listed
from schedlint.kube.refs import FieldPath
from schedlint.kube.workloads import Workload
from schedlint.scheduler.pod import Spread

RULE = "spread-selector-mismatch"


@check(RULE, per="pod set", when=lambda spec: spec.spread)
def spread_selector_mismatch(pod_set: PodSet, analysis: Analysis) -> Iterator[Issue]:
    workload = pod_set.workload
    for number, spread in enumerate(pod_set.pod.spread):
        path, written = (*workload.spec_path, "topologySpreadConstraints", number), spread.rule.selector
        if any(pod.spread[number].selector.matches(pod) for pod in pod_set.pods):
            keys = spread.rule.match_label_keys
            yield from resemblance.misspelt_label_keys(RULE, pod_set.pod, (*path, "matchLabelKeys"), keys)
        elif written is None or written.is_empty:
            yield _counts_nothing(workload, spread, path)
        elif not is_unsettled(*written.requirements) and not resemblance.has_unsettled_labels(workload):
            labels = pod_set.pod.labels
            counted = dict.fromkeys(pod.owner for pod in analysis.plane.pods.matching(spread.selector).pods)
            may_be_added = all(
                _may_be_added(requirement.key, pod_set) for _, requirement in resemblance.misses(written, labels)
            )
            yield Issue(
                RULE,
                f"{_title(spread)} selects {written}, which misses its own pods",
                resemblance.at_first_miss(workload.ref, (*path, "labelSelector"), written, labels),
                "note" if may_be_added else None,
                also=(resemblance.at_labels(workload),),
                notes=(
                    f"it counts {f'only the pods of {listed(counted)}' if counted else 'no known pod'}, "
                    f"so {_consequence(spread)}",
                ),
                fixes=(resemblance.select_own_pods(workload),),
            )


def _title(spread: Spread) -> str:
    return f"its rule to spread over {domain_noun(spread.rule.topology_key)}s"


def _consequence(spread: Spread) -> str:
    noun = domain_noun(spread.rule.topology_key)
    return f"all the replicas may land {within(noun)} one {noun}"


def _may_be_added(key: str, pod_set: PodSet) -> bool:
    """An operator may add labels to a custom resource's pods, and a service mesh to any."""
    is_open = not kind_named(pod_set.ref.kind).labels_are_known or vendor(key).endswith(("istio.io", "linkerd.io"))
    return is_open and key not in pod_set.pod.labels


def _counts_nothing(workload: Workload, spread: Spread, path: FieldPath) -> Issue:
    if spread.rule.selector is None:
        fault, at = "no labelSelector", Location(workload.ref, path, "labelSelector is missing")
    else:
        fault, at = "an empty labelSelector", Location(workload.ref, (*path, "labelSelector"), "here, empty means none")
    return Issue(
        RULE,
        f"{_title(spread)} has {fault}, so it counts no pod",
        at,
        notes=(_consequence(spread),),
        fixes=(resemblance.select_own_pods(workload),),
    )
