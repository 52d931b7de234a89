"""Pods, and the controllers that keep them running."""

from functools import partial

from schedlint.api.fields import Data, integer_or, labels, mapping, mappings, mask, text
from schedlint.api.kinds import strategies
from schedlint.api.kinds.kind import Kind, Traits, one_template
from schedlint.api.kinds.storage import CLAIM_FIELDS, CLASS_ANNOTATIONS
from schedlint.api.templates import Layout
from schedlint.api.validation import names
from schedlint.api.validation.faults import Faults, Stage
from schedlint.api.validation.immutability import fixed, in_pod
from schedlint.api.validation.selectors import check_label_selector, check_selects_template
from schedlint.api.values.pods import claim_spec
from schedlint.api.versions import NEVER, Versions
from schedlint.documents.fields import dig
from schedlint.kube.selectors import LabelSelector
from schedlint.kube.workloads import BLUE_GREEN, Amount, Workload

_SPEC, _SELECTOR = ("spec",), ("spec", "selector")
_DEFAULT_PROGRESS_DEADLINE = 600
_LONGEST_REVISION_HASH = 10
_QUARTER = Amount(25, percent=True)
_UPDATE_STRATEGY = ("spec", "updateStrategy", "rollingUpdate")
_CHECKS_SERVICE_NAME = Versions(33)
_CLAIM_TEMPLATE = mask(metadata=mask("name", annotations=CLASS_ANNOTATIONS), spec=CLAIM_FIELDS)
# The capture takes the template from the pods.
_CAPTURED = mask(spec=mask("replicas selector podManagementPolicy ordinals", volumeClaimTemplates=_CLAIM_TEMPLATE))


def _check_long_running(faults: Faults, data: Data, workload: Workload) -> Data:
    """What all controllers but Jobs have in common. Returns the controller's spec."""
    spec, pod = mapping(data.get("spec")), mapping(dig(data, *workload.spec_path))
    faults.not_negative(spec, _SPEC, "replicas", "minReadySeconds")
    defaults_from = []
    if workload.ref.kind == "ReplicationController":
        defaults_from = [workload.labels_path]
    else:
        check_label_selector(faults, spec.get("selector"), _SELECTOR)
    if workload.selector is None or workload.selector.is_empty:
        fix = "put the pod template's labels under selector.matchLabels"
        faults.add(_SELECTOR, "is required, and may not be empty", given=defaults_from, fix=fix)
    elif spec.get("template"):
        check_selects_template(faults, workload, _SELECTOR)
    faults.optional_choice(pod, workload.spec_path, "restartPolicy", ("Always",))
    if pod.get("activeDeadlineSeconds") is not None:
        faults.add((*workload.spec_path, "activeDeadlineSeconds"), f"is not supported in a {workload.ref.kind}")
    return spec


def _deployment(data: Data, spec: Data) -> Traits:
    strategy = strategies.typed_strategy(data, ("spec", "strategy", "rollingUpdate"), _QUARTER, _QUARTER)
    return {"strategy": strategy, "idle": "paused" if spec.get("paused") is True else ""}


def _check_deployment(faults: Faults, data: Data, workload: Workload) -> None:
    spec = _check_long_running(faults, data, workload)
    strategies.check_deployment_strategy(faults, spec, workload.strategy)
    faults.not_negative(spec, _SPEC, "revisionHistoryLimit")
    deadline = integer_or(spec.get("progressDeadlineSeconds"), _DEFAULT_PROGRESS_DEADLINE)
    if deadline <= (ready := integer_or(spec.get("minReadySeconds"), 0)):
        complaint = f"is {deadline}, and must be above minReadySeconds, which is {ready}"
        faults.add(("spec", "progressDeadlineSeconds"), complaint, given=[("spec", "minReadySeconds")])


def _replication_controller(data: Data, spec: Data) -> Traits:
    selector = labels(spec.get("selector")) or labels(dig(spec, "template", "metadata", "labels"))
    return {"selector": LabelSelector(tuple(selector.items()))}


def _deployment_config(data: Data, spec: Data) -> Traits:
    strategy = strategies.typed_strategy(data, ("spec", "strategy", "rollingParams"), _QUARTER, _QUARTER)
    return {**_deployment(data, spec), **_replication_controller(data, spec), "strategy": strategy}


def _rollout(data: Data, spec: Data) -> Traits:
    """A canary with steps or traffic routing has no update that is modelled."""
    canary, blue_green = dig(spec, "strategy", "canary"), dig(spec, "strategy", "blueGreen")
    settings, lasting, passing = (canary, "stable", "canary") if canary else (blue_green, "active", "preview")
    traits: Traits = {"update_labels": labels(dig(settings, f"{passing}Metadata", "labels"))}
    if added := labels(dig(settings, f"{lasting}Metadata", "labels")):
        traits["pod_labels"] = {**labels(dig(spec, "template", "metadata", "labels")), **added}
    reference = mapping(spec.get("workloadRef"))
    if reference.get("kind") == "Deployment" and text(reference.get("scaleDown")) not in ("", "never"):
        traits["scales_down"] = text(reference.get("name"))
    if isinstance(blue_green, dict):
        bounds = strategies.rolling_strategy(data, ("spec", "strategy", "blueGreen"), Amount(100, True), Amount(0))
        traits["strategy"] = bounds._replace(type=BLUE_GREEN)
    elif isinstance(canary, dict) and not canary.get("steps") and not canary.get("trafficRouting"):
        traits["strategy"] = strategies.rolling_strategy(data, ("spec", "strategy", "canary"), _QUARTER, _QUARTER)
    return traits


