"""The base class of the kinds that vCenter deletes with one or more asynchronous tasks."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ....core.discovery.capabilities import DeletesLater
from ....core.errors import CloudError, Gone, Retryable
from ....core.model import Ref, Resource
from ..client import tasks
from ..client.vcenter import VCenterClient


class TaskKind(DeletesLater):
    def __init__(self, client: VCenterClient) -> None:
        self.client = client
        self._started: dict[Ref, str] = {}
        self._ended: dict[str, CloudError | None] = {}

    @abstractmethod
    def start(self, resource: Resource) -> Any:
        """Starts the next task that the delete needs, such as a power-off before a destroy, and returns the task."""

    @abstractmethod
    def existing(self, ids: Sequence[str]) -> Iterable[str]: ...

    def still_exists_error(self, resource: Resource, task: str) -> Exception:
        """Returns the error for a resource that still exists after its task succeeded.

        With a Retryable error, the engine reads the resource again and calls `start` for the next task.
        """
        return Retryable("its removal is under way")

    def explained(self, resource: Resource, error: CloudError) -> CloudError:
        return error

    def delete(self, resource: Resource) -> None:
        try:
            self._started[resource.ref] = self.start(resource)._moId
        except CloudError as error:
            raise self.explained(resource, error) from None

    def poll(self, waited: Mapping[Ref, float], resources: Sequence[Resource]) -> Iterable[Resource]:
        # Read the tasks before the objects. Otherwise a task that ends between the two reads would seem to have left
        # its object behind.
        self._ended.update(tasks.ended(self.client, (self._started[resource.ref] for resource in resources)))
        there = set(self.existing([resource.id for resource in resources]))
        return [resource for resource in resources if resource.id in there]

    def stalled(self, resource: Resource, waited: float) -> Exception | None:
        task = self._started[resource.ref]
        if task not in self._ended:
            return None
        error = self._ended[task]
        if error is None or isinstance(error, Gone):
            return self.still_exists_error(resource, task)
        return self.explained(resource, error)
