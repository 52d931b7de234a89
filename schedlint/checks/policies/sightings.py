"""Whether a target has the namespaces, kinds, labels and resources that policies name."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from fnmatch import filter as matching
from functools import cached_property
from typing import NamedTuple

from schedlint.analysis.analysis import Analysis
from schedlint.analysis.fullness import pools_of
from schedlint.api.fields import labels
from schedlint.checks.catalogue import Rule
from schedlint.checks.future_nodes import may_appear
from schedlint.checks.policies.blind_spots import entries_of, kind_meant
from schedlint.checks.policies.loading import selectors_in
from schedlint.checks.policies.matching import NEGATION, Matcher, requirements
from schedlint.checks.policies.placement import label_meant
from schedlint.diagnostics.spelling import misspelling_of, nearest
from schedlint.diagnostics.words import quoted
from schedlint.documents.fields import dig
from schedlint.documents.typed_fields import Field
from schedlint.kube.refs import FieldPath
from schedlint.kube.selectors import Labels, Requirement


class Mention(NamedTuple):
    """Something that a policy names. Whether anything has it, only the whole run can tell."""

    policy: str
    path: FieldPath
    lack: str  # what to say if nothing does
    is_of_nodes: bool
    needs_near_miss: bool  # it may be absent on purpose, so it is said only beside a name that is nearly the same
    word: str = ""  # the name or pattern, where objects in other files may have it


class Sightings(NamedTuple):
    """What one target has of the policies' subjects. `missing` has the name that may have been meant."""

    matched: set[str]
    found: set[Mention]
    missing: dict[Mention, str]


class _Target:
    """Looks for what policies name, in one scenario."""

    def __init__(self, analysis: Analysis, sightings: Sightings) -> None:
        self._analysis, self._plane, self._sightings = analysis, analysis.plane, sightings
        refs = analysis.scenario.manifests
        self._kinds, self._namespaces = {ref.kind for ref in refs}, {ref.namespace for ref in refs}
        self._names = {ref.name for ref in refs}

    @cached_property
    def _labels(self) -> dict[str, set[str]]:
        own = (dig(one.document.data, "metadata", "labels") for one in self._analysis.scenario.manifests.values())
        every: list[Labels] = [*map(labels, own), *(one.workload.pod_labels for one in self._analysis.pod_sets)]
        return _values(every)

    def _note(self, mention: Mention, is_found: object, meant: str | None) -> None:
        if is_found:
            self._sightings.found.add(mention)
        elif not self._sightings.missing.get(mention):
            self._sightings.missing[mention] = meant or ""

    def look_for_objects(self, policy: Rule, selector: Field) -> None:
        seen = {"namespaces": self._namespaces, "kinds": self._kinds, "names": self._names}
        self._look_for(policy, selector, seen, self._labels if selector["labels"] else {})

    def look_for_pools(self, policy: Rule, selector: Field) -> None:
        nodes = self._plane.nodes.nodes
        self._look_for(policy, selector, {"names": set(pools_of(nodes))}, _values(node.labels for node in nodes))

    def _look_for(
        self, policy: Rule, selector: Field, seen: Mapping[str, set[str]], values: Mapping[str, set[str]]
    ) -> None:
        def look(field: Field, text: str, what: str, known: Collection[str]) -> None:
            lack = f"no {'pool' if policy.is_about_pools else 'object'} has the {what} {quoted(text)}"
            meant = kind_meant(text, known) if what == "kind" else _name_meant(text, known)
            word = "" if policy.is_about_pools else text
            self._note(Mention(policy.id, field.path, lack, not word, True, word), matching(known, text), meant)

        for part, known in seen.items():
            for field in selector[part]:
                look(field, field.value.removeprefix(NEGATION), part[:-1], known)
        for key, entry in selector["labels"].entries():
            look(entry, key, "label", values)
            for field in entries_of(entry):
                look(field, field.value.removeprefix(NEGATION), f"{key} label", values.get(key, ()))

    def look_for_nodes(self, policy: Rule) -> None:
        placement = policy.placement
        for part in ("neverOn", "onlyOn"):
            wanted = requirements(placement.get(part, {}))
            # A list of the labels that several clouds use for one thing works if any one of them is there.
            is_one_of_many = part == "neverOn" and len(wanted) > 1
            for requirement in wanted:
                path: FieldPath = ("placement", part, requirement.key)
                self._look_for_label(policy, path, requirement, needs_near_miss=is_one_of_many)
                for number, value in enumerate(requirement.values if len(requirement.values) > 1 else ()):
                    one = requirement._replace(values=(value,))
                    self._look_for_label(policy, (*path, number), one, needs_near_miss=True)
            if is_one_of_many:
                mention = Mention(policy.id, ("placement", part), "no node has any of these labels", True, False)
                self._note(mention, any(map(self._has_label, wanted)), None)
        for key in placement.get("minDomains", ()):
            self._look_for_label(policy, ("placement", "minDomains", key), Requirement(key, "Exists"))
        if patterns := placement.get("reserve"):
            self._look_for_resources(policy, patterns)
        for path, requirement, needs_near_miss in _labels_read(policy):
            self._look_for_label(policy, path, requirement, needs_near_miss=needs_near_miss)

    def _has_label(self, wanted: Requirement) -> bool:
        return bool(self._plane.nodes.meeting(wanted)) or may_appear(self._plane, wanted)

    def _look_for_label(
        self, policy: Rule, path: FieldPath, wanted: Requirement, needs_near_miss: bool = False
    ) -> None:
        index, meant = self._plane.nodes, label_meant(self._plane, wanted)
        words = wanted if wanted.values else f"the label {wanted.key}"
        mention = Mention(policy.id, path, f"no node has {words}", True, needs_near_miss)
        self._note(mention, index.meeting(wanted) or (not meant and self._has_label(wanted)), meant)

    def _look_for_resources(self, policy: Rule, patterns: list[str]) -> None:
        nodes = self._plane.nodes.nodes
        offered = sorted({name for node in nodes for name, amount in node.allocatable.items() if amount})
        unknown = {name for node in nodes for name in node.unknown_resources}
        is_open = bool(self._plane.cluster.node_pools) or "*" in unknown
        for number, pattern in enumerate(patterns):
            mention = Mention(policy.id, ("placement", "reserve", number), f"no node offers {pattern}", True, True)
            self._note(mention, matching(offered, pattern), nearest(pattern, offered, 0.9))
        mention = Mention(policy.id, ("placement", "reserve"), "no node offers such a resource", True, False)
        self._note(mention, is_open or any(matching([*offered, *unknown], pattern) for pattern in patterns), None)


