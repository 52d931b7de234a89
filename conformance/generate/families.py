"""The families of random cases. A family and a seed make the same case every time."""

from __future__ import annotations

from conformance.cases import Case, make_case
from conformance.generate.dice import Dice
from conformance.generate.plans import plan_case
from conformance.generate.policies import admission_policy_case
from conformance.generate.scores import score_case
from conformance.generate.security import pod_security_case, service_account_case
from conformance.generate.steps import step_case
from conformance.generate.updates import race_case, update_case
from conformance.generate.upgrades import upgrade_case
from conformance.generate.workloads import apply_case

FAMILIES = {
    "apply": apply_case,
    "steps": step_case,
    "upgrades": upgrade_case,
    "plans": plan_case,
    "updates": update_case,
    "races": race_case,
    "scores": score_case,
    "security": pod_security_case,
    "accounts": service_account_case,
    "policies": admission_policy_case,
}


def generate(family: str, seed: int) -> Case:
    name = f"{family}-{seed:04}"
    scene, about = FAMILIES[family](Dice(name))
    return make_case(family, name, about, scene.cluster, scene.ordered_manifests(), scene.update)
