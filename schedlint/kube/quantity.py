"""Resource quantities, held as whole thousandths so that sums are exact."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache

Resources = Mapping[str, int]

MILLI = 1000
CPU, MEMORY, PODS, EPHEMERAL_STORAGE = "cpu", "memory", "pods", "ephemeral-storage"
STORAGE, HUGE_PAGES = "storage", "hugepages-"

_QUANTITY = re.compile(r"([+-]?)([0-9]*)(?:\.([0-9]*))?(?:[eE]([+-]?[0-9]{1,9})|([KMGTPE]i|[numkMGTPE]))?")
_DECIMAL_POWERS = {"n": -9, "u": -6, "m": -3, "k": 3, "M": 6, "G": 9, "T": 12, "P": 15, "E": 18}
_BINARY_POWERS = {"Ki": 10, "Mi": 20, "Gi": 30, "Ti": 40, "Pi": 50, "Ei": 60}
LARGEST = (2**63 - 1) * MILLI  # no Kubernetes quantity is larger
_MOST_DIGITS = 400  # past a float64 either way; keeps `1e999999999` from filling memory


@lru_cache(maxsize=4096)
def _parse_text(text: str) -> int | None:
    match = _QUANTITY.fullmatch(text) if 0 < len(text) <= _MOST_DIGITS else None
    if match is None:
        return None
    sign, whole, fraction, exponent, suffix = match.groups("")
    amount = int(whole + fraction or 0) << _BINARY_POWERS.get(suffix, 0)
    power = int(exponent or _DECIMAL_POWERS.get(suffix, 0)) + 3 - len(fraction)
    power = max(-2 * _MOST_DIGITS, min(_MOST_DIGITS, power))
    thousandths: int = amount * 10**power if power >= 0 else -(-amount // 10**-power)
    return -thousandths if sign == "-" else thousandths


def parse_quantity(value: object) -> int | None:
    """Thousandths of a quantity, rounded up and capped as the API server does; None if it is not one."""
    amount = _uncapped(value)
    return amount if amount is None or -LARGEST <= amount <= LARGEST else LARGEST if amount > 0 else -LARGEST


def overflows(resource: str, value: object) -> bool:
    """Whether a quantity is past the 64 bits that Kubernetes counts it in. `8Ei`, the usual "no limit", is not."""
    return abs(_uncapped(value) or 0) > 2**63 * (1 if resource.endswith(CPU) else MILLI)


def _uncapped(value: object) -> int | None:
    if isinstance(value, str):
        return _parse_text(value.strip())
    if isinstance(value, bool):
        return None
    if isinstance(value, int):
        return value * MILLI
    return _parse_text(repr(value)) if isinstance(value, float) else None


def counts_bytes(resource: str) -> bool:
    name = resource.removeprefix("requests.").removeprefix("limits.")
    return name == MEMORY or name.endswith(STORAGE) or name.startswith(HUGE_PAGES)


def is_extended(resource: str) -> bool:
    return "/" in resource and "kubernetes.io/" not in resource and not resource.startswith("requests.")


def format_quantity(resource: str, thousandths: int) -> str:
    """The exact amount in its shortest usual spelling, fit to paste into a manifest."""
    if thousandths % MILLI:
        return f"{thousandths}m"
    amount = thousandths // MILLI
    spellings = [str(amount)]
    if amount and counts_bytes(resource):
        units = {suffix: 1 << power for suffix, power in _BINARY_POWERS.items()}
        units |= {suffix: 10**power for suffix, power in _DECIMAL_POWERS.items() if power > 0}
        spellings += [f"{amount // unit}{suffix}" for suffix, unit in units.items() if amount % unit == 0]
    return min(spellings, key=len)


def describe_quantity(resource: str, thousandths: int) -> str:
    """The amount for a reader: exact where that is short, else rounded to a binary unit."""
    exact = format_quantity(resource, thousandths)
    if resource.endswith(CPU) and thousandths % MILLI and thousandths > 10 * MILLI:
        return f"{thousandths // MILLI}.{thousandths % MILLI:03}".rstrip("0")
    if len(exact) <= 7 or not counts_bytes(resource):
        return exact
    amount = thousandths // MILLI
    for suffix, power in reversed(_BINARY_POWERS.items()):
        if abs(amount) >> power:
            hundredths = (abs(amount) * 100 + (1 << power) // 2) >> power
            return f"{'-' if amount < 0 else ''}{hundredths // 100}.{hundredths % 100:02}{suffix}"
    return exact


def rounded_quantity(resource: str, thousandths: int, *, finely: bool = False) -> str:
    """For sums and remainders, where `0.62` and `58.4` are easier to read than `620m` and `58400m`."""
    if resource.endswith(CPU):
        size, unit, places = MILLI, "", 3
    elif counts_bytes(resource) and thousandths >= 2**30 * MILLI:
        size, unit, places = (2**40 * MILLI, "Ti", 2) if thousandths >= 2**41 * MILLI else (2**30 * MILLI, "Gi", 2)
    else:
        return describe_quantity(resource, thousandths)
    return f"{thousandths / size:.{places if finely or thousandths < 10 * size else 1}f}".rstrip("0").rstrip(".") + unit


def whole_amount(resource: str, thousandths: int) -> int:
    """Round up as the scheduler does: only cpu is counted in thousandths."""
    return thousandths if resource == CPU else -(-thousandths // MILLI) * MILLI


def add_up(parts: Iterable[Resources]) -> dict[str, int]:
    total: dict[str, int] = {}
    for part in parts:
        for resource, amount in part.items():
            total[resource] = total.get(resource, 0) + amount
    return total


def canonical_quantity(thousandths: int, *, binary: bool) -> str:
    """As the API server spells a quantity that was written with a binary suffix, or with any other."""
    whole, fraction = divmod(thousandths, MILLI)
    if fraction or not whole:
        return f"{thousandths}m" if fraction else "0"
    if binary and whole >= 1024:
        sizes = {suffix: 1 << power for suffix, power in _BINARY_POWERS.items()}
    else:
        sizes = {suffix: 10**power for suffix, power in _DECIMAL_POWERS.items() if power > 0}
    return next(
        (f"{whole // size}{suffix}" for suffix, size in reversed(sizes.items()) if not whole % size), str(whole)
    )
