"""Objects that make pods, or may, but that are not read as workloads."""

from collections.abc import Iterable

from schedlint.api.fields import Data, text
from schedlint.api.kinds.registry import kind_of
from schedlint.api.operators.descriptions import builtin_files
from schedlint.api.templates import CustomWorkload
from schedlint.api.type_table import group_of
from schedlint.api.values.fragments import find_fragments, spec_mappings
from schedlint.diagnostics.issue import Issue, unchecked
from schedlint.diagnostics.spelling import misspelling_of
from schedlint.documents.fields import items_at
from schedlint.documents.manifests import has_type
from schedlint.documents.placeholders import has_placeholder
from schedlint.kube.refs import FieldPath, dotted

_PIPE = "pipe the result to `schedlint check -`"
_RELEASE = unchecked("its chart is not rendered", f"run `helm template` with its values, and {_PIPE}")
_GENERATOR = unchecked("the objects that it generates are not expanded", f"generate them, and {_PIPE}")
_INSTALLER = unchecked("what it installs is not fetched", f"render that, and {_PIPE}")
_TEMPLATE = unchecked("the Template is not processed", f"run `oc process --local`, and {_PIPE}")
_DESCRIBE = "if it has a pod template, name that under `workloads` in .schedlint.yaml; else describe its pods there"

_INSTALLERS = {
    ("helm.toolkit.fluxcd.io", "HelmRelease"): _RELEASE,
    ("helm.fluxcd.io", "HelmRelease"): _RELEASE,
    ("helm.cattle.io", "HelmChart"): _RELEASE,
    ("helm.crossplane.io", "Release"): _RELEASE,
    ("argoproj.io", "ApplicationSet"): _GENERATOR,
    ("fluxcd.controlplane.io", "ResourceSet"): _GENERATOR,
    ("kustomize.toolkit.fluxcd.io", "Kustomization"): _INSTALLER,
    ("argoproj.io", "Application"): _INSTALLER,
    ("fleet.cattle.io", "GitRepo"): _INSTALLER,
    ("kappctrl.k14s.io", "App"): _INSTALLER,
    ("operators.coreos.com", "Subscription"): _INSTALLER,
}
# These make pods even where no pod field is written.
_OPERATED = {
    "acid.zalan.do": ("postgresql",),
    "ceph.rook.io": ("CephCluster",),
    "grafana.integreatly.org": ("Grafana",),
    "opentelemetry.io": ("OpenTelemetryCollector",),
    "argoproj.io": ("Workflow", "CronWorkflow"),
    "tekton.dev": ("PipelineRun", "TaskRun"),
    "kubevirt.io": ("VirtualMachine", "VirtualMachineInstance"),
}
# These use pods' field names to describe schemas, nodes or limits.
_GROUPS_WITHOUT_PODS = (
    "apiextensions.k8s.io",
    "apiextensions.crossplane.io",
    "capsule.clastix.io",
    "karpenter.sh",
    "kueue.x-k8s.io",
    "nmstate.io",
)


def unread_pods(data: Data, configured: Iterable[CustomWorkload] = ()) -> Issue | None:
    """Why the pods of an object that is no workload go unchecked; None if there is no sign that it makes any."""
    api_version, kind = text(data.get("apiVersion")), text(data.get("kind"))
    group = group_of(api_version)
    if has_placeholder(api_version) or has_placeholder(kind):
        return unchecked("a placeholder stands for its apiVersion or kind", f"fill it in, and {_PIPE}")
    if kind == "Template" and group in ("template.openshift.io", ""):
        return _TEMPLATE if any(map(may_make_pods, filter(has_type, items_at(data, "objects")))) else None
    if "." not in group or group in _GROUPS_WITHOUT_PODS:
        return None
    if issue := _INSTALLERS.get((group, kind)):
        return issue
    if kind in _OPERATED.get(group, ()):
        return unchecked("the pods that its operator makes are not modelled", _DESCRIBE)
    if path := _pod_field(data):
        return unchecked(f"it has {dotted(path)}, but the pods that it may make are not modelled", _DESCRIBE)
    operated = ((group, kind) for group, kinds in _OPERATED.items() for kind in kinds)
    known = (*_INSTALLERS, *operated, *builtin_files(), *((entry.api_group, entry.kind) for entry in configured))
    if meant := misspelling_of(f"{group}/{kind}", map("/".join, known)):
        return unchecked(f"its group and kind are nearly {meant}, but not quite", "spell them alike")
    return None


def installs_objects(data: Data) -> bool:
    return (group_of(text(data.get("apiVersion"))), text(data.get("kind"))) in _INSTALLERS


def may_make_pods(data: Data) -> bool:
    kind = kind_of(group_of(text(data.get("apiVersion"))), text(data.get("kind")))
    return bool(kind.layouts or (kind.group, kind.name) in builtin_files() or unread_pods(data))


def _pod_field(data: Data) -> FieldPath | None:
    """The first field that has both the name and the shape of a pod's."""
    for path, fields in spec_mappings(data):
        for name, value in fields.items():
            if _is_pod_template(name, value) or _is_compute_amount(path, name, value):
                return (*path, name)
        if "replicas" in fields and "image" in fields:
            return (*path, "replicas")
    return next(((*path, next(iter(fields))) for path, fields in find_fragments(data)), None)


def _is_pod_template(name: str, value: object) -> bool:
    if name in ("containers", "initContainers") and isinstance(value, list):
        return any(isinstance(container, dict) and container.keys() & {"name", "image"} for container in value)
    return name in ("podTemplate", "podTemplateSpec", "podSpec") and isinstance(value, dict)


def _is_compute_amount(parent: FieldPath, name: str, value: object) -> bool:
    """A claim's `resources` ask for storage alone. Some operators key `resources` by component."""
    if name not in ("requests", "limits") or not isinstance(value, dict):
        return False
    is_in_resources = any(str(step).lower().endswith("resources") for step in parent[-2:])
    return is_in_resources and any(resource in ("cpu", "memory") or "/" in resource for resource in value)
