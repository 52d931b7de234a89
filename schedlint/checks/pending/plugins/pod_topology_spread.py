"""PodTopologySpread."""

from collections.abc import Sequence

from schedlint.checks.pending.plugins.attempt import (
    Explanation,
    FailedAttempt,
    also_in_the_way,
    detail,
    explain_constraint,
    obstacles_on,
)
from schedlint.checks.pending.plugins.taint_toleration import blocking_taints
from schedlint.checks.phrases import domain_noun, unmet_text
from schedlint.checks.sites import spread_path
from schedlint.diagnostics.words import counted, in_prose, listed, span, spelt
from schedlint.kube.selectors import Requirement
from schedlint.scheduler.cycle import Cycle
from schedlint.scheduler.masks import union
from schedlint.scheduler.plugins.pod_topology_spread import (
    MissingKeyConstraint,
    SkewConstraint,
    TopologySpreadConstraint,
)

_MOST_COUNTS = 6


@explain_constraint.register(MissingKeyConstraint)
def _missing_key(constraint: MissingKeyConstraint, attempt: FailedAttempt) -> Explanation:
    key = constraint.rule.topology_key
    at = attempt.at((*spread_path(constraint.spread), "topologyKey"), "no node that suits it has this label")
    fix = "label the nodes, use a key that they have, or set whenUnsatisfiable: ScheduleAnyway"
    cause = f"Its spread rule tells {domain_noun(key)}s apart by the label {key}, and no node that it can use has that."
    notes = (unmet_text(attempt.index, Requirement(key, "Exists")),)
    return Explanation("spread-unsatisfiable", at, notes, (fix,), cause=cause)


def _pods(count: int) -> str:
    return f"{spelt(count)} pod{'' if count == 1 else 's'}"


def _out_of_reach(key: str, names: Sequence[str], is_tainted: bool) -> str:
    """The emptiest domains, where the pod cannot run in any of them."""
    noun = domain_noun(key)
    if noun == "node" and len(names) > 1:
        return f"{spelt(len(names))} {'tainted ' if is_tainted else ''}nodes that this pod cannot use"
    which = f"{noun}{'s' if names[1:] else ''} {in_prose(names)}"
    if not is_tainted:
        return f"{which}, where this pod cannot run"
    return f"{which}, {'which is' if noun == 'node' else 'whose nodes are'} tainted against this pod"


def _skew_cause(constraint: TopologySpreadConstraint, attempt: FailedAttempt) -> tuple[str, list[str]]:
    """With its notes."""
    rule, counts, index = constraint.rule, attempt.diagnosis.counts, attempt.index
    noun, topology = domain_noun(rule.topology_key), index.topology(rule.topology_key)
    if len(counts) < rule.min_domains:
        has = f"asks for {spelt(rule.min_domains)} {noun}s and finds {spelt(len(counts))}"
        return f"The spread rule {has}, so each takes only {_pods(rule.max_skew)}.", []
    least = min(count for _, count in counts)
    emptiest = [name for name, count in counts if count == least]
    unusable = [name for name in emptiest if not topology.by_value[name] & attempt.candidates]
    if not unusable:
        obstacles = obstacles_on(attempt.candidates & ~attempt.rejected, attempt)
        cause = f"To keep its pods even, the next must go to {noun} {in_prose(emptiest, 'or')}"
        return f"{cause}; but {'; '.join(obstacles) or 'no node there can take it'}.", []
    nodes, notes = union(topology.by_value[name] for name in unusable), list(also_in_the_way(attempt))
    tainted = union(mask for _, mask in blocking_taints(attempt.spec, index, nodes))
    is_tainted = not (nodes & (attempt.diagnosis.gone | index.cordoned | ~tainted) or rule.honor_taints)
    if nodes & attempt.diagnosis.gone:
        notes.append(f"a {noun} that is lost or drained still counts, for as long as its Node objects exist")
    elif is_tainted:
        notes.append("tainted nodes count unless the rule says nodeTaintsPolicy: Honor")
    counted_too = _out_of_reach(rule.topology_key, unusable, is_tainted)
    return (
        f"The spread rule counts {counted_too}, so each other {noun} takes only {_pods(least + rule.max_skew)}.",
        notes,
    )


@explain_constraint.register(TopologySpreadConstraint)
def _spread(constraint: TopologySpreadConstraint, attempt: FailedAttempt) -> Explanation:
    counts, rule = sorted(attempt.diagnosis.counts, key=lambda pair: pair[1]), constraint.rule
    noun, path = domain_noun(rule.topology_key), spread_path(constraint.spread)
    if not counts:
        at = attempt.at((*path, "minDomains"), "a DaemonSet's pod sees only its own node")
        cause = f"Its spread rule asks for {spelt(rule.min_domains)} {noun}s, but a DaemonSet's pod sees only its own."
        return Explanation("spread-unsatisfiable", at, fixes=("remove minDomains",), cause=cause)
    at = attempt.at((*path, "maxSkew"), f"no {noun} may be more than {_pods(rule.max_skew)} ahead of another")
    if len(counts) < rule.min_domains:
        at = attempt.at(
            (*path, "minDomains"), f"there {'are' if counts[1:] else 'is'} only {counted(len(counts), noun)}"
        )
    cause, notes = _skew_cause(constraint, attempt)
    # The fullest matter as much as the emptiest, so a long list loses its middle.
    shown = [
        f"{count} in {name}" for name, count in (counts if len(counts) <= _MOST_COUNTS else (*counts[:2], *counts[-2:]))
    ]
    rest = f" ({len(counts) - len(shown):,} more lie between)" if len(shown) < len(counts) else ""
    notes.insert(0, f"the pods that it counts: {', '.join(shown)}{rest}")
    if constraint.spread.position is None:
        notes.append("the pod has no spread rule of its own, so the scheduler's defaultConstraints apply")
    if attempt.others:
        notes.append(f"the selector also counts {listed(attempt.others)}")
    return Explanation(
        "spread-unsatisfiable",
        at,
        tuple(notes),
        (f"let the pods into every {noun}, raise maxSkew, or set whenUnsatisfiable: ScheduleAnyway",),
        f"the replicas must spread evenly over {counted(len(counts), noun)}",
        cause,
    )


@detail.register(TopologySpreadConstraint)
def _spread_detail(skew: TopologySpreadConstraint, _cycle: Cycle, nodes: int) -> str:
    rule, noun = skew.rule, domain_noun(skew.rule.topology_key)
    if isinstance(skew, MissingKeyConstraint):
        return f"its spread rule needs the label {rule.topology_key}, which is missing"
    if not isinstance(skew, SkewConstraint) or skew.domains < rule.min_domains:
        too_few = f"fewer than {spelt(rule.min_domains)} {noun}s"
        return f"the spread rule finds {too_few}, so each takes only {_pods(rule.max_skew)}"
    least = skew.least()
    here = span(
        skew.counts.by_domain.get(domain, 0) + skew.self_match for domain in skew.counts.topology.domains(nodes)
    )
    emptiest = [name for name, count in skew.by_domain() if count == least]
    behind = f"{in_prose(emptiest)} {'have' if emptiest[1:] else 'has'} {least}"
    return (
        f"this pod would make {here} in its {noun} while {behind}, and the spread rule allows a gap of {rule.max_skew}"
    )
