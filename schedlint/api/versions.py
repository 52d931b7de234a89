"""Ranges of Kubernetes versions, by minor number."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

from schedlint.kube.cluster import NEWEST_VERSION, OLDEST_VERSION, Version
from schedlint.kube.feature_gates import FeatureGate

OLDEST, NEWEST = OLDEST_VERSION[1], NEWEST_VERSION[1]
NO_END = 10**6
STATE_THE_VERSION = "set kubernetesVersion in the inventory, or pass --kubernetes-version, for a definite answer"


class Versions(NamedTuple):
    first: int = 0
    last: int = NO_END

    def covers(self, other: Versions) -> bool:
        return self.first <= other.first and other.last <= self.last

    def overlaps(self, other: Versions) -> bool:
        return self.first <= other.last and other.first <= self.last

    @property
    def is_recorded(self) -> bool:
        """Whether the type table knows every field of these versions."""
        return self.first >= OLDEST and self.last <= NEWEST

    def __str__(self) -> str:
        if self.last == NO_END:
            return f"Kubernetes 1.{self.first} and later"
        if self.first == self.last:
            return f"Kubernetes 1.{self.first}"
        return f"Kubernetes 1.{self.first} to 1.{self.last}" if self.first else f"Kubernetes up to 1.{self.last}"


EVERY, NEVER = Versions(), Versions(0, -1)
_SUPPORTED = Versions(OLDEST)


@cache
def meant(version: Version | None) -> Versions:
    """The versions that the cluster may have."""
    return Versions(version[1], version[1]) if version else _SUPPORTED


class Gates(NamedTuple):
    """A cluster's feature gates, as the versions in which each is on or off there."""

    versions: Versions
    settings: Mapping[str, bool]

    def on(self, gate: FeatureGate) -> Versions:
        setting = gate.setting(self.settings, self.versions.last)
        return Versions(gate.on_by_default) if setting is None else EVERY if setting else NEVER

    def off(self, gate: FeatureGate) -> Versions:
        setting = gate.setting(self.settings, self.versions.last)
        return Versions(last=gate.on_by_default - 1) if setting is None else NEVER if setting else EVERY
