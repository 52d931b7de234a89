"""The earlier side of a change: its targets, and which of today's each one became."""

from collections.abc import Iterator, Mapping
from os.path import join, lexists, realpath, relpath
from pathlib import Path

from schedlint.analysis.scenario import Scenario
from schedlint.commands.check_target import RunOptions
from schedlint.kube.refs import ObjectRef
from schedlint.project.config import Config, load_config
from schedlint.project.loading import LoadedTarget, Loader
from schedlint.project.revisions.checkout import RevisionCopy
from schedlint.project.revisions.diff import RevisionDiff
from schedlint.project.targets.finder import find_targets
from schedlint.project.targets.target import Target, TargetSet


def base_options(today: RunOptions, checkout: RevisionCopy, diff: RevisionDiff, repository: str) -> RunOptions:
    """The revision's own targets and inventories, judged by today's rules and ignores. Call it inside the checkout."""
    request, now = today.request, today.config
    root = realpath(join(checkout.root, relpath(now.root, repository)))
    if now.file and realpath(now.file) == realpath(join(now.root, Path(now.file).name)):
        config = _still_there(now)._replace(root=root)  # it was lent
    else:
        config = load_config(request.config)
    config = config._replace(allow_remote=now.allow_remote)
    paths = [path for path in request.paths if lexists(path)]
    if request.paths:
        paths += diff.renamed.values()
    configured = {target.name for target in config.targets}
    names = request.targets if configured.issuperset(request.targets) else ()
    request = request._replace(paths=tuple(paths), targets=names, unsaved={})
    loader = Loader(request, config)
    found = TargetSet((), (), (), is_complete=False)
    if paths or not today.request.paths:
        found = whole(find_targets(request, config, loader.reach))
    config = config._replace(ignore=now.ignore, document=now.document)
    return today._replace(request=request._replace(wants_edits=False), config=config, target_set=found, loader=loader)


def _still_there(config: Config) -> Config:
    """Today's configuration, without the paths that the revision lacks."""
    targets = (
        target._replace(paths=tuple(filter(lexists, target.paths)), values=tuple(filter(lexists, target.values)))
        for target in config.targets
    )
    return config._replace(targets=tuple(target for target in targets if target.paths))


def whole(found: TargetSet) -> TargetSet:
    """The comparison says what a change brings, so no target is narrowed to the files that were named."""
    return found._replace(targets=tuple(target._replace(changed_files=None) for target in found.targets))


def files_of(target: Target) -> Iterator[str]:
    return (file for source in target.all_sources for file in source.inputs)


def paired(today: RunOptions, base: RunOptions, diff: RevisionDiff) -> tuple[dict[str, Target], list[Target]]:
    """The earlier target under each of today's names, and those that are no more. A rename keeps its cluster."""
    earlier = {target.name: target for target in base.target_set.targets}
    pairs = {target.name: earlier.pop(target.name) for target in today.target_set.targets if target.name in earlier}
    dropped = {target.name for target in base.config.targets} - {target.name for target in today.config.targets}
    gone = [
        old for old in earlier.values() if old.name in dropped or not any(lexists(file) for file in _own_files(old))
    ]
    for target in (target for target in today.target_set.targets if gone and target.name not in pairs):
        files = {diff.renamed.get(file, file) for file in _own_files(target)}
        shared = [len(files.intersection(_own_files(old))) if old.inventory == target.inventory else 0 for old in gone]
        if max(shared):
            pairs[target.name] = gone.pop(shared.index(max(shared)))
    return pairs, [] if today.request.targets else gone


def _own_files(target: Target) -> Iterator[str]:
    """Without the bases that overlays share."""
    for source in target.sources:
        yield from (*(source.files[:1] if source.kind == "kustomization" else source.files), *source.values)


def is_unchanged(old: Target, new: LoadedTarget, diff: RevisionDiff) -> bool:
    """Whether plain files give the same as before. A program may read any file, so its output is never assumed."""
    target = new.target
    return (
        not any(source.is_built or source.app for source in new.sources)
        and old == target
        and all(map(diff.is_same, (*target.inventory, *files_of(target))))
    )


def applied_to(
    old: LoadedTarget, new: LoadedTarget, diff: RevisionDiff, down: Mapping[ObjectRef, bool]
) -> LoadedTarget:
    """Today's scenarios, each with its earlier objects running. No file is an update of its alternative.

    The workloads that were `down` exist, but are not taken to run. It says of each whether some of its pods did.
    """
    by_source = {(manifest.source, manifest.ref): manifest for manifest in old.manifests}
    still = {(manifest.source, manifest.ref) for manifest in new.manifests}

    def earlier(scenario: Scenario) -> Scenario:
        first = old.scenarios[0][0]
        if len(old.scenarios) == len(new.scenarios) == 1:
            return first
        manifests = {ref: one for ref, one in first.manifests.items() if (one.source, ref) not in still}
        for ref, manifest in scenario.manifests.items():
            if before := by_source.get((diff.renamed.get(manifest.source, manifest.source), ref)):
                manifests[ref] = before
        return first._replace(manifests=manifests)

    def applied(scenario: Scenario) -> Scenario:
        before = earlier(scenario)
        update = scenario.after(before)
        if down.keys().isdisjoint(update.earlier):
            return update
        up = {ref: manifest for ref, manifest in before.manifests.items() if ref not in down}
        partly_up = tuple(ref for ref in update.earlier if down.get(ref))
        return update._replace(cluster=scenario.after(before._replace(manifests=up)).cluster, partly_up=partly_up)

    return new._replace(scenarios=[(applied(scenario), own) for scenario, own in new.scenarios])
