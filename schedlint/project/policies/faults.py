"""The findings about users' policies themselves, which only the whole run can give."""

import re
from collections.abc import Iterator, Sequence
from fnmatch import filter as matching
from functools import cache, partial
from os.path import realpath, relpath, sep

from schedlint.checks.catalogue import Rule
from schedlint.checks.enabled_rules import EnabledRules
from schedlint.checks.policies.blind_spots import BlindSpot, blind_spots
from schedlint.checks.policies.matching import cannot_work, not_checked
from schedlint.checks.policies.sightings import Sightings
from schedlint.diagnostics.finding import Finding, Positions
from schedlint.diagnostics.issue import NOT_CHECKED, here
from schedlint.diagnostics.paths import real_paths
from schedlint.diagnostics.words import quoted
from schedlint.documents.files import readable_text
from schedlint.kube.refs import dotted
from schedlint.project.config import Config
from schedlint.project.findings import about_file, position
from schedlint.project.targets.target import LOOSE, TargetSet
from schedlint.sources.discovery.walk import Listing, exclude_patterns

_IF_MEANT = "correct it; or if that is meant, end the line with `# schedlint: ignore[{}]`"


def faulty_policies(
    sightings: Sequence[Sightings], target_set: TargetSet, config: Config, rules: EnabledRules
) -> Iterator[Finding]:
    """`sightings` has one for each target. What one target lacks another may have, so a part of a run says less."""
    read = {realpath(file) for target in target_set.targets for file in target.inventory}
    has_all_nodes = all(realpath(file) in read for one in (config.defaults, *config.targets) for file in one.inventory)
    has_all_targets = {one.name for one in config.targets} <= {target.name for target in target_set.targets}
    matched = {policy for seen in sightings for policy in seen.matched}
    found = {mention for seen in sightings for mention in seen.found}
    missing = {mention: "" for seen in sightings for mention in seen.missing if mention not in found}
    missing |= {one: meant for seen in sightings for one, meant in seen.missing.items() if meant and one in missing}
    words_elsewhere = cache(partial(_words_elsewhere, target_set, config, rules))
    for policy in rules.policies:
        spots = list(blind_spots(policy))
        for spot in spots:
            yield _finding(policy, spot, rules)
        knows_nodes = has_all_nodes and (policy.id in matched or policy.is_about_pools or target_set.is_complete)
        # Of a list and an entry in it, the one with a near miss says more.
        for mention, meant in sorted(missing.items(), key=lambda pair: not pair[1]):
            if mention.policy != policy.id or (mention.needs_near_miss and not meant):
                continue
            is_said = any(all(a == b for a, b in zip(spot.path, mention.path, strict=False)) for spot in spots)
            if is_said or not (knows_nodes if mention.is_of_nodes else has_all_targets):
                continue
            if not (mention.word and not target_set.is_complete and matching(words_elsewhere(), mention.word)):
                hint = f"; did you mean {quoted(meant)}?" if meant else ""
                spots.append(BlindSpot(mention.path, mention.lack + hint))
                yield _finding(policy, spots[-1], rules, _IF_MEANT.format(policy.id))
        if spots or policy.id in matched:
            continue
        if policy.is_about_pools and not (read and target_set.is_complete):
            if NOT_CHECKED in rules:
                issue = not_checked(policy, "it matches no pool of nodes" if read else "it needs an inventory", here())
                yield about_file(issue, _positions(policy, ("of",)), LOOSE, rules)
        elif target_set.is_complete:
            # Policies are shared between repositories, and not each has all that they are about.
            spot = BlindSpot(("match",) if policy.match else ("id",), "it matches nothing in this project")
            yield _finding(policy, spot, rules, _IF_MEANT.format(policy.id))._replace(can_fail=False)


def _words_elsewhere(target_set: TargetSet, config: Config, rules: EnabledRules) -> set[str]:
    """Those in the names and the text of the project's files that a run on some of them has not read."""
    listing = Listing(exclude_patterns(config.exclude, config.root))
    listing.add_folder(config.root)
    read = [file for target in target_set.targets for source in target.all_sources for file in source.files]
    read += (file for target in target_set.targets for file in target.inventory)
    read += filter(None, (config.file, *(rule.file for rule in rules.policies)))
    words: set[str] = set()
    root = realpath(config.root)
    for file in listing.files.keys() - set(real_paths(read)):
        words.update(relpath(file, root).split(sep), re.findall(r"[\w./-]+", readable_text(file)))
    return words


def _positions(policy: Rule, path: tuple[str | int, ...]) -> Positions:
    assert policy.document
    return Positions((position(policy.document.locate(path, on_key=True), policy.document.lines),))


def _finding(policy: Rule, spot: BlindSpot, rules: EnabledRules, fix: str = "") -> Finding:
    issue = cannot_work(policy, spot.reason, here(), fix)
    return about_file(issue, _positions(policy, spot.path), LOOSE, rules)._replace(field=dotted(spot.path))
