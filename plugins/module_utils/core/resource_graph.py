"""The resources that one discovery found, and the links between them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from .model import NODE_ROLES, Link, LinkType, Ref, Resource, Role
from .unknown import Unknown


class ResourceGraph:
    """A link may name a resource that is absent: gone, in another project, or of a kind not listed."""

    def __init__(
        self, resources: Iterable[Resource], links: Iterable[Link] = (), roles: Mapping[str, Role] | None = None
    ) -> None:
        self._roles = roles or {}
        self._resources = {resource.ref: resource for resource in resources}
        self._by_kind: dict[str, list[Resource]] = defaultdict(list)
        self._from: dict[Ref, list[Link]] = defaultdict(list)
        self._to: dict[Ref, list[Link]] = defaultdict(list)
        for resource in self._resources.values():
            self._by_kind[resource.kind].append(resource)
            self.add_links(resource.links)
            # An Unknown cascade adds no links. clearance.py blocks the delete instead.
            if not isinstance(resource.cascade, Unknown):
                self.add_links(Link(resource.ref, LinkType.TAKES_UNLESS_SPARED, taken) for taken in resource.cascade)
        self.add_links(links)

    def add_links(self, links: Iterable[Link]) -> None:
        """Only the Discoverer calls this, before planning starts."""
        for link in links:
            self._from[link.source].append(link)
            self._to[link.target].append(link)

    def remove_link(self, link: Link) -> None:
        """Like `add_links`, it is only for the time before planning starts."""
        self._from[link.source] = [other for other in self._from[link.source] if other != link]
        self._to[link.target] = [other for other in self._to[link.target] if other != link]

    def __iter__(self) -> Iterator[Resource]:
        return iter(self._resources.values())

    def __len__(self) -> int:
        return len(self._resources)

    def __contains__(self, ref: object) -> bool:
        return ref in self._resources

    def __getitem__(self, ref: Ref) -> Resource:
        return self._resources[ref]

    def get(self, ref: Ref) -> Resource | None:
        return self._resources.get(ref)

    def role(self, ref: Ref) -> Role:
        """The role of the resource's kind. It is known for an absent resource and for a skipped kind too."""
        return self._roles.get(ref.kind, Role.OTHER)

    def is_node(self, resource: Resource) -> bool:
        return self.role(resource.ref) in NODE_ROLES and not resource.template

    def of_kind(self, kind: str) -> Sequence[Resource]:
        return self._by_kind.get(kind, ())

    def links_from(self, ref: Ref) -> Sequence[Link]:
        return self._from.get(ref, ())

    def links_to(self, ref: Ref) -> Sequence[Link]:
        return self._to.get(ref, ())

    def targets(self, ref: Ref, link_type: LinkType, kind: str | None = None) -> list[Resource]:
        return self._present((link.target for link in self.links_from(ref) if link.link_type is link_type), kind)

    def sources(self, ref: Ref, link_type: LinkType, kind: str | None = None) -> list[Resource]:
        return self._present((link.source for link in self.links_to(ref) if link.link_type is link_type), kind)

    def absent(self) -> Iterator[tuple[Ref, Ref]]:
        """Each resource that a link names but that was not listed, with the listed one at the link's other end."""
        for ref in (self._from.keys() | self._to.keys()) - self._resources.keys():
            others = (*(link.target for link in self.links_from(ref)), *(link.source for link in self.links_to(ref)))
            yield from ((ref, other) for other in others if other in self)

    def label(self, ref: Ref) -> str:
        resource = self.get(ref)
        return resource.label if resource else f"{ref.kind.replace('_', ' ')} {ref.id}"

    def _present(self, refs: Iterable[Ref], kind: str | None) -> list[Resource]:
        return [self._resources[ref] for ref in dict.fromkeys(refs) if kind in (None, ref.kind) and ref in self]