def _daemon_set(data: Data, spec: Data) -> Traits:
    return {"strategy": strategies.typed_strategy(data, _UPDATE_STRATEGY, Amount(0), Amount(1))}


def _check_daemon_set(faults: Faults, data: Data, workload: Workload) -> None:
    spec = _check_long_running(faults, data, workload)
    strategies.check_daemon_set_strategy(faults, spec, workload.strategy)
    faults.not_negative(spec, _SPEC, "revisionHistoryLimit")


def _stateful_set(data: Data, spec: Data) -> Traits:
    templates = mappings(spec.get("volumeClaimTemplates"))
    return {
        "strategy": strategies.typed_strategy(data, _UPDATE_STRATEGY, Amount(0), Amount(1)),
        "ordered": spec.get("podManagementPolicy") != "Parallel",
        "first_ordinal": integer_or(dig(spec, "ordinals", "start"), 0),
        "claim_templates": tuple(
            (text(dig(template, "metadata", "name")), claim_spec(template)) for template in templates
        ),
    }


def _check_stateful_set(faults: Faults, data: Data, workload: Workload) -> None:
    spec = _check_long_running(faults, data, workload)
    strategies.check_stateful_set_strategy(faults, spec, workload.strategy)
    faults.optional_choice(spec, _SPEC, "podManagementPolicy", ("OrderedReady", "Parallel"))
    faults.not_negative(mapping(spec.get("ordinals")), ("spec", "ordinals"), "start")
    retention = "persistentVolumeClaimRetentionPolicy"
    for field in ("whenDeleted", "whenScaled"):
        faults.optional_choice(mapping(spec.get(retention)), ("spec", retention), field, ("Retain", "Delete"))
    if service := spec.get("serviceName"):
        faults.well_formed(service, ("spec", "serviceName"), names.dns_label, at_apply=_CHECKS_SERVICE_NAME)
    _check_room_for_revision(faults, workload.ref.name)


def _check_room_for_revision(faults: Faults, name: str) -> None:
    """Each pod is labelled NAME-HASH. The hash nearly always has 9 or 10 characters, but may have as few as one."""
    room = names.LONGEST_LABEL - len(name) - 1
    if -1 <= room < _LONGEST_REVISION_HASH:
        stage = faults.stage
        if room > 0 and stage.pod_severity == "error":
            faults.stage = Stage(NEVER, "warning")
        complaint = f"has {len(name)} characters, which leaves too few for the hash in its pods' revision label"
        longest = names.LONGEST_LABEL - _LONGEST_REVISION_HASH - 1
        faults.add(("metadata", "name"), complaint, fix=f"shorten it to {longest} characters", at_apply=NEVER)
        faults.stage = stage


_controller = partial(Kind, captured=_CAPTURED, labels_are_known=True)
_apps = partial(_controller, "apps", immutable=fixed("selector", "spec"))
_AS_DEPLOYMENT, _AS_REPLICA_SET = one_template(Layout("Deployment")), one_template(Layout("ReplicaSet"))


KINDS = (
    Kind("", "Pod", "po", layouts=one_template(Layout("Pod", (), ())), immutable=in_pod, labels_are_known=True),
    _apps("Deployment", "deploy", layouts=_AS_DEPLOYMENT, traits=_deployment, validate_controller=_check_deployment),
    _apps("ReplicaSet", "rs", layouts=_AS_REPLICA_SET, validate_controller=_check_long_running),
    _apps(
        "StatefulSet",
        "sts",
        name_format=names.dns_label,
        layouts=one_template(Layout("StatefulSet")),
        traits=_stateful_set,
        immutable=fixed("selector serviceName podManagementPolicy volumeClaimTemplates", "spec"),
        validate_controller=_check_stateful_set,
    ),
    _apps(
        "DaemonSet",
        "ds",
        layouts=one_template(Layout("DaemonSet", replicas=())),
        traits=_daemon_set,
        validate_controller=_check_daemon_set,
    ),
    _controller(
        "",
        "ReplicationController",
        "rc",
        layouts=_AS_REPLICA_SET,
        traits=_replication_controller,
        validate_controller=_check_long_running,
    ),
    _controller("argoproj.io", "Rollout", "ro", layouts=_AS_DEPLOYMENT, traits=_rollout),
    Kind(
        "apps.openshift.io", "DeploymentConfig", captured=_CAPTURED, layouts=_AS_DEPLOYMENT, traits=_deployment_config
    ),
)
