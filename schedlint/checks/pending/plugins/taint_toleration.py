"""TaintToleration and NodeUnschedulable."""

from collections.abc import Iterable

from schedlint.checks.pending.plugins.attempt import Explanation, FailedAttempt, detail, explain_constraint
from schedlint.checks.phrases import agreeing
from schedlint.checks.sites import NODE_TERMS
from schedlint.diagnostics.words import in_prose, listed, some
from schedlint.kube.pods import PodSpec
from schedlint.kube.refs import FieldPath
from schedlint.kube.taints import PREFER_NO_SCHEDULE, Taint
from schedlint.scheduler.cycle import Cycle
from schedlint.scheduler.masks import first
from schedlint.scheduler.node_index import NodeIndex
from schedlint.scheduler.plugins.node_unschedulable import CordonConstraint
from schedlint.scheduler.plugins.taint_toleration import TaintConstraint, untolerated

_MOST_TAINTS = 3


def blocking_taints(spec: PodSpec, index: NodeIndex, nodes: int) -> list[tuple[Taint, int]]:
    """The untolerated taints of these nodes, those that a user is likeliest to have meant first."""
    found = [(taint, index.taints[taint] & nodes) for taint in index.untolerated(spec.tolerations)]
    found = [(taint, mask) for taint, mask in found if mask and taint.effect != PREFER_NO_SCHEDULE]
    return sorted(found, key=lambda pair: (pair[0].is_transient, pair[0].key.startswith("node-role.")))


def by_nodes(taints: Iterable[tuple[Taint, int]]) -> list[tuple[int, str]]:
    """The first few sets of nodes, each with all its taints in words."""
    together: dict[int, list[Taint]] = {}
    for taint, nodes in taints:
        together.setdefault(nodes, []).append(taint)
    return [(nodes, in_prose(names)) for nodes, names in together.items()][:_MOST_TAINTS]


def steering_path(attempt: FailedAttempt) -> FieldPath:
    """The field that sends the pod to these nodes."""
    written = attempt.pod_set.workload.spec
    if written.tolerations:
        return ("tolerations",)
    if written.node_selector:
        return ("nodeSelector",)
    return NODE_TERMS if written.required_nodes else ()


@explain_constraint.register(TaintConstraint)
def _taint(constraint: TaintConstraint, attempt: FailedAttempt) -> Explanation:
    taints = blocking_taints(attempt.spec, attempt.index, attempt.candidates)
    if not taints:
        at = attempt.at(steering_path(attempt), "no other node suits this pod")
        cause = (
            f"It can run only on {attempt.nodes()}, which {agreeing(attempt.candidates, 'takes', 'take')} no more pods."
        )
        return Explanation("untolerated-taint", at, fixes=("let it run on more nodes, or add such nodes",), cause=cause)
    have = (f"{attempt.nodes(mask)} {agreeing(mask, 'has', 'have')} {names}" for mask, names in by_nodes(taints))
    cause = f"Every node that suits it keeps pods out with a taint that it does not tolerate: {'; '.join(have)}."
    at = attempt.at(steering_path(attempt), f"no toleration for {listed(taint for taint, _ in taints)}")
    fix = "send the pod to other nodes, or tolerate the taint if these are meant for it"
    if taints[0][0].is_transient:
        fix = "wait for nodes without the taint, or send the pod to other nodes"
    return Explanation("untolerated-taint", at, (), (fix,), cause=cause)


@explain_constraint.register(CordonConstraint)
def _cordon(constraint: CordonConstraint, attempt: FailedAttempt) -> Explanation:
    return Explanation(
        "unschedulable",
        attempt.at(steering_path(attempt), "no other node suits this pod"),
        fixes=(f"kubectl uncordon {attempt.index.nodes[first(attempt.candidates)].name}",),
        cause=f"Every node that suits it is cordoned, and so takes no new pods: {attempt.nodes()}.",
    )


@detail.register(TaintConstraint)
def _taints_detail(_constraint: TaintConstraint, cycle: Cycle, nodes: int) -> str:
    taints = [str(taint) for taint, tainted in untolerated(cycle.pod, cycle.state) if tainted & nodes]
    return f"does not tolerate the taint{'s' if taints[1:] else ''} {some(taints)}"


@detail.register(CordonConstraint)
def _cordon_detail(_constraint: CordonConstraint, _cycle: Cycle, _nodes: int) -> str:
    return "cordoned: it takes no new pods"
