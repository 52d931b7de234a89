"""Moves a new finding to the line that the change touched, where one is its cause."""

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain, islice

from schedlint.analysis.analysis import Analysis
from schedlint.api.reader import Manifest
from schedlint.diagnostics.finding import Finding, Position, Positions
from schedlint.documents.document import lines_of
from schedlint.documents.fields import dig
from schedlint.documents.text import Span
from schedlint.kube.refs import FieldPath
from schedlint.project.findings import position
from schedlint.project.loading import LoadedTarget
from schedlint.project.revisions.diff import RevisionDiff

_LABEL = "changed here"
_MOST_PLACES = 3
_SIZE = ("resources", "overhead", "limits")
_COUNT = ("replicas", "minReplicas", "maxReplicas", "parallelism")
_NODES = ("nodeSelector", "nodeAffinity", "tolerations", "taints")
_ROOM = (*_SIZE, *_COUNT, *_NODES)
# The fields that can bring each rule's finding about from afar. Other rules point at their only cause.
_CAUSES = {
    "request-exceeds-node": (*_SIZE, *_NODES),
    "insufficient-capacity": _ROOM,
    "no-matching-node": ("nodeSelector", "nodeAffinity"),
    "untolerated-taint": _NODES,
    "anti-affinity-exceeds-domains": ("podAntiAffinity", *_COUNT, *_NODES),
    "pod-affinity-unsatisfiable": ("podAffinity", "labels"),
    "spread-unsatisfiable": ("topologySpreadConstraints", *_COUNT, *_NODES),
    "host-port-conflict": ("hostPort", "hostNetwork", *_COUNT, *_NODES),
    "quota-exceeded": ("hard", *_SIZE, *_COUNT),
    "limit-range-violation": _SIZE,
    "pod-security-violation": ("securityContext", "labels"),
}
_OF_ANY_SHORTFALL = (*_ROOM, "affinity", "topologySpreadConstraints", "strategy", "updateStrategy", "minAvailable")


class TouchedLines:
    """For the findings of one target."""

    def __init__(self, diff: RevisionDiff, old: Iterable[Manifest], new: LoadedTarget) -> None:
        self._old = {manifest.ref: manifest for manifest in old}
        self._new, self._hunks = new, cache(diff.hunks)

    def pointed(self, finding: Finding, analysis: Analysis | None) -> Finding:
        own = finding.positions.get()
        causes = [place for place in own if self._is_touched(place)]
        if not causes and analysis:
            causes = list(islice(filter(self._is_touched, self._edited_fields(finding, analysis)), _MOST_PLACES))
        if not causes and analysis and finding.rule == "invalid-field":
            causes = list(islice(self._giving_the_value(finding, analysis), _MOST_PLACES))
        if not causes and finding.pods_short:
            causes = list(islice(self._in_inventory(), _MOST_PLACES))
            if len(causes) > 1:  # which of them it is, is not known
                return finding._replace(positions=Positions((*own, *causes)))
        return finding._replace(positions=Positions(tuple(dict.fromkeys((*causes[:1], *own, *causes[1:])))))

    def _is_touched(self, place: Position) -> bool:
        return any(place.line in hunk for hunk in self._hunks(place.file))

    def _edited_fields(self, finding: Finding, analysis: Analysis) -> Iterator[Position]:
        keys = _CAUSES.get(finding.rule, _OF_ANY_SHORTFALL if finding.pods_short else ())
        if not (keys and finding.object):
            return
        refs, plane = [finding.object, *finding.related], analysis.plane
        refs += [ref for pod_set in plane.pod_sets_of(refs) for ref in plane.shaped_by(pod_set)]
        for ref in dict.fromkeys(refs):
            if manifest := analysis.scenario.manifests.get(ref):
                document, old = manifest.document, self._old.get(ref)
                for path in differences(old.document.data if old else None, document.data, ()):
                    if any(key in path for key in keys):
                        yield position(document.locate(path), document.lines, _LABEL)

    def _giving_the_value(self, finding: Finding, analysis: Analysis) -> Iterator[Position]:
        """The lines that a rendered field's new value may come from, such as the version in a Chart.yaml."""
        ref = finding.object
        manifest, old = (analysis.scenario.manifests.get(ref), self._old.get(ref)) if ref else (None, None)
        if not (manifest and old and manifest.document.rendered) or manifest.ref.kind == "Secret":
            return
        before, after = old.document.data, manifest.document.data
        values = [
            (str(dig(before, *path)), str(dig(after, *path)))
            for path in differences(before, after, ())
            if ".".join(step for step in path if isinstance(step, str)).startswith(finding.field)
        ]
        own = (source for source in self._new.sources if manifest.document.file in source.inputs)
        for file in dict.fromkeys(file for source in own for file in source.inputs):
            for place in self._places(file, _LABEL, chain.from_iterable(self._hunks(file))):
                written = place.text.partition(": ")[2].partition(" #")[0].strip("\"' ")
                if written and any(written in now and written not in was for was, now in values):
                    yield place

    def _in_inventory(self) -> Iterator[Position]:
        for file in self._new.target.inventory:
            yield from self._places(file, "the inventory changed here", (hunk.start for hunk in self._hunks(file)))

    def _places(self, file: str, label: str, numbers: Iterable[int]) -> Iterator[Position]:
        """These lines, but for comments."""
        lines = lines_of(file) if self._hunks(file) else ()
        for line in (number for number in numbers if number <= len(lines)):
            text = lines[line - 1]
            if not text.lstrip().startswith("#"):
                span = Span(file, line, len(text) - len(text.lstrip()) + 1, line, len(text) + 1)
                yield Position(*span, label, text)


def differences(old: object, new: object, path: FieldPath) -> Iterator[FieldPath]:
    """The paths of the values that were set, changed or taken out."""
    if old == new:
        return
    if isinstance(new, dict):
        earlier = old if isinstance(old, dict) else {}
        for key in {**new, **earlier}:
            yield from differences(earlier.get(key), new.get(key), (*path, key))
    elif isinstance(new, list) and new:
        items = old if isinstance(old, list) else []
        for index in range(max(len(items), len(new))):
            was, now = (side[index] if index < len(side) else None for side in (items, new))
            yield from differences(was, now, (*path, index))
    else:
        yield path