def _values(label_sets: Iterable[Labels]) -> dict[str, set[str]]:
    found: dict[str, set[str]] = {}
    for key, value in (pair for label_set in label_sets for pair in label_set.items()):
        found.setdefault(key, set()).add(value)
    return found


def _name_meant(text: str, known: Collection[str]) -> str | None:
    """Also the wildcard that was written as a regular expression."""
    pattern = text.replace(".*", "*")
    return pattern if pattern != text and matching(known, pattern) else misspelling_of(text, sorted(known))


def _labels_read(policy: Rule) -> Iterator[tuple[FieldPath, Requirement, bool]]:
    """What each validation asks of the nodes' labels, and whether only a near miss is worth saying."""
    if not policy.validations:
        return
    from schedlint.checks.policies.validations.nodes import keys_read
    from schedlint.checks.policies.validations.program import validations_of

    for number, validation in enumerate(validations_of(policy)):
        keys = keys_read([read for read in validation.test.reads if read.path[0] == "nodes"], "labels") or ()
        path = ("validations", number, "expression")
        yield from ((path, Requirement(key, "Exists"), len(keys) > 1) for key in keys)
        for key in keys:
            compared = rf"""{re.escape(key)}(?:['"]\])?(?:\.orValue\([^()]*\))?\s*[=!]=\s*['"]([\w.-]+)['"]"""
            if values := re.findall(compared, policy.validations[number]["expression"]):
                yield path, Requirement(key, "In", tuple(values)), True


def add_sightings(policies: Iterable[Rule], analysis: Analysis, sightings: Sightings) -> None:
    target, has_nodes = _Target(analysis, sightings), analysis.cluster and not analysis.cluster.is_sample
    for policy in policies:
        assert policy.document
        selectors = selectors_in(Field.root(policy.document))
        if policy.is_about_pools:
            from schedlint.checks.policies.validations.pools import matched_pools

            is_matched = bool(matched_pools(policy, analysis))
            if has_nodes:
                for selector in selectors:
                    target.look_for_pools(policy, selector)
        else:
            matcher = Matcher(policy.match, analysis)
            is_matched = bool(matcher.workloads() or any(matcher.other_objects()))
            for selector in selectors:
                target.look_for_objects(policy, selector)
        if is_matched:
            sightings.matched.add(policy.id)
        if has_nodes:
            target.look_for_nodes(policy)
