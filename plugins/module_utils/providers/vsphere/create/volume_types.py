"""A data volume's `type`, which is a storage policy or a datastore, and the datastore that it leads to."""

from __future__ import annotations

from functools import cached_property
from typing import NamedTuple

from ....core.errors import Refusal
from ....core.text import printable, some
from ..client.collector import name_of
from ..client.paths import matching, one
from ..client.sdk import VmomiSupport
from ..kinds.policies import Policies
from ..kinds.snapshots import FIRST_VERSION
from .pools import ResourcePools


class Storage(NamedTuple):
    # Both are ids.
    datastore: str = ""
    policy: str = ""


class VolumeTypes:
    def __init__(self, pools: ResourcePools) -> None:
        self.pools, self.policies = pools, Policies(pools.client)
        self._compatible: dict[str, frozenset[str]] = {}

    @cached_property
    def _policy_names(self) -> dict[str, str]:
        return {policy.id: policy.name for policy in self.policies.list()}

    def datastore_name(self, datastore: str) -> str:
        return name_of(self.pools.datastores.get(datastore, {"name": datastore}))

    def is_policy(self, typed: str, policy: str) -> bool:
        return typed in (policy, self._policy_names[policy])

    def find(self, typed: str) -> Storage:
        if not typed:
            return Storage()
        stores, folders = self.pools.datastores, self.pools.folders
        policies = [key for key, name in self._policy_names.items() if typed in (key, name)]
        datastores = matching(typed, stores, folders)
        if datastores and not policies:
            return Storage(datastore=one("data_volumes: the type", typed, stores, folders))
        if len(policies) == 1 and not datastores:
            if not VmomiSupport.IsChildVersion(self.pools.client.session.version, FIRST_VERSION):
                cause = f"data_volumes: the type '{typed}' is a storage policy, and a disk takes one from vCenter 6.7."
                raise Refusal(printable(cause), "Give a datastore.")
            return Storage(policy=policies[0])
        if policies:
            cause = f"data_volumes: the type '{typed}' names more than one storage policy or datastore."
            raise Refusal(printable(cause), printable(f"Give an id: {some([*policies, *datastores])}."))
        raise Refusal(
            printable(f"data_volumes: the type '{typed}' is neither a storage policy nor a datastore."),
            printable(
                f"The policies are {some(sorted(self._policy_names.values()), 10) or 'none'}. "
                f"The datastores are {some(sorted(map(name_of, stores.values())), 10)}."
            ),
        )

    def place(self, typed: str, node_name: str, pool: str, home: str) -> Storage:
        """Prefers `home`, the node's own datastore. Otherwise a policy gets the shared one with the most room."""
        storage = self.find(typed)
        if storage.policy and storage.policy not in self._compatible:
            self._compatible[storage.policy] = self.policies.datastores(storage.policy)
        allowed = self._compatible[storage.policy] if storage.policy else {storage.datastore or home}
        stores = self.pools.datastores
        fitting = [key for key in stores if key in allowed and self.pools.reaches(pool, key)]
        if not fitting:
            raise Refusal(
                printable(f"{node_name} runs on hosts that have no datastore for data volumes of type '{typed}'."),
                "Give a type that every zone of the group has, or leave it out to use each node's own datastore.",
            )

        def merit(key: str) -> tuple[bool, bool, int]:
            record = stores[key]
            return key == home, bool(record.get("summary.multipleHostAccess")), record.get("summary.freeSpace", 0)

        return storage._replace(datastore=max(fitting, key=merit))
