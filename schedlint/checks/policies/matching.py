"""Which objects a policy applies to, and how it reports on them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from operator import eq
from typing import Any

from schedlint.analysis.analysis import Analysis
from schedlint.api.fields import labels
from schedlint.checks.catalogue import CANNOT_WORK, Rule
from schedlint.controlplane.pod_set import PodSet
from schedlint.diagnostics.issue import Issue, Location, Severity
from schedlint.documents.fields import dig
from schedlint.kube.refs import ObjectRef
from schedlint.kube.selectors import Labels, Requirement

NEGATION = "!"


def as_list(declared: Any) -> list[Any]:
    """A policy may give one thing in place of a list of them."""
    return declared if isinstance(declared, list) else [declared]


def requirements(declared: Mapping[str, str | list[str]]) -> list[Requirement]:
    return [Requirement(key, "In", tuple(as_list(values))) for key, values in declared.items()]


def kinds_named(match: Mapping[str, Any]) -> list[str]:
    return [kind for kind in match.get("kinds", ()) if not kind.startswith(NEGATION)]


def _admits(entries: Sequence[str], found: str | None, is_match: Callable[[str, str], bool]) -> bool:
    """It matches one of the plain entries, if there are any, and none of those that are negated."""
    hits = [entry for entry in entries if found is not None and is_match(found, entry.removeprefix(NEGATION))]
    if any(entry.startswith(NEGATION) for entry in hits):
        return False
    return bool(hits) or all(entry.startswith(NEGATION) for entry in entries)


def _selects(selector: Mapping[str, Any], ref: ObjectRef, label_sets: Sequence[Labels]) -> bool:
    if not (
        _admits(selector.get("kinds", ()), ref.kind, eq)
        and _admits(selector.get("namespaces", ()), ref.namespace, fnmatchcase)
        and _admits(selector.get("names", ()), ref.name, fnmatchcase)
    ):
        return False
    wanted = {key: as_list(values) for key, values in selector.get("labels", {}).items()}
    if any(NEGATION + found[key] in values for found in label_sets for key, values in wanted.items() if key in found):
        return False
    return any(all(_admits(values, found.get(key), eq) for key, values in wanted.items()) for found in label_sets)


class Matcher:
    def __init__(self, match: Mapping[str, Any], analysis: Analysis) -> None:
        self._match, self._analysis, self._fewest = match, analysis, match.get("minReplicas", 0)
        self._exclusions = as_list(match.get("exclude", []))

    def workloads(self) -> list[PodSet]:
        return [
            pod_set
            for pod_set in self._analysis.pod_sets
            if _most_replicas(pod_set) >= self._fewest
            and self.applies_to(pod_set.ref, pod_set.workload.labels, pod_set.workload.pod_labels)
        ]

    def other_objects(self) -> Iterator[ObjectRef]:
        """What makes no pods is matched only where `kinds` names it."""
        analysis, kinds = self._analysis, kinds_named(self._match)
        if not kinds or self._fewest:
            return
        for ref in (value.ref for value in analysis.objects):
            is_named = ref.kind in kinds and ref not in analysis.plane.by_object
            if is_named and self.applies_to(ref, labels(dig(analysis.document(ref), "metadata", "labels"))):
                yield ref

    def applies_to(self, ref: ObjectRef, *label_sets: Labels) -> bool:
        is_excluded = any(_selects(exclusion, ref, label_sets) for exclusion in self._exclusions)
        return not is_excluded and _selects(self._match, ref, label_sets)


def _most_replicas(pod_set: PodSet) -> int:
    return pod_set.autoscaler.maximum if pod_set.autoscaler else pod_set.desired


def violation(policy: Rule, message: str, at: Location, *notes: str, fix: str = "") -> Issue:
    fixes = tuple(text for text in (policy.fix, fix) if text)
    return Issue(policy.id, message, at, notes=(*notes, f"policy: {policy.summary}"), fixes=fixes)


def not_checked(policy: Rule, reason: str, at: Location, fix: str = "") -> Issue:
    """The input leaves the answer open."""
    message = f"policy {policy.id} is not checked: {reason}"
    return Issue("not-checked", message, at, "note", fixes=(fix,) if fix else ())


def needs_inventory_note(policy: Rule, reason: str, ref: ObjectRef) -> Issue:
    at = Location(ref, ("metadata", "name"))
    return not_checked(policy, reason, at, "give --inventory, or set `inventory` in the config")


def cannot_work(policy: Rule, reason: str, at: Location, fix: str = "") -> Issue:
    """The policy is at fault. This has the policy's own id, so that it is said wherever the policy is on."""
    severity: Severity = "note" if policy.severity == "note" else "warning"
    message = f"the policy cannot work: {reason}"
    return Issue(policy.id, message, at, severity, CANNOT_WORK, fixes=(fix,) if fix else ())
