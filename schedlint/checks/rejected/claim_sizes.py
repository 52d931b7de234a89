"""New claims whose size a LimitRange refuses."""

from __future__ import annotations

from collections.abc import Iterator

from schedlint.checks.context import Check, Context
from schedlint.checks.finding import Finding, Location
from schedlint.kube.governance import LimitRange
from schedlint.kube.pods import ClaimSpec
from schedlint.kube.problem import FieldPath
from schedlint.kube.refs import ObjectRef
from schedlint.kube.storage import Claim
from schedlint.simulation.limit_ranges import claim_faults

RULE = "limit-range-violation"


def _new_claims(context: Context) -> Iterator[tuple[ObjectRef, ObjectRef, ClaimSpec, FieldPath]]:
    """Each claim, with the object that writes it, its spec and the path to that."""
    earlier = context.world.cluster.objects
    for claim in context.manifests.all(Claim):
        if claim.ref not in earlier:
            yield claim.ref, claim.ref, claim.spec, ("spec",)
    for admitted in context.world.scheduled:
        for each in admitted.replica(0).claims:
            if each.per_pod and not admitted.update and each.ref not in context.world.objects:
                yield each.ref, admitted.ref, each.spec, each.path


def check(context: Context) -> Iterator[Finding]:
    world = context.world
    ranges = world.objects.all(LimitRange)
    for claim, writer, spec, path in _new_claims(context) if ranges else ():
        local = [each for each in ranges if each.ref.namespace == claim.namespace]
        for limit_range, text in [(each, text) for each in local for text in claim_faults(spec, each)][:1]:
            users = [e.ref for e in world.scheduled if e.ref != writer and any(c.ref == claim for c in e.pod.claims)]
            yield Finding(
                RULE,
                f"{limit_range.ref} refuses {'it' if claim == writer else 'its claim'}: {text}",
                Location(writer, (*path, "resources", "requests", "storage"), "outside the LimitRange"),
                "warning" if world.admission.arrives_late(limit_range, writer) else "error",
                related=tuple(users),
                fixes=("ask for a size that the LimitRange allows",),
            )


CHECKS = (Check((RULE,), check),)
