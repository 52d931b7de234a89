"""A pod's nodeSelector, affinity, spread constraints and tolerations."""

from collections.abc import Collection
from typing import NamedTuple

from schedlint.api.fields import Data, mapping, mappings, sequence, shown, text, texts
from schedlint.api.validation import names
from schedlint.api.validation.faults import Faults
from schedlint.api.validation.metadata import check_labels
from schedlint.api.validation.selectors import check_label_selector, check_node_selector, check_node_selector_term
from schedlint.api.values.pods import PREFERRED, REQUIRED
from schedlint.api.versions import EVERY, NEVER, Versions
from schedlint.kube.feature_gates import AFFINITY_LABEL_KEYS, COMPARISON_TOLERATIONS
from schedlint.kube.refs import FieldPath
from schedlint.kube.taints import EFFECTS, NO_EXECUTE, compared_number

PREEMPTION_POLICIES = ("PreemptLowerPriority", "Never")
_SPREAD_KEYS_UNMERGED = Versions(last=33)


class _LabelKeyRules(NamedTuple):
    """`during`: the versions that read matchLabelKeys. `unmerged`: those that do not add them to the selector."""

    during: Versions
    unmerged: Versions


def check_placement(faults: Faults, spec: Data, path: FieldPath, pod_label_keys: Collection[str]) -> None:
    check_labels(faults, spec.get("nodeSelector"), (*path, "nodeSelector"))
    check_tolerations(faults, spec.get("tolerations"), (*path, "tolerations"))
    if affinity := mapping(spec.get("affinity")):
        if "nodeAffinity" in affinity:
            _check_node_affinity(faults, mapping(affinity["nodeAffinity"]), (*path, "affinity", "nodeAffinity"))
        for side in filter(affinity.get, ("podAffinity", "podAntiAffinity")):
            _check_pod_affinity(faults, mapping(affinity.get(side)), (*path, "affinity", side), pod_label_keys)
    if constraints := mappings(spec.get("topologySpreadConstraints")):
        _check_spread(faults, constraints, (*path, "topologySpreadConstraints"), pod_label_keys)
    faults.optional_name(spec, path, "nodeName", names.dns_subdomain)
    faults.optional_name(spec, path, "priorityClassName", names.dns_subdomain)
    if spec.get("runtimeClassName") is not None:
        faults.well_formed(spec["runtimeClassName"], (*path, "runtimeClassName"), names.dns_subdomain)
    faults.choice_if_set(spec, path, "preemptionPolicy", PREEMPTION_POLICIES)
    seen: set[object] = set()
    for index, gate in enumerate(mappings(spec.get("schedulingGates"))):
        here = (*path, "schedulingGates", index, "name")
        faults.well_formed(gate.get("name"), here, names.qualified_name)
        faults.unique(gate.get("name"), here, seen)
    if seen and spec.get("nodeName"):
        faults.add((*path, "nodeName"), "cannot be set together with schedulingGates", at_apply=NEVER)


def check_tolerations(faults: Faults, value: object, path: FieldPath) -> None:
    for index, toleration in enumerate(mappings(value)):
        here, operator = (*path, index), toleration.get("operator") or "Equal"
        faults.optional_name(toleration, here, "key", names.qualified_name)
        faults.optional_choice(toleration, here, "effect", EFFECTS)
        if not toleration.get("key") and operator != "Exists":
            faults.add((*here, "operator"), "must be Exists when there is no key", fix="name the taint's key")
        elif operator == "Equal":
            faults.optional_name(toleration, here, "value", names.label_value)
        elif operator in ("Gt", "Lt"):
            faults.needs_gate((*here, "operator"), f"must be Equal or Exists, not {operator}", COMPARISON_TOLERATIONS)
            if compared_number(text(toleration.get("value"))) is None:
                complaint = f"must be a whole number without leading zeros, with operator {operator}"
                faults.add((*here, "value"), complaint, during=faults.gates.on(COMPARISON_TOLERATIONS))
        elif operator != "Exists":
            faults.one_of(operator, (*here, "operator"), ("Equal", "Exists"))
        elif toleration.get("value"):
            fix = "remove the value, or use operator Equal"
            faults.add((*here, "value"), "must be empty with operator Exists", fix=fix)
        if toleration.get("tolerationSeconds") is not None and toleration.get("effect") != NO_EXECUTE:
            fix = "remove tolerationSeconds"
            faults.add((*here, "effect"), f"must be {NO_EXECUTE} when tolerationSeconds is set", fix=fix)


def _check_weight(faults: Faults, term: Data, path: FieldPath) -> None:
    faults.in_range(term.get("weight") or 0, (*path, "weight"), 1, 100)


def _check_node_affinity(faults: Faults, affinity: Data, path: FieldPath) -> None:
    if affinity.get(REQUIRED) is not None:
        check_node_selector(faults, mapping(affinity[REQUIRED]), (*path, REQUIRED))
    for index, term in enumerate(mappings(affinity.get(PREFERRED))):
        here = (*path, PREFERRED, index)
        _check_weight(faults, term, here)
        check_node_selector_term(faults, mapping(term.get("preference")), (*here, "preference"), is_required=False)


