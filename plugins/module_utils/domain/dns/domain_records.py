"""Finds the records under a cluster's domain that may be the cluster's, although no mark or name proves it."""

from __future__ import annotations

from collections.abc import Container, Sequence

from ...core.cluster import Cluster
from . import external_dns, names, owners
from .model import HOST_TYPES, RecordSet
from .owner_marks import OwnerMarks

# Only installers create these hosts, so each one is evidence that the domain is a cluster's. kops with
# useForInternalAPI creates only the last.
INTERNAL_HOSTS = ("api.internal", "api-int", "kops-controller.internal")
# Mail and text records are left out, because people make those.
_MADE_BY_CLUSTERS = (*HOST_TYPES, "SRV")


class DomainRecords:
    def __init__(self, domain: str, records: Sequence[RecordSet], marks: OwnerMarks, cluster: Cluster) -> None:
        self.domain, self.marks, self.cluster = domain, marks, cluster
        hosts = (record.name for record in records if record.type in HOST_TYPES)
        domains = {name[len(host) + 1 :] for name in hosts for host in INTERNAL_HOSTS if name.startswith(f"{host}.")}
        # The domains of other clusters inside this one, such as dev.prod.example.com.
        self._inner = {each for each in domains if each != domain and names.within(each, domain)}

    def _is_inside(self, record: RecordSet) -> bool:
        inside = bool(self.domain) and names.within(record.name, self.domain)
        return inside and self._inner.isdisjoint(names.lineage(record.name))

    def unreadable_owner(self, record: RecordSet) -> tuple[str, str] | None:
        """The evidence and the doubt for a record whose external-dns mark is a default or is encrypted."""
        inside, where = self._is_inside(record), f"it is under {self.domain}"
        for owner in map(owners.of_mark, self.marks.on(record)):
            if owner.generic and (inside or owner.name in self.cluster.known_as):
                return f"{where}, and {owner.evidence}" if inside else owner.evidence, "any cluster may use that owner"
        if inside and (holder := self.marks.encrypted_on(record)):
            return where, f"TXT {holder.name} looks like an encrypted mark of external-dns, whose owner cannot be read"
        if inside and external_dns.may_be_encrypted(record):
            return where, "it looks like an encrypted mark of external-dns, whose owner cannot be read"
        return None

    def unmarked(self, record: RecordSet, vouched: bool, claimed: Container[str]) -> tuple[str, str] | None:
        """The same for a record with no mark, such as one that kops's dns-controller published for a Service.

        `vouched` says that the domain is known to be the cluster's. An earlier run may have deleted the record that
        showed this, so a record in claim_ids needs no such sign.
        """
        wanted = vouched or any(handle in claimed for handle in record.handles)
        if wanted and record.type in _MADE_BY_CLUSTERS and self._is_inside(record) and not self.marks.near(record):
            return f"it is under the cluster's domain {self.domain}", "no mark gives it to the cluster"
        return None
