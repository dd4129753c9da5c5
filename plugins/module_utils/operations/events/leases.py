"""One Lease for each Cluster. It lets only one run work on the Cluster, and holds what the runs have found.

The Leases are in the rulebook's own namespace. A tenant cannot edit them, they outlive the Cluster's namespace, and
`clusterctl move` does not copy them.
"""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass, field, fields
from datetime import datetime, timedelta

from ...core.text import moment
from ...domain.capi.fields import Object, dig
from ...providers.kubernetes.client.objects_api import Type

LEASE = Type("coordination.k8s.io", "leases", "Lease")
DEFAULT_NAMESPACE = "clusterops-teardown"
# The label has the Cluster's uid, and the first annotation its namespace and name.
UID_LABEL = "clusterops.io/cluster-uid"
CLUSTER_ANNOTATION = "clusterops.io/cluster"
HISTORY_ANNOTATION = "clusterops.io/history"


@dataclass
class RunHistory:
    # How many runs have started, and how many have failed since the last save or sweep that worked.
    runs: int = 0
    failures: int = 0
    # The last run that ended: its stage, the Cluster's fingerprint at its start, and its result.
    stage: str = ""
    fingerprint: str = ""
    ended_at: str = ""
    succeeded: bool = False
    message: str = ""
    # The hook lets the delete go on while the Cluster has this fingerprint.
    prepared_for: str = ""
    keep_marks_copied: bool = False
    # The fields of an IdentityRef.
    identity: list[str] = field(default_factory=list)
    # Where the Cluster's resources were seen, and where they were looked for in vain.
    project: dict[str, str] = field(default_factory=dict)
    wrong_project: dict[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, lease: Object | None) -> RunHistory:
        stored = json.loads((dig(lease, "metadata.annotations") or {}).get(HISTORY_ANNOTATION, "{}"))
        return cls(**{each.name: stored[each.name] for each in fields(cls) if each.name in stored})

    def as_annotation(self) -> dict[str, str]:
        return {HISTORY_ANNOTATION: json.dumps(asdict(self))}


def lease_name(uid: str) -> str:
    return f"cluster-{uid}"


def is_held(lease: Object | None, now: datetime) -> bool:
    renewed = moment(dig(lease, "spec.renewTime") or "")
    seconds = dig(lease, "spec.leaseDurationSeconds") or 0
    return bool(dig(lease, "spec.holderIdentity") and renewed and now < renewed + timedelta(seconds=seconds))