def _check_pod_affinity(faults: Faults, affinity: Data, path: FieldPath, pod_label_keys: Collection[str]) -> None:
    for index, term in enumerate(mappings(affinity.get(REQUIRED))):
        _check_pod_term(faults, term, (*path, REQUIRED, index), pod_label_keys)
    for index, weighted in enumerate(mappings(affinity.get(PREFERRED))):
        here = (*path, PREFERRED, index)
        _check_weight(faults, weighted, here)
        _check_pod_term(faults, mapping(weighted.get("podAffinityTerm")), (*here, "podAffinityTerm"), pod_label_keys)


def _check_pod_term(faults: Faults, term: Data, path: FieldPath, pod_label_keys: Collection[str]) -> None:
    if faults.require(term, path, "topologyKey"):
        faults.optional_name(term, path, "topologyKey", names.qualified_name)
    for field in ("labelSelector", "namespaceSelector"):
        if field in term:
            check_label_selector(faults, term[field], (*path, field))
    for index, namespace in enumerate(sequence(term.get("namespaces"))):
        faults.well_formed(namespace, (*path, "namespaces", index), names.dns_label)
    if "matchLabelKeys" not in term and "mismatchLabelKeys" not in term:
        return
    during = faults.gates.on(AFFINITY_LABEL_KEYS)
    _check_label_keys(faults, term, (*path, "matchLabelKeys"), during)
    _check_label_keys(faults, term, (*path, "mismatchLabelKeys"), during)
    _check_keys_apart(faults, term, path, pod_label_keys, _LabelKeyRules(during, NEVER))
    for index, key in enumerate(texts(term.get("matchLabelKeys"))):
        if key in texts(term.get("mismatchLabelKeys")):
            faults.add((*path, "matchLabelKeys", index), f"{shown(key)} is in mismatchLabelKeys too", during=during)


def _check_label_keys(faults: Faults, term: Data, path: FieldPath, during: Versions) -> None:
    keys = sequence(term.get(str(path[-1])))
    if keys and term.get("labelSelector") is None:
        faults.add(path, "needs a labelSelector", fix="add a labelSelector", during=during)
    for index, key in enumerate(keys):
        faults.well_formed(key, (*path, index), names.qualified_name, during=during)


def _check_keys_apart(
    faults: Faults, term: Data, path: FieldPath, pod_label_keys: Collection[str], rules: _LabelKeyRules
) -> None:
    """The server looks for a key that is twice in the selector, after adding those that the pod has."""
    if not term.get("matchLabelKeys"):
        return
    selector = mapping(term.get("labelSelector"))
    in_selector = [key for key, value in mapping(selector.get("matchLabels")).items() if value is not None]
    in_selector += [text(expression.get("key")) for expression in mappings(selector.get("matchExpressions"))]
    for index, key in enumerate(texts(term["matchLabelKeys"])):
        count = in_selector.count(key)
        if count:
            faults.add(
                (*path, "matchLabelKeys", index),
                f"{shown(key)} is in the labelSelector too",
                fix="remove the key from one of them",
                during=rules.during if count > 1 or key in pod_label_keys else rules.unmerged,
                at_apply=EVERY if count > 1 or key not in pod_label_keys else rules.unmerged,
            )


def _check_spread(faults: Faults, constraints: list[Data], path: FieldPath, pod_label_keys: Collection[str]) -> None:
    seen = set()
    for index, constraint in enumerate(constraints):
        here, action = (*path, index), constraint.get("whenUnsatisfiable")
        faults.in_range(constraint.get("maxSkew") or 0, (*here, "maxSkew"), 1)
        faults.require(constraint, here, "topologyKey")
        faults.one_of(action, (*here, "whenUnsatisfiable"), ("DoNotSchedule", "ScheduleAnyway"))
        pair = (constraint.get("topologyKey"), action)
        if all(pair) and pair in seen:
            complaint = f"repeats {shown(pair[0])} with the same whenUnsatisfiable"
            faults.add((*here, "topologyKey"), complaint, fix="merge the two constraints")
        seen.add(pair)
        faults.in_range(constraint.get("minDomains"), (*here, "minDomains"), 1)
        if constraint.get("minDomains") is not None and action == "ScheduleAnyway":
            fix = "remove minDomains, or use DoNotSchedule"
            faults.add((*here, "minDomains"), "needs whenUnsatisfiable: DoNotSchedule", fix=fix)
        for field in ("nodeAffinityPolicy", "nodeTaintsPolicy"):
            faults.choice_if_set(constraint, here, field, ("Honor", "Ignore"))
        check_label_selector(faults, constraint.get("labelSelector"), (*here, "labelSelector"))
        if "matchLabelKeys" in constraint:
            _check_label_keys(faults, constraint, (*here, "matchLabelKeys"), EVERY)
            _check_keys_apart(faults, constraint, here, pod_label_keys, _LabelKeyRules(EVERY, _SPREAD_KEYS_UNMERGED))
