"""What every kind of resource must offer the engine. capabilities.py has the optional parts."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence

from ..model import Resource, Role


class Kind(ABC):
    """One type of resource. Each method asks the service once, or raises: the engine retries, waits and decides."""

    name: str
    role = Role.OTHER
    # True when resources of this kind can carry marks. If their listing fails, nothing is deleted, because one of them
    # may be marked cluster-protected.
    holds_marks = True
    # For a kind that holds no marks: the kinds that are held back while this one cannot be listed.
    protects: frozenset[str] = frozenset()
    # False when the owner is not shown in tags, metadata or a description. A keypair's owner is in its name.
    marks_tell_owner = True
    # Kinds with a higher priority start first. Give slow deletes a high one.
    priority = 0

    def list(self) -> Iterable[Resource]:
        """Every resource of this kind in the project, from all pages."""
        return ()

    @abstractmethod
    def reread(self, resources: Sequence[Resource]) -> Iterable[Resource]:
        """Reads the resources again, and returns those that still exist."""

    @abstractmethod
    def delete(self, resource: Resource) -> None:
        """Deletes a resource that was just read again. Send its revision as the precondition. A 404 counts as done."""
