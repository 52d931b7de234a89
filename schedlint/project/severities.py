"""Lowers the issues that rest on how a target was put together, which the checks cannot see."""

from collections import defaultdict
from collections.abc import Callable
from functools import cache, cached_property, partial

from schedlint.analysis.analysis import Analysis
from schedlint.analysis.scenario import Scenario
from schedlint.api.reader import Manifest
from schedlint.checks.enabled_rules import EnabledRules
from schedlint.checks.run import needs_inventory
from schedlint.diagnostics.issue import Issue, not_proved
from schedlint.documents.document import Document
from schedlint.documents.fields import text_at
from schedlint.kube.refs import ObjectRef
from schedlint.project.gaps import doubts_of_absence
from schedlint.project.loading import LoadedTarget
from schedlint.sources.delivered import is_remote_style

ON_SAMPLE_NODES = "this is only a note until the inventory describes your nodes"
_NOT_APPLIED_TOGETHER = "this holds if the files are applied together, but some here are alternatives to others"
_STYLE, _ABOUT_THE_CLUSTER = ("risky", "ineffective"), ("not-checked", "preempts-others")


class Severities:
    """Of one target's issues."""

    def __init__(self, loaded: LoadedTarget, rules: EnabledRules) -> None:
        self._loaded, self._rules = loaded, rules
        self._doubts_of_absence = cache(partial(doubts_of_absence, loaded.followed))
        self._deployed = {
            document: source
            for source, stream in loaded.followed.parts
            if source.deployer
            for document in stream.documents
        }

    def as_delivered(self, issue: Issue, document: Document) -> Issue:
        """Names the way by which an object is deployed. A remote chart's own style is not the user's to mend."""
        if source := self._deployed.get(document):
            issue = issue._replace(notes=(*issue.notes, f"deployed by {' -> '.join(source.route)}"))
        is_style = issue.severity == "warning" and (issue.outcome or self._rules[issue.rule].outcome) in _STYLE
        if is_style and issue.rule not in _ABOUT_THE_CLUSTER and is_remote_style(document, issue.at.path):
            return issue._replace(severity="note")
        return issue

    def on_sample_nodes(self, issue: Issue) -> Issue:
        """Nodes that the user never described draw no warning."""
        cluster = self._loaded.cluster
        if not (cluster and cluster.is_sample and issue.severity == "warning"):
            return issue
        is_doubted = not set(not_proved(cluster.doubts)).isdisjoint(issue.notes)
        if is_doubted or (self._rules[issue.rule].outcome != "rejected" and needs_inventory(issue.rule, self._rules)):
            return issue._replace(severity="note", notes=(ON_SAMPLE_NODES, *issue.notes))
        return issue

    def on_sample_pools(self, issue: Issue) -> Issue:
        """The same for an issue that is about the nodes themselves."""
        is_sample = self._loaded.cluster and self._loaded.cluster.is_sample
        return issue._replace(severity="note", notes=(ON_SAMPLE_NODES, *issue.notes)) if is_sample else issue

    def of_missing(self, issue: Issue) -> Issue:
        """The object may be in another namespace, or in a part of the target that was not read."""
        if not (missing := issue.missing):
            return issue
        namesakes = self._by_name.get((missing.kind, missing.name), ()) if missing.namespace else ()
        for ref in namesakes:
            if ref != missing and not self._without_namespace.isdisjoint((ref, issue.at.ref)):
                doubt = f"{ref.id} may be the one, since nothing says in which namespace the target's paths are applied"
                issue = issue._replace(fixes=("give the target a `namespace` in .schedlint.yaml", *issue.fixes))
                if issue.severity == "error":
                    return issue.doubted([doubt])
                return issue._replace(severity="note", notes=(*issue.notes, doubt))
        return issue.doubted(self._doubts_of_absence(missing.kind)) if issue.severity == "error" else issue

    @cached_property
    def _by_name(self) -> dict[tuple[str, str], list[ObjectRef]]:
        found = defaultdict(list)
        for manifest in self._loaded.manifests if self._without_namespace else ():
            found[manifest.ref.kind, manifest.ref.name].append(manifest.ref)
        return found

    @cached_property
    def _without_namespace(self) -> set[ObjectRef]:
        """What is in `default` only for want of a word: a chart's objects, and those of an entry point."""
        guessed = {
            document
            for source, stream in self._loaded.followed.parts
            if not source.namespace
            for document in stream.documents
            if source.kind == "chart"
            or (self._deployed and not source.app and not text_at(document.data, "metadata", "namespace"))
        }
        refs = (manifest.ref for manifest in self._loaded.manifests if manifest.document in guessed)
        return {ref for ref in refs if ref.namespace == "default"}

    def among_alternatives(
        self, issues: list[Issue], scenario: Scenario, run_checks: Callable[[Analysis], list[Issue]]
    ) -> list[Issue]:
        """An error stays one only if its own file, applied alone, fails in the same way."""
        errors = [issue for issue in issues if issue.severity == "error"]
        files: dict[str, list[Manifest]] = {scenario.manifests[issue.at.ref].source: [] for issue in errors}
        if not errors or all(len(files) == 1 and other.source in files for other in scenario.manifests.values()):
            return issues
        for manifest in self._loaded.manifests:
            if manifest.source in files:
                files[manifest.source].append(manifest)
        proved = {
            (issue.rule, ref)
            for manifests in files.values()
            for issue in run_checks(Analysis(scenario._replace(manifests={}).applying(manifests)))
            if issue.severity == "error"
            for ref in issue.objects
        }
        return [
            issue._replace(severity="warning", notes=(*issue.notes, _NOT_APPLIED_TOGETHER))
            if issue.severity == "error" and (issue.rule, issue.at.ref) not in proved
            else issue
            for issue in issues
        ]
