"""What a change leaves as it was, so that a shortage of room cannot be its doing."""

from functools import cached_property

from schedlint.commands.check_target import TargetResult
from schedlint.commands.since.touched import differences
from schedlint.documents.fields import dig
from schedlint.kube.refs import ObjectRef

_TAKE_NO_ROOM = ("ConfigMap", "Secret", "Service", "Ingress")
_REPLICAS = ("spec", "replicas")


class DemandChange:
    """The manifests of one target, at both revisions."""

    def __init__(self, before: TargetResult, after: TargetResult, has_same_inventory: bool) -> None:
        assert before.kept and after.kept
        self._old, self._new = (
            {manifest.ref: manifest.document.data for manifest in loaded.manifests}
            for loaded, _ in (before.kept, after.kept)
        )
        self._workloads = {row.object for row in before.rows}
        self._has_same_inventory = has_same_inventory

    def is_untouched(self, ref: ObjectRef | str, but_for: tuple[str, ...] = ()) -> bool:
        """Whether it is written as it was, but for fewer replicas and fields of these names."""
        if not isinstance(ref, ObjectRef):
            return False
        old, new = self._old.get(ref), self._new.get(ref)
        was, now = dig(old, *_REPLICAS), dig(new, *_REPLICAS)
        has_fewer = isinstance(was, int) and isinstance(now, int) and now < was
        return all(
            path and (path[-1] in but_for or (path == _REPLICAS and has_fewer)) for path in differences(old, new, ())
        )

    @cached_property
    def is_no_tighter(self) -> bool:
        """Whether the same nodes are asked for no more. Then only the simulated order can move a count."""
        removed = self._old.keys() - self._new.keys() - self._workloads
        return self._has_same_inventory and all(
            ref.kind in _TAKE_NO_ROOM or self.is_untouched(ref, but_for=("image",)) for ref in (*self._new, *removed)
        )
