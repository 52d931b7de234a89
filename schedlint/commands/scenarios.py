"""A run that keeps what it read and simulated: what `explain` and `simulate` start from."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from schedlint.analysis.analysis import Analysis
from schedlint.analysis.scenario import Scenario
from schedlint.api.kinds.registry import KINDS
from schedlint.commands.check import CheckResult, check_targets, gather, run_options
from schedlint.commands.result import Unchecked
from schedlint.diagnostics.finding import Finding
from schedlint.diagnostics.issue import InputError, Issue
from schedlint.diagnostics.spelling import likely_meant
from schedlint.diagnostics.words import some
from schedlint.documents.text import Span
from schedlint.kube.refs import ObjectRef
from schedlint.kube.workloads import Workload
from schedlint.project.loading import LoadedTarget
from schedlint.project.request import Request


class AnalysedScenario(NamedTuple):
    """One scenario of a target, analysed. A target whose files are alternatives has several."""

    name: str
    analysis: Analysis
    own: frozenset[ObjectRef]  # the objects that no earlier scenario has as its own
    broken: tuple[tuple[Issue, Span], ...]  # the input that gave no objects
    inventory: tuple[str, ...] = ()  # its files

    def owns(self, entry: Finding | Unchecked) -> bool:
        """A later scenario is named after its target, with its file in brackets."""
        return f"{self.name} (".startswith(f"{entry.target} (") and (not entry.object or entry.object in self.own)

    def refusals(self, ref: ObjectRef) -> list[str]:
        """Why the API server refuses an object."""
        if not (manifest := self.analysis.scenario.manifests.get(ref)):
            return []
        return [issue.message for issue in manifest.issues if issue.severity == "error" and manifest.refused]


def analyse(request: Request, subject: str = "") -> tuple[list[AnalysedScenario], CheckResult]:
    """With what `check` finds in the same input. Raises InputError, also where there is nothing to simulate.

    With an inventory and no manifests, there is one scenario, which applies nothing. With a `subject`, as KIND/NAME,
    the effort for fixes goes to its findings alone.
    """
    options = run_options(request)._replace(keeps_analyses=True, fixes_for=_parts(subject)[2] if subject else "")
    results = check_targets(options)
    analysed = [scenario for result in results if result.kept for scenario in _scenarios(*result.kept)]
    if not analysed and (target := options.target_set.inventory_alone):
        loaded = options.loader.load(target)
        alone = AnalysedScenario(target.name, Analysis(loaded.scenarios[0][0]), frozenset(), (), target.inventory)
        options = options._replace(target_set=options.target_set._replace(folders=()))
        analysed = [alone]
    if not analysed:
        raise InputError(f"no Kubernetes manifests in {', '.join(request.paths) or '.'}")
    return analysed, gather(results, options)


def _scenarios(loaded: LoadedTarget, analyses: Mapping[int, Analysis]) -> Iterator[AnalysedScenario]:
    for error in loaded.errors:
        raise InputError(str(error))
    broken = tuple(item for stream in loaded.streams for item in stream.broken)
    for index, (_, own) in enumerate(loaded.scenarios):
        if own or broken:
            name = f"{loaded.target.name} ({own[0].source})" if index else loaded.target.name
            analysis = analyses.get(index) or Analysis(Scenario({}, loaded.cluster))
            refs = frozenset(manifest.ref for manifest in own)
            yield AnalysedScenario(name, analysis, refs, () if index else broken, loaded.target.inventory)


_SHORT_NAMES = {kind.short_name: kind.name.lower() for kind in KINDS if kind.short_name}


def _parts(text: str) -> tuple[str, str | None, str]:
    parts = text.lower().split("/")
    if len(parts) not in (2, 3) or not all(parts):
        raise InputError(f'"{text}" is not KIND/NAME or KIND/NAMESPACE/NAME, such as deploy/web')
    kind = parts[0].partition(".")[0]  # kubectl prints deployment.apps/web
    return _SHORT_NAMES.get(kind, kind), parts[1] if len(parts) == 3 else None, parts[-1]


def _workloads(target: AnalysedScenario) -> list[ObjectRef]:
    analysis = target.analysis
    refs = (workload.ref for objects in (analysis.objects, analysis.refused) for workload in objects.all(Workload))
    return [ref for ref in dict.fromkeys(refs) if ref in target.own]


def _listed_workloads(target: AnalysedScenario) -> list[ObjectRef]:
    """The inventory's workloads, each of its pods, and the owners that only its pods name."""
    cluster = target.analysis.cluster
    listed = [workload.ref for workload in cluster.objects.all(Workload)] if cluster else []
    return list(dict.fromkeys((*target.analysis.plane.existing_by_object, *listed)))


def find_workload(
    text: str, targets: Sequence[AnalysedScenario], namespace: str | None
) -> list[tuple[AnalysedScenario, ObjectRef]]:
    """The workload in each target that has it, or else in each inventory.

    `namespace` settles a name that several namespaces use.
    """
    kind, written_namespace, name = _parts(text)

    def is_meant(ref: ObjectRef) -> bool:
        is_kind = kind in (ref.kind.lower(), f"{ref.kind.lower()}s")
        return is_kind and ref.name.lower() == name and written_namespace in (None, ref.namespace.lower())

    known = [(target, ref) for target in targets for ref in _workloads(target)]
    found = [(target, ref) for target, ref in known if is_meant(ref)]
    if not found:
        one_each = {target.inventory: target for target in reversed(targets)}.values()
        listed = [(target, ref) for target in one_each for ref in _listed_workloads(target)]
        found = [(target, ref) for target, ref in listed if is_meant(ref)]
        known = known or listed
    found = [(target, ref) for target, ref in found if ref.namespace == namespace] or found
    if len({id(target) for target, _ in found}) < len(found):
        choices = some(dict.fromkeys(ref.id for _, ref in found), 8)
        raise InputError(f"{text} is in several namespaces; name one of {choices}")
    if found:
        return found
    if other := next((ref for target in targets for ref in target.analysis.scenario.manifests if is_meant(ref)), None):
        raise InputError(f"{other} has no pod template that schedlint reads")
    unread = [span.file for target in targets for _, span in target.broken]
    caveat = f" ({some(dict.fromkeys(unread))} could not be read in full)" if unread else ""
    where = "manifests" if any(target.own or target.broken for target in targets) else "inventory's objects"
    raise InputError(f"there is no {text} in the {where}{caveat}; {_advice(name, [ref for _, ref in known])}")


def _advice(name: str, refs: Sequence[ObjectRef]) -> str:
    names = [ref.name for ref in refs]
    # A running pod's name starts with that of its workload.
    owner = max((other for other in names if f"{name}-".startswith(f"{other}-")), key=len, default=None)
    if meant := owner or likely_meant(name, names):
        return f"did you mean {' or '.join(list(dict.fromkeys(ref.id for ref in refs if ref.name == meant))[:3])}?"
    return f"they have {some(dict.fromkeys(ref.id for ref in refs), 5)}" if refs else "they have no workloads"
