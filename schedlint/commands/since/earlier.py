"""The earlier revision, checked in its copy, and held against a result of today."""

from collections import Counter
from collections.abc import Iterable

from schedlint.commands.check_target import RunOptions, TargetResult, check_target
from schedlint.commands.result import Unchecked
from schedlint.commands.since.base import base_options, files_of, paired
from schedlint.commands.since.demand import DemandChange
from schedlint.commands.since.matching import matched
from schedlint.commands.since.uncompared import compared_unchecked
from schedlint.diagnostics.finding import Finding
from schedlint.diagnostics.issue import InputError
from schedlint.progress import Phase
from schedlint.project.loading import LoadedTarget
from schedlint.project.revisions.checkout import RevisionCopy
from schedlint.project.revisions.diff import RevisionDiff
from schedlint.project.targets.target import Target

_NO_FILES = "git lacks some of its files, as in a partial clone or where a submodule's commit was not fetched"


def look_up_positions(entries: Iterable[Finding | Unchecked]) -> None:
    """Positions are read from the files in view when they are first asked for. Call this before those change."""
    for entry in entries:
        entry.positions.get()


class EarlierRevision:
    """`pairs` has its target under each of today's names, and `gone` the others. Raises InputError or OSError."""

    def __init__(self, checkout: RevisionCopy, since: str, today: RunOptions, repository: str) -> None:
        if checkout.files is None:
            raise InputError(_NO_FILES)
        self._checkout, self._since, self._today = checkout, since, today
        files = (file for target in today.target_set.targets for file in files_of(target))
        self.diff = RevisionDiff(checkout, repository, files)
        with checkout.entered(), Phase(f"as of {since}"):
            self._options = base_options(today, checkout, self.diff, repository)
        self.pairs, self.gone = paired(today, self._options, self.diff)

    def check(self, target: Target, today: LoadedTarget | None = None) -> TargetResult:
        """What is the same in `today` is not read again. Raises InputError."""
        loader = self._options.loader
        if all(map(self.diff.is_same, target.inventory)):
            loader.share_cluster(target, self._today.loader)
        same = set(filter(self.diff.is_same, files_of(today.target))) if today else set()
        with self._checkout.entered(), Phase(f"as of {self._since}"):
            if today:
                loader.share_files(target, today, same)
            return check_target(loader.load(target), self._options._replace(keeps_analyses=True))

    def compare(self, before: TargetResult, after: TargetResult) -> tuple[list[bool], list[Finding]]:
        """Whether each finding is new, and those that are cured; not those only ignored now, or no longer judged."""
        unjudged = {entry.object for entry in after.unchecked if entry.object}
        ignored = Counter(ignore.rule for ignore in after.used) - Counter(ignore.rule for ignore in before.used)
        assert before.kept and after.kept
        inventory = after.kept[0].target.inventory
        is_same = inventory == before.kept[0].target.inventory and all(map(self.diff.is_same, inventory))
        look_up_positions(finding for finding in after.findings if not finding.object)
        with self._checkout.entered():
            is_new, left = matched(before, after, self.diff.renamed, DemandChange(before, after, is_same))
            look_up_positions(before.unchecked)
        cured = self.cured(old for old in left if old.object not in unjudged and old.rule not in ignored)
        after.unchecked = compared_unchecked(before, after, self.diff, self._since)
        after.errors += before.errors
        return is_new, [] if after.unread_files - before.unread_files else cured

    def cured(self, findings: Iterable[Finding]) -> list[Finding]:
        cured = [finding._replace(status="cured") for finding in findings]
        with self._checkout.entered():
            look_up_positions(cured)
        return cured
