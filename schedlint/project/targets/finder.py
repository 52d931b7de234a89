"""From the paths of a run to its targets: those of the configuration first, then those that are discovered."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from os.path import realpath

from schedlint.diagnostics.finding import Skipped
from schedlint.diagnostics.issue import InputError
from schedlint.diagnostics.paths import STDIN_NAME, as_given, from_root, is_within, real_paths, shown
from schedlint.diagnostics.spelling import suggestion
from schedlint.documents.manifests import EMPTY, HELMFILE
from schedlint.documents.reader import read_manifests
from schedlint.project.config import Config, TargetConfig, checked_namespace, checked_version
from schedlint.project.request import Request
from schedlint.project.targets.entry_points import find_clusters, without
from schedlint.project.targets.input_paths import InputPaths
from schedlint.project.targets.target import LOOSE, Target, TargetSet, with_settings
from schedlint.sources.discovery.discover import discover, read_by, repositories_around
from schedlint.sources.follow import main_file
from schedlint.sources.gitops.apps import may_deploy
from schedlint.sources.source import Source

Reach = Callable[[Target], tuple[Source, ...]]


def find_targets(request: Request, config: Config, reach: Reach) -> TargetSet:
    """`reach` renders a target, and gives all the sources that it comes to."""
    return _TargetFinder(request, config, reach).find()


class _TargetFinder:
    def __init__(self, request: Request, config: Config, reach: Reach) -> None:
        self._request, self._config, self._reach = request, config, reach
        self._paths = InputPaths(request, config)
        self._skipped: dict[str, str] = {}
        self._claimed: set[str] = set()
        self._deployed: set[str] = set()  # of those, what an app deploys
        self._held_gone: set[str] = set()
        if request.namespace is not None:
            checked_namespace(request.namespace, lambda: "--namespace")
        text = request.kubernetes_version
        self._version = None if text is None else checked_version(text, lambda: "--kubernetes-version")
        self._wants_all = self._paths.has_settings or bool(request.targets and not (request.paths or request.deleted))

    def find(self) -> TargetSet:
        request, config, input_paths = self._request, self._config, self._paths
        names = [settings.name for settings in config.targets]
        targets = [
            target for settings in config.targets if (target := self._with_stdin(self._configured(settings), settings))
        ]
        if not request.targets or not set(request.targets) <= set(names):
            targets += self._discovered(LOOSE if LOOSE not in names else f"not {LOOSE}")
        self._refuse_unknown_targets([*names, *(target.name for target in targets)])
        self._account_for_gone()
        chosen = [target for target in targets if not request.targets or target.name in request.targets]
        if request.targets:
            self._account_for_unchosen(chosen)
        covers_root = self._wants_all or input_paths.in_folder(config.root)
        skipped = tuple(Skipped(*item) for item in self._skipped.items())
        folders = () if request.targets else tuple(input_paths.folders.values())
        alone = self._target("inventory", (), config.defaults)
        is_meant = request.inventory or (alone.inventory and not config.targets)
        is_alone = is_meant and not (request.paths or request.targets)
        return TargetSet(
            tuple(chosen), skipped, folders, covers_root and not request.targets, alone if is_alone else None
        )

    def _with_stdin(self, target: Target | None, settings: TargetConfig) -> Target | None:
        """Standard input gets the settings of a target that `--target` names, in place of the target's own files."""
        if not (self._paths.has_stdin and settings.name in self._request.targets):
            return target
        target = target or self._target(settings.name, (), settings)
        return target._replace(
            stdin=self._piped(settings),
            changed_files=target.changed_files and target.changed_files | {realpath(STDIN_NAME)},
        )

    def _piped(self, settings: TargetConfig) -> Source:
        return self._set_up(Source("files", STDIN_NAME, ".", (STDIN_NAME,)), settings)

    def _account_for_unchosen(self, chosen: Sequence[Target]) -> None:
        """What `--target` leaves out must not seem to have passed."""
        input_paths, outside = self._paths, f"not part of the target {' or '.join(self._request.targets)}"
        if input_paths.has_stdin and not any(target.stdin for target in chosen):
            raise InputError(f"--target: standard input is {outside}; only a configured target can take it")
        if input_paths.folders and not chosen:
            raise InputError(f"--target: {', '.join(input_paths.folders.values())} is {outside}")
        held = {real for target in chosen for source in target.all_sources for real in map(realpath, source.inputs)}
        held.update(real for target in chosen for real in target.changed_files or ())
        for real, file in input_paths.files.items():
            if real not in held:
                self._skipped.setdefault(file, outside)

    def _refuse_unknown_targets(self, names: list[str]) -> None:
        for name in self._request.targets:
            if name not in names:
                raise InputError(f'--target: there is no target "{name}"{suggestion(name, dict.fromkeys(names))}')

    def _account_for_gone(self) -> None:
        """A file that no target would hold is more likely mistyped than deleted."""
        deleted = {realpath(file) for file in self._request.deleted}
        for real, path in self._paths.gone.items():
            if real in self._held_gone:
                self._skipped[path] = "does not exist, so all of its target is checked"
            elif real not in deleted:
                raise InputError(f"{path}: no such file or folder")

    def _inventory(self, settings: TargetConfig) -> tuple[str, ...]:
        return tuple(map(as_given, self._request.inventory)) or settings.inventory

    def _is_affected(self, settings: TargetConfig) -> bool:
        return self._wants_all or not self._paths.inventories.isdisjoint(map(realpath, self._inventory(settings)))

    def _configured(self, settings: TargetConfig) -> Target | None:
        sources, skipped = self._discover(settings.paths)
        if settings.values and not any(source.kind == "chart" for source in sources):
            raise InputError(f'{self._config.file}: target "{settings.name}" has values, but no chart in its paths')
        target = self._target(settings.name, [self._set_up(source, settings) for source in sources], settings)
        roots = [realpath(path) for path in settings.paths]
        is_chosen = not self._request.targets or settings.name in self._request.targets
        if is_chosen and any(may_deploy(file) for source in sources for file in source.files):
            target = target._replace(reached=self._reach(target))
        files = set(real_paths(file for source in target.all_sources for file in source.inputs))
        self._claimed |= files
        self._claimed.update(realpath(file) for source in target.reached for file in source.left_out)
        self._deployed.update(realpath(file) for source in target.reached if source.app for file in source.files)
        gone = _gone_from(target, files, self._paths.gone)
        gone.update(real for real in self._paths.gone if any(is_within(real, root) for root in roots))
        self._held_gone |= gone
        is_whole = bool(gone) or self._is_affected(settings) or all(map(self._paths.has, roots))
        if is_chosen:
            self._skipped.update((file, why) for file, why in skipped if is_whole or self._paths.has(realpath(file)))
        return target if is_whole else self._narrowed(target)

    def _narrowed(self, target: Target) -> Target | None:
        """The target narrowed to the given files, unless none of them bears on it."""
        changed_files: set[str] = set()
        matters = False
        for source in target.all_sources:
            held = set(filter(self._paths.has, map(realpath, source.inputs)))
            if source.kind == "chart":
                held.update(real for real in self._paths.files if is_within(real, realpath(source.root)))
            changed_files |= held
            matters = matters or any(
                source.kind != "files" or source.app or self._may_matter(real, source) for real in sorted(held)
            )
        return target._replace(changed_files=frozenset(changed_files)) if matters else None

    def _may_matter(self, real: str, source: Source) -> bool:
        file = self._paths.files.get(real) or shown(real)
        reason = read_manifests(file, source.variables).skipped
        if reason not in (None, EMPTY, HELMFILE):
            self._skipped[file] = str(reason)
        return reason in (None, EMPTY, HELMFILE)

    def _discovered(self, loose_name: str) -> list[Target]:
        input_paths, defaults = self._paths, self._config.defaults
        is_affected = self._is_affected(defaults)
        configured = [realpath(path) for settings in self._config.targets for path in settings.paths]
        folders = (
            {self._config.root: shown(self._config.root), **input_paths.folders} if is_affected else input_paths.folders
        )
        unclaimed = [path for real, path in folders.items() if not any(is_within(real, root) for root in configured)]
        paths = [*unclaimed, *input_paths.files.values(), *input_paths.builders_of_gone()]
        sources, skipped = self._discover(paths)
        targets = self._clusters(sources, paths, loose_name)
        self._skipped.update((file, why) for file, why in skipped if realpath(file) not in self._claimed)
        for source in filter(None, map(self._unclaimed, sources)):
            if not source.name and (loose := next((t for t in targets if t and t.name == loose_name), None)):
                targets[targets.index(loose)] = _with_loose(loose, self._set_up(source, defaults))
                continue
            target = self._target(self._name(source) or loose_name, [self._set_up(source, defaults)], defaults)
            root = realpath(source.root)
            gone = read_by(source, input_paths.gone) if source.kind != "files" else []
            self._held_gone.update(gone)
            is_whole = not source.name or is_affected or gone or input_paths.in_folder(root)
            if not source.name and self._request.is_commit and not (folders or input_paths.has_stdin):
                target, is_whole = self._with_neighbours(target, configured), False
            targets.append(target if is_whole else self._narrowed(target))
        if input_paths.has_stdin:
            loose = next((target for target in targets if target and target.name == loose_name), None)
            targets = [target for target in targets if target is not loose]
            targets.insert(0, (loose or self._target(loose_name, (), defaults))._replace(stdin=self._piped(defaults)))
        return [target for target in targets if target]

    def _with_neighbours(self, target: Target, configured: Sequence[str]) -> Target:
        """With the other loose files of the project, as a run on all of it has them."""
        (given,) = target.sources
        loose = (source for source in self._discover([shown(self._config.root)])[0] if not source.name)
        files = {realpath(file): file for source in (*loose, given) for file in source.files}
        unclaimed = (
            file
            for real, file in files.items()
            if file in given.files or not (real in self._claimed or any(is_within(real, root) for root in configured))
        )
        return target._replace(sources=(given._replace(files=tuple(unclaimed)),))

    def _clusters(self, given: Sequence[Source], paths: Sequence[str], loose_name: str) -> list[Target | None]:
        """The entry points that the paths have a part in. A part of a repository is read as it is when the whole is."""
        input_paths, config, defaults = self._paths, self._config, self._config.defaults

        def target_of(source: Source, context: tuple[Source, ...]) -> Target:
            target = self._target(self._name(source) or loose_name, [self._set_up(source, defaults)], defaults)
            return target._replace(context=context)

        open_paths = [path for path in paths if realpath(path) not in self._claimed]
        around = repositories_around(open_paths, config.exclude, config.root)
        sources = self._discover([*around, *paths])[0] if around else given
        clusters = find_clusters(sources, lambda *entry: self._reach(target_of(*entry)), self._claimed)
        targets: list[Target | None] = []
        claimed = set(clusters.deployed)
        for entry, reached in clusters.entry_points:
            if not (any(source.app for source in reached) or (entry.kind == "files" and entry in given)):
                continue  # it deploys nothing within reach, and so is a source like any other
            own = {realpath(file) for source in reached if source.app for file in source.files}
            source = without(entry, clusters.deployed - own) or entry
            if source.name and reached and reached[0].app and not reached[0].parent:  # it deploys itself, with more
                source = source._replace(name=reached[0].root)
            target = target_of(source, clusters.context)._replace(reached=reached)
            files = {realpath(file) for source in target.all_sources for file in source.inputs}
            claimed |= files
            self._held_gone.update(gone := _gone_from(target, files, input_paths.gone))
            is_given = all(
                input_paths.in_folder(realpath(file)) for file in source.files[: None if source.kind == "files" else 1]
            )
            targets.append(target if self._is_affected(defaults) or gone or is_given else self._narrowed(target))
            self._deployed.add(realpath(main_file(source)))
        self._claimed |= claimed
        self._deployed |= clusters.deployed
        return targets

    def _name(self, source: Source) -> str:
        """The same from any working directory within the project."""
        is_inside = source.name and is_within(realpath(source.name), self._config.root)
        return from_root(source.name, self._config.root) if is_inside else source.name

    def _unclaimed(self, source: Source) -> Source | None:
        if not self._claimed:
            return source
        if source.kind == "files":
            return without(source, self._claimed)
        is_claimed = self._claimed.issuperset(real_paths(source.files))
        return None if is_claimed else without(source, self._deployed)

    def _discover(self, paths: Sequence[str]) -> tuple[list[Source], list[tuple[str, str]]]:
        if not paths:
            return [], []
        found = discover(paths, self._config.exclude, self._config.root)
        sources, skipped = [], list(found.skipped)
        for source in found.sources:
            if source.kind == "files":
                roles = {file: self._paths.role_of(file) for file in source.files}
                skipped += ((file, role) for file, role in roles.items() if role)
                source = source._replace(files=tuple(file for file, role in roles.items() if not role))
            if source.files:
                sources.append(source)
        return sources, skipped

    def _set_up(self, source: Source, settings: TargetConfig) -> Source:
        source = with_settings(source, settings)
        return source._replace(namespace=self._request.namespace or source.namespace, variables=settings.variables)

    def _target(self, name: str, sources: Iterable[Source], settings: TargetConfig) -> Target:
        survive = tuple(key for keys in self._request.survive for key in keys.split(",")) or settings.survive
        settings = settings._replace(namespace=self._request.namespace or settings.namespace)
        if self._request.peak is not None:
            settings = settings._replace(peak=self._request.peak)
        version = self._version or settings.version
        return Target(name, tuple(sources), self._inventory(settings), version, survive, settings=settings)


def _with_loose(target: Target, source: Source) -> Target:
    changed = target.changed_files and target.changed_files.union(map(realpath, source.files))
    return target._replace(sources=(*target.sources, source), changed_files=changed)


def _gone_from(target: Target, files: set[str], gone: Iterable[str]) -> set[str]:
    """The real paths that no longer exist, and that the target names or has the folder of."""
    roots = {realpath(source.root) for source in target.reached if source.app and not source.remote}
    return {real for real in gone if real in files or any(is_within(real, root) for root in roots)}
