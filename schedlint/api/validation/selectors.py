"""Label selectors and node selectors."""

from schedlint.api.fields import Data, mapping, mappings, sequence
from schedlint.api.validation import names
from schedlint.api.validation.faults import Faults
from schedlint.api.validation.metadata import check_labels
from schedlint.api.versions import EVERY, NEVER, Versions
from schedlint.kube.labels import HOSTNAME
from schedlint.kube.refs import FieldPath
from schedlint.kube.workloads import Workload

SET_OPERATORS = ("In", "NotIn", "Exists", "DoesNotExist")
_CHECKS_NODE_VALUES = Versions(33)


def check_label_selector(faults: Faults, value: object, path: FieldPath) -> None:
    selector = mapping(value)
    check_labels(faults, selector.get("matchLabels"), (*path, "matchLabels"))
    if "matchExpressions" in selector:
        for index, expression in enumerate(mappings(selector["matchExpressions"])):
            _check_expression(faults, expression, (*path, "matchExpressions", index), SET_OPERATORS, EVERY)


def check_selects_template(faults: Faults, workload: Workload, path: FieldPath) -> None:
    if workload.selector is None or workload.selector.matches(workload.pod_labels):
        return
    for requirement in workload.selector.requirements:
        actual = workload.pod_labels.get(requirement.key)
        is_valid = requirement.is_parsable and bool(requirement.values) == (requirement.operator in ("In", "NotIn"))
        if is_valid and not requirement.admits(actual):
            found = f"no label {requirement.key}" if actual is None else f"{requirement.key}={actual}"
            fix = "make the template's labels match; the selector of a live workload cannot be changed"
            complaint = f"asks for {requirement}, but the pod template has {found}"
            here = (*path, "matchLabels", requirement.key)
            if requirement in workload.selector.expressions or workload.ref.kind == "ReplicationController":
                here = path
            given = [path, workload.labels_path]
            faults.add(here, complaint, fix=fix, given=given, rule="selector-template-mismatch")
            return


def check_operator(faults: Faults, expression: Data, path: FieldPath, operators: tuple[str, ...]) -> None:
    operator, count = expression.get("operator"), len(sequence(expression.get("values")))
    values = (*path, "values")
    if operator not in operators:
        faults.one_of(operator, (*path, "operator"), operators)
    elif operator in ("In", "NotIn") and not count:
        instead = "Exists" if operator == "In" else "DoesNotExist"
        faults.add(values, f"is required with operator {operator}", fix=f"list the values, or use operator {instead}")
    elif operator in ("Exists", "DoesNotExist") and count:
        instead = "In" if operator == "Exists" else "NotIn"
        faults.add(values, f"must be empty with operator {operator}", fix=f"remove them, or use operator {instead}")
    elif operator in ("Gt", "Lt") and count != 1:
        faults.add(values, f"must hold exactly one value with operator {operator}")


def _check_expression(
    faults: Faults, expression: Data, path: FieldPath, operators: tuple[str, ...], values_checked: Versions
) -> None:
    faults.well_formed(expression.get("key"), (*path, "key"), names.qualified_name)
    check_operator(faults, expression, path, operators)
    for index, value in enumerate(sequence(expression.get("values"))):
        faults.well_formed(value, (*path, "values", index), names.label_value, during=values_checked)


def check_node_selector(faults: Faults, selector: Data, path: FieldPath) -> None:
    terms = mappings(selector.get("nodeSelectorTerms"))
    if not terms:
        faults.add((*path, "nodeSelectorTerms"), "must have at least one term")
    for index, term in enumerate(terms):
        check_node_selector_term(faults, term, (*path, "nodeSelectorTerms", index), is_required=True)


def check_node_selector_term(faults: Faults, term: Data, path: FieldPath, *, is_required: bool) -> None:
    values_checked = _CHECKS_NODE_VALUES if is_required else NEVER
    for index, expression in enumerate(mappings(term.get("matchExpressions"))):
        here = (*path, "matchExpressions", index)
        _check_expression(faults, expression, here, (*SET_OPERATORS, "Gt", "Lt"), values_checked)
    for index, expression in enumerate(mappings(term.get("matchFields"))):
        here, values = (*path, "matchFields", index), sequence(expression.get("values"))
        faults.one_of(expression.get("key"), (*here, "key"), ("metadata.name",))
        faults.one_of(expression.get("operator"), (*here, "operator"), ("In", "NotIn"))
        if len(values) == 1:
            faults.well_formed(values[0], (*here, "values", 0), names.dns_subdomain)
        else:
            fix = f"give each node a term of its own, or use matchExpressions on {HOSTNAME}"
            faults.add((*here, "values"), "must hold exactly one node name", fix=fix)
