"""A ReadWriteOnce claim whose pods land on different nodes. The scheduler allows it; the mount then fails."""

from __future__ import annotations

from collections.abc import Iterator

from schedlint.checks.context import Check, Context
from schedlint.checks.finding import Finding, Location
from schedlint.checks.phrases import listed, nodes_named
from schedlint.scheduler.plugins.volume_restrictions import claim_users

RULE = "volume-conflict"


def check(context: Context) -> Iterator[Finding]:
    world, seen = context.world, set()
    for admitted in world.scheduled:
        for claim in admitted.pod.claims:
            if claim.per_pod or set(claim.spec.access_modes) != {"ReadWriteOnce"} or claim.ref in seen:
                continue
            seen.add(claim.ref)
            users = claim_users(claim, context.applied.main.state).pods
            spans = (run.state.holding(*users) for run in context.applied.runs)
            if nodes := next((each for each in spans if each.bit_count() > 1), 0):
                owners = dict.fromkeys(pod.owner for pod in users)
                yield Finding(
                    RULE,
                    f"the pods that share {claim.ref} can land on different nodes, and only one node can mount it",
                    Location(admitted.ref, claim.path, "this claim is ReadWriteOnce"),
                    "warning",
                    "risky",
                    related=tuple(ref for ref in owners if ref != admitted.ref and ref in world.own),
                    notes=(
                        f"it is used by {listed(owners)}, on {nodes_named(world.nodes, nodes)}",
                        "the others stay in ContainerCreating with a Multi-Attach error",
                    ),
                    fixes=(
                        "give each pod a claim of its own, use ReadWriteMany, or keep them together by pod affinity",
                    ),
                )


CHECKS = (Check((RULE,), check, needs_inventory=True),)
