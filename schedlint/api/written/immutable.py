"""Compares the immutable fields of an object before and after an update, by value and after defaults."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from schedlint.api.fields import Data, Mask, mapping, text
from schedlint.api.type_table import builtin_kinds
from schedlint.api.validation.immutability import Immutable
from schedlint.api.values.pods import storage_class_name
from schedlint.api.written.defaults import decoded
from schedlint.documents.fields import dig
from schedlint.documents.placeholders import has_placeholder
from schedlint.kube.admission.written import Opaque, Perhaps
from schedlint.kube.quantity import parse_quantity
from schedlint.kube.refs import FieldPath

_HOLDS_QUANTITIES = frozenset(("requests", "limits", "overhead", "sizeLimit", "divisor"))
_SIZE = ("spec", "resources", "requests", "storage")


class RefusedChange(NamedTuple):
    field: FieldPath  # the immutable one
    path: FieldPath  # to the first difference in it
    old: Any
    complaint: str = "cannot be changed once the object exists"
    doubts: tuple[str, ...] = ()


def refused_changes(
    immutable: Immutable | None, captured: Mask | None, old: Data, new: Data, *, is_manifest: bool
) -> Iterator[RefusedChange]:
    """`old` is an earlier manifest, or else an inventory's copy, which may lack fields and have others filled in."""
    served = builtin_kinds().get(text(new.get("kind")), {}).get(text(new.get("apiVersion")))
    if not (served and immutable) or old.get("apiVersion") != new["apiVersion"]:
        return
    before, after = decoded(dict(old), served.type), decoded(dict(new), served.type)
    for field in immutable(before, after):
        for path in _differences(dig(before, *field), dig(after, *field), field):
            was, doubts = dig(before, *path), _doubts(old, new, field, is_manifest)
            if isinstance(was, Opaque) or isinstance(dig(after, *path), Opaque):
                was, now = dig(old, *path), dig(new, *path)
                if not (isinstance(was, str) and isinstance(now, str)) or was == now or _is_respelled(was, now, path):
                    continue
                if has_placeholder(was) or has_placeholder(now):
                    doubts += ("what looks like a placeholder may make the two values equal",)
            if is_manifest or _holds(captured, old, new, path):
                yield RefusedChange(field, path, was, doubts=doubts)
                break
    if new["kind"] == "PersistentVolumeClaim":
        # After a failed expansion, a request may go back as far as the volume's size.
        sizes = [parse_quantity(size) for size in (dig(old, *_SIZE), dig(old, "status", "capacity", "storage"))]
        wanted = parse_quantity(dig(new, *_SIZE))
        if sizes[0] and wanted and wanted < min(filter(None, sizes)):
            yield RefusedChange(_SIZE, _SIZE, dig(old, *_SIZE), "of a claim cannot shrink")


def refused_growth(old: Data, new: Data, can_expand: Callable[[str], bool | None]) -> Iterator[RefusedChange]:
    """Of a claim. `can_expand` says whether a class allows that, if it is known."""
    size, wanted = (parse_quantity(dig(data, *_SIZE)) for data in (old, new))
    name = storage_class_name(old)
    if size and wanted and wanted > size and name is not None and (not name or can_expand(name) is False):
        why = f'StorageClass "{name}" does not set allowVolumeExpansion' if name else "it has no StorageClass"
        yield RefusedChange(_SIZE, _SIZE, dig(old, *_SIZE), f"of this claim cannot grow, since {why}")


def _differences(old: Any, new: Any, path: FieldPath) -> Iterator[FieldPath]:
    """With the paths of the values that are opaque on either side."""
    if isinstance(old, Perhaps) or isinstance(new, Perhaps):
        return
    if isinstance(old, Opaque) or isinstance(new, Opaque):
        yield path
    elif isinstance(old or new, dict):
        for key in {**mapping(new), **mapping(old)}:
            yield from _differences(mapping(old).get(key), mapping(new).get(key), (*path, key))
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for index, (one, other) in enumerate(zip(old, new, strict=True)):
            yield from _differences(one, other, (*path, index))
    elif old != new and not _is_respelled(old, new, path) and {} not in (old, new):
        yield path


def _is_respelled(old: Any, new: Any, path: FieldPath) -> bool:
    amount = None if _HOLDS_QUANTITIES.isdisjoint(path) else parse_quantity(old)
    return amount is not None and amount == parse_quantity(new)


def _is_captured(wanted: Mask | None, path: FieldPath) -> bool:
    for step in path:
        if wanted is None:
            break
        if isinstance(step, str):
            if step not in wanted:
                return False
            wanted = wanted[step]
    return True


def _holds(captured: Mask | None, old: Data, new: Data, path: FieldPath) -> bool:
    """Whether the inventory says what the field is: a capture would have kept it, or both sides write a value."""
    if _is_captured(captured or {}, path):
        return True
    return all(isinstance(dig(data, *path), str | int | float) for data in (old, new))


def _doubts(old: Data, new: Data, field: FieldPath, is_manifest: bool) -> tuple[str, ...]:
    if new["kind"] == "Job" and dig(old, "spec", "ttlSecondsAfterFinished") is not None:
        return ("the Job is deleted some time after it finishes, and may be gone",)
    if not is_manifest and dig(new, *field) is None:
        return ("an apply keeps a field that no earlier apply has set",)
    if not is_manifest and new["kind"] == "Job":
        return ("the cluster's Job may be gone by then, or hold what a webhook has changed",)
    return ()
