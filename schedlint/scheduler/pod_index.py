"""Every kind of pod that can be in the cluster, indexed by label."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cache
from itertools import filterfalse
from operator import attrgetter
from typing import Any, TypeVar

from schedlint.scheduler.pod import Pod, PodSelector, Term

_Key = TypeVar("_Key", bound=Hashable)
_Terms = Callable[[Pod], Sequence[Term]]
_TERMS: tuple[_Terms, ...] = (attrgetter("anti_affinity"), attrgetter("affinity"), attrgetter("preferences"))


class Group:
    """Pods that a rule counts together. Compared by identity, so that it is a cheap key."""

    __slots__ = ("pods",)

    def __init__(self, pods: Iterable[Pod]) -> None:
        self.pods = dict.fromkeys(pods)


class PodIndex:
    def __init__(self, pods: Sequence[Pod]) -> None:
        self.pods = pods
        self.lowest_priority = min((pod.priority for pod in pods), default=0)
        self.matching = cache(self._matching)
        self.matching_all = cache(self._matching_all)
        self.sharing = cache(self._sharing)
        self._by_value = cache(self._index_key)
        self._selections = {terms: self._selected_by(terms) for terms in _TERMS}
        self.repelled_by, self.followed_by, self.preferred_by = self._selections.values()

    def _sharing(self, keys: Callable[[Pod], Iterable[_Key]]) -> dict[_Key, Group]:
        """Group the pods by something that they have, such as a port or a claim."""
        found: dict[_Key, list[Pod]] = {}
        for pod in self.pods:
            for key in keys(pod):
                found.setdefault(key, []).append(pod)
        return {key: Group(pods) for key, pods in found.items()}

    def _selected_by(self, terms: _Terms) -> dict[Pod, list[tuple[Term, Group]]]:
        """For each pod, the terms that select it, each with the pods that hold that term."""
        found: dict[Pod, list[tuple[Term, Group]]] = {}
        for term, holders in self.sharing(terms).items():
            for pod in self.matching(term.selector).pods:
                found.setdefault(pod, []).append((term, holders))
        return found

    def _index_key(self, key: str) -> dict[str, list[Pod]]:
        found: dict[str, list[Pod]] = {}
        for pod in self.pods:
            if key in pod.labels:
                found.setdefault(pod.labels[key], []).append(pod)
        return found

    def _matching(self, selector: PodSelector) -> Group:
        if selector.labels is None:
            return Group(())
        shortlists: list[Sequence[Pod]] = [
            self._by_value(key).get(value, ()) for key, value in selector.labels.match_labels
        ]
        for requirement in selector.labels.expressions:
            if requirement.operator == "In":
                shortlists.append(
                    [pod for value in requirement.values for pod in self._by_value(requirement.key).get(value, ())]
                )
        if not shortlists and selector.namespaces is not None:
            by_namespace = self.sharing(_namespaces)
            scopes = [by_namespace[name] for name in sorted(selector.namespaces) if name in by_namespace]
            shortlists.append([pod for scope in scopes for pod in scope.pods])
        shortest: Sequence[Pod] = min(shortlists, key=len) if shortlists else self.pods
        return Group(filter(selector.matches, shortest))

    def _matching_all(self, terms: tuple[Term, ...]) -> Group:
        groups = [self.matching(term.selector) for term in terms]
        return Group(pod for pod in groups[0].pods if all(pod in group.pods for group in groups))


class AmendedPodIndex(PodIndex):
    """The pods of a large index, less a few and with a few more. It answers as a new index would, in the same order."""

    def __init__(self, base: PodIndex, gone: Iterable[Pod], added: Sequence[Pod]) -> None:
        self._base, self._gone, self._added = base, set(gone), PodIndex(added)
        super().__init__([*filterfalse(self._gone.__contains__, base.pods), *added])

    def _sharing(self, keys: Callable[[Pod], Iterable[_Key]]) -> dict[_Key, Group]:
        if any(list(keys(pod)) for pod in self._gone):
            return super()._sharing(keys)
        found: dict[Any, Group] = dict(self._base.sharing(keys))
        for key, group in self._added.sharing(keys).items():
            found[key] = Group((*found[key].pods, *group.pods)) if key in found else group
        return found

    def _selected_by(self, terms: _Terms) -> dict[Pod, list[tuple[Term, Group]]]:
        earlier, new = self._base.sharing(terms), self._added.sharing(terms)
        if any(map(terms, self._gone)) or any(term in earlier for term in new):
            return super()._selected_by(terms)
        found, namespaces = dict(self._base._selections[terms]), self._added.sharing(_namespaces)
        for term, holders in earlier.items():
            if term.selector.namespaces is None or not term.selector.namespaces.isdisjoint(namespaces):
                for pod in self._added._matching(term.selector).pods:
                    found.setdefault(pod, []).append((term, holders))
        for term, holders in new.items():
            for pod in self.matching(term.selector).pods:
                found[pod] = [*found.get(pod, ()), (term, holders)]
        return found

    def _index_key(self, key: str) -> dict[str, list[Pod]]:
        found = dict(self._base._by_value(key))
        for value in {pod.labels[key] for pod in self._gone if key in pod.labels}:
            found[value] = [pod for pod in found[value] if pod not in self._gone]
        return found | {value: [*found.get(value, ()), *pods] for value, pods in self._added._by_value(key).items()}


def _namespaces(pod: Pod) -> tuple[str]:
    return (pod.namespace,)
