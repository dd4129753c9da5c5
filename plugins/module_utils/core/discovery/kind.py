"""What every kind of resource must offer the engine. capabilities.py has the optional parts."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence

from ..model import Resource, Role


class Kind(ABC):
    """One type of resource. Each method asks the service once, or raises: the engine retries, waits and decides."""

    name: str
    role = Role.OTHER
    # True when one of these can hold marks. If they cannot be listed, one of them may protect the whole cluster.
    holds_marks = True
    # For a kind that holds no marks: the kinds that are held back while this one cannot be listed.
    protects: frozenset[str] = frozenset()
    # False when its owner shows somewhere other than in its tags, metadata or description, such as in its name.
    marks_tell_owner = True
    # Kinds with a higher priority start first. Give slow deletes a high one.
    priority = 0

    def list(self) -> Iterable[Resource]:
        """Every resource of this kind in the project, from all pages."""
        return ()

    @abstractmethod
    def reread(self, resources: Sequence[Resource]) -> Iterable[Resource]:
        """Those that still exist, as they are now."""

    @abstractmethod
    def delete(self, resource: Resource) -> None:
        """`resource` was just read again: send its revision as the precondition. A 404 counts as done."""
